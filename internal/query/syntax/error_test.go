package syntax

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestErrorNamesItsColumnAndWraps(t *testing.T) {
	err := &Error{Query: "登录 or x", Pos: len("登录 or "), Cause: "no such name", Err: io.EOF}
	if got, want := err.Error(), "column 7: no such name"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !errors.Is(err, io.EOF) {
		t.Error("Err is not in the chain")
	}
}

func TestCaret(t *testing.T) {
	shown := strings.Repeat("a", shownCharacters)
	for _, tc := range []struct {
		name, before, after, line string
		indent                    int
	}{
		{"start", "", "a b", "a b", 0},
		{"end", "a and", "", "a and", 5},
		{"wide", "登录 ", "x", "登录 x", 5},
		{"combining", "e\u0301 ", "x", "e\u0301 x", 2},
		{"controls", "a\n\t\x1b\xff", "x\u202e", "a  \ufffd\ufffdx\ufffd", 5},
		{"fits", shown, shown, shown + shown, shownCharacters},
		{"clipped", "b" + shown, shown + "b", "..." + shown + shown + "...", shownCharacters + 3},
	} {
		err := &Error{Query: tc.before + tc.after, Pos: len(tc.before)}
		if got, want := err.Caret(), tc.line+"\n"+strings.Repeat(" ", tc.indent)+"^"; got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", tc.name, got, want)
		}
	}
}
