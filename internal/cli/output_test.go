package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/table"
)

func TestTextCannotControlTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\x9b\u202e\r登录"
	names := table.New(table.TextColumn("name"))
	names.Add(table.Text(hostile))
	for _, f := range []format{"", formatTable, formatCSV, formatJSON} {
		var shown strings.Builder
		o := output{w: &shown, terminal: true, format: f}
		if err := o.table(names); err != nil {
			t.Fatal(err)
		}
		if err := o.list("name", listOf([]string{hostile})); err != nil {
			t.Fatal(err)
		}
		for _, control := range []string{"\x1b[2J", "\x9b", "\u202e", "\r"} {
			if strings.Contains(shown.String(), control) {
				t.Errorf("format %q lets %q through: %q", f, control, shown.String())
			}
		}
		if strings.Count(shown.String(), "登录") != 2 {
			t.Errorf("format %q hides ordinary text: %q", f, shown.String())
		}
	}
}

func TestPipedJSONKeepsText(t *testing.T) {
	want := []string{"7", `a"b`, `a\b`, "<登录>", "a\x1b\n\u202e"}
	var piped strings.Builder
	if err := (output{w: &piped, format: formatJSON}).list("name", listOf(want)); err != nil {
		t.Fatal(err)
	}
	var got []string
	if err := json.Unmarshal([]byte(piped.String()), &got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
