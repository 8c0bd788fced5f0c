package table

import (
	"encoding/csv"
	"io"
	"strings"
)

// WriteCSV writes the table without its details. Show, unless it is nil, has the last word on each text.
func (t *Table) WriteCSV(w io.Writer, show func(string) string) error {
	t = t.Brief()
	header := make([]string, len(t.Columns))
	for i, col := range t.Columns {
		header[i] = col.Name
	}
	records := [][]string{header}
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, c := range row {
			if record[i] = c.Plain; !t.Columns[i].IsNumber() {
				record[i] = csvText(c.Plain)
			}
			if show != nil {
				record[i] = show(record[i])
			}
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvText puts an apostrophe before text that a spreadsheet would run as a formula.
func csvText(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		return "'" + text
	}
	return text
}
