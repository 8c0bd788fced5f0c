package cli

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/internal/table"
)

func (o output) writeCSVTable(w io.Writer, t *table.Table) error {
	header := make([]string, len(t.Columns))
	for i, col := range t.Columns {
		header[i] = col.Name
	}
	records := [][]string{header}
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, c := range row {
			if record[i] = c.Plain; !t.Columns[i].IsNumber() {
				record[i] = o.csvText(c.Plain)
			}
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

func (o output) writeCSVList(w *bufio.Writer, name string, texts iter.Seq2[string, error]) error {
	// The header waits, so that a list that fails at once prints nothing.
	header := sync.OnceFunc(func() { fmt.Fprintln(w, name) })
	records := csv.NewWriter(w)
	for text, err := range texts {
		if err != nil {
			return err
		}
		header()
		if err := records.Write([]string{o.csvText(text)}); err != nil {
			return err
		}
	}
	header()
	records.Flush()
	return records.Error()
}

// csvText puts an apostrophe before text that a spreadsheet would run as a formula.
func (o output) csvText(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		text = "'" + text
	}
	return o.harmless(text)
}
