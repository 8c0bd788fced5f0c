package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/importer/delimited"
)

// A table is the source of rows for delimited text.
type table struct {
	schema     *schema
	chunks     *delimited.Chunker
	separator  string
	linesAbove int64 // before the first chunk
	// A row with another number of fields has probably had its columns shifted.
	// The two differ by the empty fields at the end of the first row.
	minFields, maxFields int
}

// openTable finds the layout and the columns, and reads up to the first data row.
func (j job) openTable(chunks *delimited.Chunker, head string) (source, error) {
	file, times := j.file, j.times
	l := findLayout(head, j.Options, times)
	if err := l.check(file); err != nil {
		return nil, err
	}
	top := l.top()
	columns := columnSet{header: top.Fields}
	if l.header == noHeader {
		columns = columnSet{first: top.Fields}
	}
	var sample [][]string
	for _, row := range l.rows[l.header+1:] {
		sample = append(sample, row.Fields)
	}
	schema, err := j.newSchema(Delimited, columns, sample)
	if err != nil {
		return nil, err
	}
	t := &table{
		schema: schema, chunks: chunks, separator: l.separator, linesAbove: top.Line,
		minFields: max(filledWidth(top.Fields), slices.Max(schema.used())+1), maxFields: len(top.Fields),
	}
	for _, row := range l.rows[:max(l.header, 0)] {
		if t.fits(row.Fields) && isTime(times, row.Fields[schema.time]) {
			cause := fmt.Errorf("this looks like data, but the header is below it, on line %d; move or remove the row", top.Line+1)
			return nil, badRow(file, row.Line+1, &row, l.separator, cause)
		}
	}
	chunks.Discard(top.Offset)
	if l.header != noHeader {
		header := delimited.NewScanner(head[top.Offset:], l.separator)
		header.Next()
		chunks.Discard(header.Offset())
		t.linesAbove += header.Lines()
	}
	return t, nil
}

func (t *table) start() (*schema, int64) { return t.schema, t.linesAbove }

// next cuts off the next chunk, and returns the work of parsing it.
func (t *table) next() (func(*batch), error) {
	chunk, err := t.chunks.Next(t.separator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.schema.file, err)
	}
	return func(b *batch) { t.parse(chunk, b) }, nil
}

func (t *table) parse(chunk string, b *batch) {
	scanner := delimited.NewScanner(chunk, t.separator)
	for row := scanner.Next(); row != nil && b.failure == nil; row = scanner.Next() {
		if fault := t.addRow(row, b); fault != nil && !isDecoration(row) {
			b.reject(fault)
		}
	}
	b.lines = scanner.Lines()
}

func (t *table) addRow(scanned *delimited.Row, b *batch) *RowError {
	cause := scanned.Err
	if cause == nil && isBlank(scanned.Fields) {
		return nil
	}
	if cause == nil && !t.fits(scanned.Fields) {
		cause = fmt.Errorf("the number of fields is %d, but the first row has %d", len(scanned.Fields), t.minFields)
	}
	if cause != nil {
		fault := badRow(t.schema.file, scanned.Line, scanned, t.separator, cause)
		fault.skippable = scanned.Err == nil || errors.Is(scanned.Err, delimited.ErrAfterQuote)
		return fault
	}
	// A header has no time, so only rows that fail need be compared with it.
	if fault := b.add(&row{line: scanned.Line, fields: scanned.Fields}); fault != nil && !t.isHeader(scanned.Fields) {
		return fault
	}
	return nil
}

// decoration is what psql, mysql and sqlcmd print around a table: a rule, or the count of its rows.
var decoration = regexp.MustCompile(`^([+|: ]*[-=]{2}[-=+|: ]*|\(\d+ rows?( affected)?\)|\d+ rows? in set .*)$`)

func isDecoration(row *delimited.Row) bool {
	return row.Err == nil && decoration.MatchString(trim(strings.Join(row.Fields, " ")))
}

func isBlank(fields []string) bool {
	return (fields[0] == "" || !isVisibleASCII(fields[0][0])) && filledWidth(fields) == 0
}

func (t *table) fits(fields []string) bool {
	return len(fields) >= t.minFields && (len(fields) <= t.maxFields || filledWidth(fields) <= t.maxFields)
}

// isHeader recognizes a repeat of the header, as concatenated files have.
func (t *table) isHeader(fields []string) bool {
	header := t.schema.columns.header
	for i, name := range header[:filledWidth(header)] {
		if fold(trim(fields[i])) != fold(name) {
			return false
		}
	}
	return header != nil
}

// badRow describes a fault in a row as a whole.
func badRow(file string, line int64, row *delimited.Row, separator string, cause error) *RowError {
	return &RowError{File: file, Line: line, Value: strings.Join(row.Fields, separator), Cause: cause.Error()}
}
