package cli

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"iter"
	"sync"

	"github.com/rollcall/rollcall/internal/table"
)

func (o output) writeCSVList(w *bufio.Writer, name string, texts iter.Seq2[string, error]) error {
	// The header waits, so that a list that fails at once prints nothing.
	header := sync.OnceFunc(func() { fmt.Fprintln(w, name) })
	records := csv.NewWriter(w)
	for text, err := range texts {
		if err != nil {
			return err
		}
		header()
		if err := records.Write([]string{o.harmless(table.CSVText(text))}); err != nil {
			return err
		}
	}
	header()
	records.Flush()
	return records.Error()
}
