package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/importer/delimited"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// sampleRows is how many rows are looked at to find the separator and the header.
const sampleRows = 100

// separators are in order of preference: where two fit alike, the later one is
// the more likely to be part of a value.
var separators = []string{"\t", ";", "|", ",", delimited.Gap, delimited.Space}

// A layout is the start of a file as it reads with one separator.
type layout struct {
	separator string
	rows      []delimited.Row // the sample: trimmed, and without empty rows
	width     int             // the commonest number of fields
	agreeing  int             // how many rows have that number
	header    int             // index in rows, or noHeader
	named     int             // how many of the user and time columns the header names
}

const noHeader = -1

// findLayout tries each separator on the start of a file, and takes the best.
func findLayout(head string, opts Options, times *timestamp.Parser) layout {
	candidates := separators
	if strings.HasPrefix(head, strings.Join(export.Columns, ",")) {
		candidates = []string{","} // Its ids may look like anything.
	}
	declared, isDeclared := declaredSeparator(head)
	if isDeclared {
		candidates = []string{declared}
	}
	var best layout
	for i, separator := range candidates {
		l := layout{separator: separator, rows: sample(head, separator)}
		if isDeclared {
			l.rows = l.rows[1:]
		}
		l.measure()
		l.findHeader(opts, times)
		if i == 0 || slices.Compare(l.score(times), best.score(times)) > 0 {
			best = l
		}
	}
	return best
}

// declaredSeparator reads the first line that Excel understands, such as "sep=;".
func declaredSeparator(head string) (string, bool) {
	rest, ok := strings.CutPrefix(head, "sep=")
	if !ok || strings.IndexAny(rest, "\r\n") != 1 || rest[0] == '"' {
		return "", false
	}
	return rest[:1], true
}

func sample(head, separator string) []delimited.Row {
	var rows []delimited.Row
	scanner := delimited.NewScanner(head, separator)
	for row := scanner.Next(); row != nil && len(rows) < sampleRows; row = scanner.Next() {
		if row.Err == nil && filledWidth(row.Fields) == 0 {
			continue
		}
		kept := *row
		kept.Fields = make([]string, len(row.Fields))
		for i, field := range row.Fields {
			kept.Fields[i] = strings.Clone(trim(field))
		}
		rows = append(rows, kept)
	}
	return rows
}

// filledWidth returns the number of fields without the empty ones at the end.
func filledWidth(fields []string) int {
	n := len(fields)
	for n > 0 && trim(fields[n-1]) == "" {
		n--
	}
	return n
}

func (l *layout) measure() {
	counts := map[int]int{}
	for _, row := range l.rows {
		if width := len(row.Fields); width > 1 && row.Err == nil {
			if counts[width]++; counts[width] > l.agreeing {
				l.width, l.agreeing = width, counts[width]
			}
		}
	}
}

// score ranks a layout. Dates outrank names, since a title that is split at its
// spaces may well say "user" and "date".
func (l *layout) score(times *timestamp.Parser) []int {
	dated := 0
	for _, row := range l.rows {
		if len(row.Fields) == l.width && hasTime(row.Fields, times) {
			dated++
		}
	}
	mostlyDated := min(2*dated/max(len(l.rows), 1), 1)
	return []int{mostlyDated, l.named, l.agreeing}
}

// findHeader takes the row that names most columns or, failing that, the first
// full row if it is all words. A row with a time in it is never a header.
func (l *layout) findHeader(opts Options, times *timestamp.Parser) {
	l.header = noHeader
	aboveData := true
	for i, row := range l.rows {
		named, values := countNamed(row.Fields, opts), countValues(row.Fields)
		if row.Err != nil || hasTime(row.Fields, times) || named < 2 && !isWords(row.Fields) {
			aboveData = false
			continue
		}
		isFull := len(row.Fields) == l.width
		var better bool
		switch {
		case named == 0:
			better = l.header == noHeader && aboveData && isFull && values > 1
		case named == l.named: // the earlier of the two may be a title
			better = aboveData && isFull && (values > countValues(l.top().Fields) || len(l.top().Fields) != l.width)
		case named > l.named:
			better = isFull || named == 2
		}
		if better {
			l.header, l.named = i, named
		}
	}
}

// countNamed returns how many of the user and time columns the fields name.
func countNamed(fields []string, opts Options) int {
	n := 0
	if userRole.isNamedIn(fields, opts.User) {
		n++
	}
	if timeRole.isNamedIn(fields, opts.Time) {
		n++
	}
	return n
}

// top returns the first row of the table: its header, if it has one.
func (l *layout) top() delimited.Row {
	if l.header != noHeader {
		return l.rows[l.header]
	}
	return l.rows[max(0, slices.IndexFunc(l.rows, func(row delimited.Row) bool { return !l.isTitle(row) }))]
}

// isTitle reports whether a row cannot be data: it is words that do not fill a
// row, or one phrase that a spreadsheet has padded with separators.
func (l *layout) isTitle(row delimited.Row) bool {
	if row.Err != nil || !isWords(row.Fields) {
		return false
	}
	return len(row.Fields) != l.width || filledWidth(row.Fields) == 1 && strings.Contains(row.Fields[0], " ")
}

// check refuses a start of a file that is no table at all.
func (l *layout) check(file string) error {
	if len(l.rows) == 0 {
		return fmt.Errorf("%s: %w", file, errEmpty)
	}
	if l.named > 0 {
		return nil
	}
	first := l.rows[0]
	if strings.ContainsRune(strings.Join(first.Fields, ""), 0) {
		return fmt.Errorf("%s: not delimited text; export it as CSV or, if it is UTF-16, give --encoding utf-16le", file)
	}
	if l.agreeing > 0 {
		return nil
	}
	cause := first.Err
	if cause == nil {
		cause = errors.New("a user and a time are needed, with commas, tabs, semicolons, pipes or spaces between them; a list of ids alone needs --save or --day")
	}
	return badRow(file, first.Line+1, &first, l.separator, cause)
}

func hasTime(fields []string, times *timestamp.Parser) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return isTime(times, field) })
}

// isWords reports whether no field begins with a digit.
func isWords(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return field != "" && isDigit(field[0]) })
}

func countValues(fields []string) int {
	n := 0
	for _, field := range fields {
		if !isMissing(field) {
			n++
		}
	}
	return n
}
