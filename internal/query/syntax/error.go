package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// shownCharacters is how much of a query a message repeats on one side of a
// place. Both sides together fit a terminal of 80 columns.
const shownCharacters = 36

const ellipsis = "..."

// Error is a mistake at one place in a query.
type Error struct {
	Query string
	Pos   int    // byte offset; len(Query) means its end
	Cause string // one line
	Err   error  // for errors.Is and errors.As; may be nil
}

func errorAt(query string, pos int, cause string) error {
	return &Error{Query: query, Pos: pos, Cause: cause}
}

// Error returns the column and the cause on one line.
func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column(), e.Cause) }

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Column returns the place in characters from the start of the query, counting from 1.
func (e *Error) Column() int {
	before, _ := e.split()
	return utf8.RuneCountInString(before) + 1
}

// Caret returns two lines for a terminal, with no final newline: the query,
// clipped around the place if it is long, and a caret under the place.
func (e *Error) Caret() string {
	before, after := e.split()
	before, after = strings.Map(harmless, clipStart(before)), strings.Map(harmless, clipEnd(after))
	indent := 0
	for _, r := range before {
		indent += cells(r)
	}
	return before + after + "\n" + strings.Repeat(" ", indent) + "^"
}

func (e *Error) split() (before, after string) {
	pos := min(max(e.Pos, 0), len(e.Query))
	return e.Query[:pos], e.Query[pos:]
}

// excerpt quotes a part of a query for a Cause.
func excerpt(text string) string { return strconv.Quote(clipEnd(text)) }

func clipEnd(text string) string {
	shown := 0
	for i := range text {
		if shown++; shown > shownCharacters {
			return text[:i] + ellipsis
		}
	}
	return text
}

func clipStart(text string) string {
	start := len(text)
	for range shownCharacters {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start == 0 {
		return text
	}
	return ellipsis + text[start:]
}

// harmless replaces a character that would move the cursor or reorder the line.
func harmless(r rune) rune {
	switch {
	case unicode.IsGraphic(r), unicode.Is(unicode.Join_Control, r):
		return r
	case unicode.IsSpace(r):
		return ' '
	default:
		return utf8.RuneError
	}
}

// cells returns how wide a terminal draws r.
func cells(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Join_Control):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}
