package export

import (
	"fmt"
	"io"
	"strings"
)

// A textWriter writes a line for each row. The lines of one set differ only in the user.
type textWriter struct {
	out         io.Writer
	around      func(Set) (before, after string)
	appendValue func(dst []byte, text string) []byte
	pending     []byte
}

// flushBytes keeps the writes of many small sets few.
const flushBytes = 64 << 10

func (w *textWriter) Write(set Set, users []string) error {
	before, after := w.around(set)
	for _, user := range users {
		w.pending = append(w.appendValue(append(w.pending, before...), user), after...)
	}
	if len(w.pending) < flushBytes {
		return nil
	}
	return w.flush()
}

func (w *textWriter) Close() error { return w.flush() }

func (w *textWriter) flush() error {
	_, err := w.out.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

func newCSVWriter(out io.Writer) *textWriter {
	around := func(set Set) (before, after string) {
		name := appendCSV(nil, set.Name)
		if set.Dated {
			return fmt.Sprintf("%s,%s,", name, set.Day), ",\n"
		}
		return ",,", fmt.Sprintf(",%s\n", name)
	}
	return &textWriter{out: out, around: around, appendValue: appendCSV, pending: []byte(strings.Join(Columns, ",") + "\n")}
}

func appendCSV(dst []byte, text string) []byte {
	if needsGuard(text) {
		text = guard + text
	}
	// Some spreadsheets split at semicolons, and could find a formula after one.
	if !strings.ContainsAny(text, `",;`) {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func newJSONWriter(out io.Writer) *textWriter {
	around := func(set Set) (before, after string) {
		event, day, segment := string(appendJSON(nil, set.Name)), `"`+set.Day.String()+`"`, "null"
		if !set.Dated {
			event, day, segment = "null", "null", event
		}
		return fmt.Sprintf("{%q:%s,%q:%s,%q:", Columns[EventColumn], event, Columns[DayColumn], day, Columns[UserColumn]),
			fmt.Sprintf(",%q:%s}\n", Columns[SegmentColumn], segment)
	}
	return &textWriter{out: out, around: around, appendValue: appendJSON}
}

// appendJSON quotes numbers too, since many readers round those above 2^53. The text has no control characters.
func appendJSON(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}
