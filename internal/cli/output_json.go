package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/rollcall/rollcall/internal/table"
)

// A jsonArray streams an array with one element on each line.
type jsonArray struct {
	w     *bufio.Writer
	begun bool
}

// next returns a buffer to append an element to and then write.
func (a *jsonArray) next() []byte {
	lead := byte(',')
	if !a.begun {
		lead, a.begun = '[', true
	}
	return append(a.w.AvailableBuffer(), lead, '\n', ' ', ' ')
}

func (a *jsonArray) end() {
	if a.begun {
		fmt.Fprintln(a.w, "\n]")
	} else {
		fmt.Fprintln(a.w, "[]")
	}
}

func (o output) writeJSONTable(w *bufio.Writer, t *table.Table) {
	array := jsonArray{w: w}
	for _, row := range t.Rows {
		members := make([]string, len(row))
		for i, c := range row {
			members[i] = fmt.Sprintf("%q: %s", t.Columns[i].Name, o.jsonValue(t.Columns[i], c))
		}
		fmt.Fprintf(w, "%s{%s}", array.next(), strings.Join(members, ", "))
	}
	array.end()
}

func (o output) jsonValue(col table.Column, c table.Cell) string {
	switch {
	case col.Type == table.TypeList:
		items := c.Items()
		for i, item := range items {
			items[i] = string(o.appendJSONText(nil, item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case c == table.Cell{}:
		return "null"
	case col.Type != table.TypeText:
		return c.Plain
	}
	return string(o.appendJSONText(nil, c.Plain))
}

func (o output) writeJSONList(w *bufio.Writer, texts iter.Seq2[string, error]) error {
	array := jsonArray{w: w}
	for text, err := range texts {
		if err == nil {
			_, err = w.Write(o.appendJSONText(array.next(), text))
		}
		if err != nil {
			return err
		}
	}
	array.end()
	return nil
}

func (o output) appendJSONText(buf []byte, text string) []byte {
	// Most ids need no escape, and encoding/json would cost more than finding them did.
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(buf, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(o.harmless(text)) // A string always encodes.
	return append(buf, quoted...)
}
