package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/internal/table"
)

func (o output) writeJSONTable(w *bufio.Writer, t *table.Table) {
	array := table.JSONArray{W: w}
	for _, row := range t.Rows {
		members := make([]string, len(row))
		for i, c := range row {
			members[i] = fmt.Sprintf("%q: %s", t.Columns[i].Name, o.jsonValue(t.Columns[i], c))
		}
		fmt.Fprintf(w, "%s{%s}", array.Next(), strings.Join(members, ", "))
	}
	array.End()
}

func (o output) jsonValue(col table.Column, c table.Cell) string {
	switch {
	case col.Type == table.TypeList:
		items := c.Items()
		for i, item := range items {
			items[i] = string(table.AppendJSONText(nil, o.harmless(item)))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case c == table.Cell{}:
		return "null"
	case col.Type != table.TypeText:
		return c.Plain
	}
	return string(table.AppendJSONText(nil, o.harmless(c.Plain)))
}
