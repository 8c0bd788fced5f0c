package delimited

import (
	"encoding/csv"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// scanAll returns the rows of consecutive chunks, numbered as in the whole text.
func scanAll(separator string, chunks ...string) []Row {
	var rows []Row
	var lines int64
	for _, chunk := range chunks {
		s := NewScanner(chunk, separator)
		for row := s.Next(); row != nil; row = s.Next() {
			rows = append(rows, Row{Fields: slices.Clone(row.Fields), Line: lines + row.Line, Err: row.Err})
		}
		lines += s.Lines()
	}
	return rows
}

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60), func(s []string) string { return strings.Join(s, "") })
}

func TestScannerAgreesWithEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := textOf("a", "é", " b", ",", ",", "\n", "\r\n", `"`, `,"x,y",`, ",\"x\n\"\"y\"\n", `,"",`).Draw(t, "text")
		oracle := csv.NewReader(strings.NewReader(text))
		oracle.FieldsPerRecord, oracle.TrimLeadingSpace = -1, true
		rows := scanAll(",", text)
		for {
			want, err := oracle.Read()
			if errors.Is(err, io.EOF) || errors.Is(err, csv.ErrBareQuote) {
				return // a bare quote is allowed here, so the oracle has no more to say
			}
			var line int
			if fault, ok := errors.AsType[*csv.ParseError](err); ok {
				line = fault.StartLine
			} else {
				line, _ = oracle.FieldPos(0)
			}
			i := slices.IndexFunc(rows, func(row Row) bool { return row.Line+1 == int64(line) })
			if i < 0 || (rows[i].Err != nil) != (err != nil) {
				t.Fatalf("line %d: got %+v, want %q, %v", line, rows, want, err)
			}
			if err != nil {
				return
			}
			for j, field := range rows[i].Fields {
				rows[i].Fields[j] = strings.ReplaceAll(field, "\r\n", "\n") // as encoding/csv does
			}
			if !slices.Equal(rows[i].Fields, want) {
				t.Fatalf("line %d: got %q, want %q", line, rows[i].Fields, want)
			}
		}
	})
}

func TestScannerLiberties(t *testing.T) {
	tests := []struct {
		separator, text string
		want            []Row
	}{
		{",", "a\rb\r\n\nc", []Row{{Fields: []string{"a"}}, {Fields: []string{"b"}, Line: 1}, {Fields: []string{""}, Line: 2}, {Fields: []string{"c"}, Line: 3}}},
		{",", `12" pizza, "b" ,`, []Row{{Fields: []string{`12" pizza`, "b", ""}}}},
		{Space, `  a   "b c" d`, []Row{{Fields: []string{"a", "b c", "d"}}}},
		{Gap, "a b   c d", []Row{{Fields: []string{"a b", "c d"}}}},
		{",", "\"a\"b\nc", []Row{{Fields: []string{"a"}, Err: ErrAfterQuote}, {Fields: []string{"c"}, Line: 1}}},
		{",", "\"a\n\"b\nc", []Row{{Fields: []string{"a\n"}, Err: errOpenQuote}}},
	}
	for _, test := range tests {
		if got := scanAll(test.separator, test.text); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%q: got %+v, want %+v", test.text, got, test.want)
		}
	}
}

func TestChunksScanLikeTheWholeText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{",", Space, Gap}).Draw(t, "separator")
		text := textOf("a", `b"`, " ", separator, "\n", "\r", "\r\n", "\n\"x\n\"\"y\"\n", separator+"\"\r\""+separator).Draw(t, "text")
		want := scanAll(separator, text)
		longest, s := 0, NewScanner(text, separator)
		for row := s.Next(); row != nil; row = s.Next() {
			longest = max(longest, s.Offset()-row.Offset)
		}
		c := NewChunker(strings.NewReader(text), 1)
		c.size = longest + rapid.IntRange(1, 20).Draw(t, "slack")
		var chunks []string
		for chunk, err := c.Next(separator); err == nil; chunk, err = c.Next(separator) {
			chunks = append(chunks, strings.Clone(chunk))
		}
		if got := scanAll(separator, chunks...); !reflect.DeepEqual(got, want) {
			t.Fatalf("chunks %q: got %+v, want %+v", chunks, got, want)
		}
	})
}
