package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

// findLayout chooses the separator under which the header names the columns
// or, failing that, under which most rows have the same number of fields.
func findLayout(head string, opts Options, times *timestamp.Parser) layout {
	candidates := separators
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

func (l *layout) score(times *timestamp.Parser) []int {
	dated := 0
	for _, row := range l.rows {
		if len(row.Fields) == l.width && hasTime(row.Fields, times) {
			dated++
		}
	}
	// A title may well say "user" and "date", so names count only above rows with dates.
	return []int{min(2*dated/max(len(l.rows), 1), 1), l.named, l.agreeing}
}

// findHeader takes the row that names most columns or, failing that, the first
// full row if it is all words. A row with a time in it is never a header.
func (l *layout) findHeader(opts Options, times *timestamp.Parser) {
	l.header = noHeader
	inTitle := true
	for i, row := range l.rows {
		if row.Err != nil || hasTime(row.Fields, times) {
			inTitle = false
			continue
		}
		named := 0
		if userRole.isNamedIn(row.Fields, opts.User) {
			named++
		}
		if timeRole.isNamedIn(row.Fields, opts.Time) {
			named++
		}
		inTitle = inTitle && isWords(row.Fields)
		switch {
		case countValues(row.Fields) < 2, named < 2 && !isWords(row.Fields):
		case named > l.named, named == l.named && named > 0 && inTitle && len(l.rows[l.header].Fields) != l.width:
			l.header, l.named = i, named
		case l.header == noHeader && inTitle && len(row.Fields) == l.width:
			l.header = i
		}
	}
}

// top returns the first row of the table: its header, if it has one. If not,
// only words that do not fill a row are passed over as a title.
func (l *layout) top() delimited.Row {
	if l.header != noHeader {
		return l.rows[l.header]
	}
	return l.rows[max(0, slices.IndexFunc(l.rows, func(row delimited.Row) bool {
		return row.Err != nil || len(row.Fields) == l.width || !isWords(row.Fields)
	}))]
}

// check refuses a start of a file that is no table at all.
func (l *layout) check(file string) error {
	if len(l.rows) == 0 {
		return fmt.Errorf("%s: the file is empty", file)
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
		cause = errors.New("a user and a time are needed, with commas, tabs, semicolons, pipes or spaces between them")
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
