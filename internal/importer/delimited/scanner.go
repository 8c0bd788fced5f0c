// Package delimited splits delimited text into rows and fields.
//
// It reads the dialect of RFC 4180 with the liberties that real files take:
// any of the three line ends, spaces before a field and after its closing
// quote, and quotes inside an unquoted field. Unlike encoding/csv it can cut a
// stream at row boundaries, so that the pieces are scanned in parallel, and it
// does not copy fields.
package delimited

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on one row. They bound the memory that any input can take.
const (
	MaxRowBytes = 1 << 20
	MaxColumns  = 4096
)

// Separators of space-padded columns, where a longer run of spaces is still one separator.
const (
	Space = " "
	Gap   = "  " // leaves the single spaces inside a value alone
)

// ErrAfterQuote is the only fault of a row that a Scanner can go on from.
var ErrAfterQuote = errors.New("text follows a closing quote; a quote inside a quoted field must be doubled")

var (
	errOpenQuote = errors.New("a quote opens a field and is never closed")
	errLongRow   = fmt.Errorf("the row is longer than %d bytes, or has a quote that is never closed", MaxRowBytes)
	errLongLine  = fmt.Errorf("the line is longer than %d bytes", MaxRowBytes)
	errWideRow   = fmt.Errorf("the row has more than %d columns", MaxColumns)
)

// A Row is one record. Its fields share memory with the scanned text.
type Row struct {
	Fields []string
	Line   int64 // how many lines of the text come before the row
	Offset int   // where the row begins in the text
	Err    error // why the row is malformed
}

// A Scanner reads the rows of a text that begins at a row boundary.
type Scanner struct {
	text      string
	separator string
	pos       int
	lines     int64
	row       Row

	// Where the next line feed and carriage return are. Remembering both keeps
	// the search linear in a text that has only one kind.
	nextLF, nextCR int
}

// NewScanner returns a Scanner of text whose fields end in separator.
func NewScanner(text, separator string) *Scanner {
	return &Scanner{text: text, separator: separator, nextLF: -1, nextCR: -1}
}

// Lines returns how many lines have been read.
func (s *Scanner) Lines() int64 { return s.lines }

// Offset returns how many bytes have been read.
func (s *Scanner) Offset() int { return min(s.pos, len(s.text)) }

// Next returns the next row, or nil after the last. The row and its slice of
// fields are valid until the next call. An empty line is a row of one empty field.
func (s *Scanner) Next() *Row {
	if s.pos >= len(s.text) {
		return nil
	}
	row := &s.row
	row.Fields, row.Line, row.Offset, row.Err = row.Fields[:0], s.lines, s.pos, nil
	if len(s.separator) != 1 || s.separator == Space || !s.readPlainFields() {
		s.readFields()
	}
	if s.pos-row.Offset > MaxRowBytes {
		row.Err = errLongRow
	}
	if row.Err != nil && !errors.Is(row.Err, ErrAfterQuote) {
		s.pos = len(s.text)
	}
	s.endLine()
	return row
}

func (s *Scanner) endLine() {
	if s.pos+1 < len(s.text) && s.text[s.pos] == '\r' && s.text[s.pos+1] == '\n' {
		s.pos++
	}
	s.pos++
	s.lines++
}

// readFields fills the row and stops at the end of its last line.
func (s *Scanner) readFields() {
	end := s.lineEnd()
	for len(s.row.Fields) < MaxColumns {
		s.pos = skipSpaces(s.text, s.pos)
		if s.pos < end && s.text[s.pos] == '"' {
			s.readQuoted()
			end = s.lineEnd()
		} else {
			s.row.Fields = append(s.row.Fields, s.untilSeparator(end))
		}
		if s.pos == end {
			return
		}
		s.pos += len(s.separator)
	}
	s.row.Err = errWideRow
}

func (s *Scanner) readQuoted() {
	closing := closingQuote(s.text, s.pos)
	if closing < 0 {
		s.row.Err, s.pos = errOpenQuote, len(s.text)
		return
	}
	field := s.text[s.pos+1 : closing]
	if closing > s.lineEnd() {
		s.lines += int64(strings.Count(field, "\n") + strings.Count(field, "\r") - strings.Count(field, "\r\n"))
	}
	s.row.Fields = append(s.row.Fields, strings.ReplaceAll(field, `""`, `"`))
	s.pos = closing + 1
	if after := s.untilSeparator(s.lineEnd()); skipSpaces(after, 0) < len(after) {
		s.row.Err = ErrAfterQuote
		if s.lines > s.row.Line {
			// A stray quote has swallowed lines, which may well be rows.
			s.row.Err = errOpenQuote
		}
	}
}

// untilSeparator consumes the text before the next separator, or before end.
func (s *Scanner) untilSeparator(end int) string {
	field := s.text[s.pos:end]
	if i := strings.Index(field, s.separator); i >= 0 {
		field = field[:i]
	}
	s.pos += len(field)
	return field
}

func (s *Scanner) lineEnd() int {
	if s.nextLF < s.pos {
		s.nextLF = indexFrom(s.text, s.pos, '\n')
	}
	if s.nextCR < s.pos {
		s.nextCR = indexFrom(s.text, s.pos, '\r')
	}
	return min(s.nextLF, s.nextCR)
}

// closingQuote returns the position of the quote that closes the one at opening, or -1.
func closingQuote(text string, opening int) int {
	for i := indexFrom(text, opening+1, '"'); i < len(text); i = indexFrom(text, i+2, '"') {
		if i+1 == len(text) || text[i+1] != '"' {
			return i
		}
	}
	return -1
}

// indexFrom returns the position of the first c at or after from, or len(text).
func indexFrom(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

func skipSpaces(text string, from int) int {
	for from < len(text) && text[from] == ' ' {
		from++
	}
	return from
}
