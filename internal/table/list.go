package table

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"sync"
)

// WriteLines streams texts, one a line.
func WriteLines(w *bufio.Writer, texts iter.Seq2[string, error]) error {
	for text, err := range texts {
		if err != nil {
			return err
		}
		_, _ = w.WriteString(text) // A failure repeats on the next write.
		if err := w.WriteByte('\n'); err != nil {
			return err
		}
	}
	return nil
}

// WriteCSVList streams texts as a column of that name.
func WriteCSVList(w *bufio.Writer, name string, texts iter.Seq2[string, error]) error {
	// The header waits, so that a list that fails at once prints nothing.
	header := sync.OnceFunc(func() { fmt.Fprintln(w, name) })
	records := csv.NewWriter(w)
	for text, err := range texts {
		if err != nil {
			return err
		}
		header()
		if err := records.Write([]string{csvText(text)}); err != nil {
			return err
		}
	}
	header()
	records.Flush()
	return records.Error()
}

// WriteJSONList streams texts as an array.
func WriteJSONList(w *bufio.Writer, texts iter.Seq2[string, error]) error {
	array := JSONArray{W: w}
	for text, err := range texts {
		if err == nil {
			_, err = w.Write(AppendJSONText(array.Next(), text))
		}
		if err != nil {
			return err
		}
	}
	array.End()
	return nil
}

// A JSONArray streams an array with one element on each line.
type JSONArray struct {
	W     *bufio.Writer
	begun bool
}

// Next returns a buffer to append an element to and then write.
func (a *JSONArray) Next() []byte {
	lead := byte(',')
	if !a.begun {
		lead, a.begun = '[', true
	}
	return append(a.W.AvailableBuffer(), lead, '\n', ' ', ' ')
}

// End closes the array.
func (a *JSONArray) End() {
	if a.begun {
		fmt.Fprintln(a.W, "\n]")
	} else {
		fmt.Fprintln(a.W, "[]")
	}
}

// AppendJSONText appends a JSON string.
func AppendJSONText(buf []byte, text string) []byte {
	// Most ids need no escape, and encoding/json would cost more than finding them did.
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(buf, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // A string always encodes.
	return append(buf, quoted...)
}
