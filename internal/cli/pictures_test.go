package cli

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/table"
)

// everyPicture returns each kind of result, for an event and segments with an awkward name.
func everyPicture(t *testing.T, name string) map[string]result {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := rollcall.Open(t.TempDir(), rollcall.Options{})
	check(err)
	defer func() { check(db.Close()) }()
	ctx, r, loader, event := t.Context(), rand.New(rand.NewPCG(1, 0)), db.NewLoader(), syntax.Quote(name)
	for day := db.Today() - 800; day <= db.Today(); day++ {
		check(loader.AddIDs(rollcall.EventDay(name, day), 1, r.Uint64N(500), r.Uint64N(5000)))
	}
	for i := range uint64(2) {
		check(loader.AddIDs(rollcall.Segment("by:"+name+strconv.FormatUint(i, 10)), i, i+100))
	}
	_, err = loader.Commit(ctx)
	check(err)

	pictures, where := make(map[string]result), event+"[..]"
	for _, window := range []string{"[today]", "[last 9d]", "[last 32d]", "[last 100d]", "[..]", "[1990]"} {
		for _, by := range []string{"", "by"} {
			series, err := db.Series(ctx, event+window, rollcall.SeriesOptions{By: by})
			check(err)
			pictures["series "+by+window] = seriesResult(series, where)
		}
		retention, err := db.Retention(ctx, event+window, rollcall.RetentionOptions{Per: rollcall.PerWeek})
		check(err)
		lifecycle, err := db.Lifecycle(ctx, event+window, rollcall.LifecycleOptions{Per: rollcall.PerWeek})
		check(err)
		stickiness, err := db.Stickiness(ctx, event+window, rollcall.StickinessOptions{})
		check(err)
		funnel, err := db.Funnel(ctx, event+window, rollcall.FunnelOptions{Steps: []string{name}})
		check(err)
		user, err := db.User(ctx, "1", event+window)
		check(err)
		pictures["retention "+window], pictures["lifecycle "+window] = retentionResult(retention, where), lifecycleResult(lifecycle, where)
		pictures["stickiness "+window], pictures["funnel "+window] = stickinessResult(stickiness, where), funnelResult(funnel, where)
		pictures["user "+window] = userResult(user)
	}
	memory, err := db.Memory(ctx, "*", 3)
	check(err)
	pictures["memory"] = gridResult(table.Memory(memory), name)
	return pictures
}

func TestPicturesFitAndCannotControlTerminal(t *testing.T) {
	colours, narrow := regexp.MustCompile("\x1b\\[[0-9;]+m"), &runewidth.Condition{}
	for what, r := range everyPicture(t, "登录\x1b[2J\u202e"+strings.Repeat("长", 50)) {
		for _, width := range []int{1, 41, 80, 233} {
			for _, colour := range []bool{false, true} {
				var screen strings.Builder
				if err := (output{w: &screen, terminal: true, colour: colour, width: width}).result(r); err != nil {
					t.Fatal(err)
				}
				shown := colours.ReplaceAllString(screen.String(), "")
				if coloured := shown != screen.String(); coloured != colour || strings.ContainsAny(shown, "\x1b\u202e") {
					t.Errorf("%s, with colour %v, is %q", what, colour, screen.String())
				}
				for line := range strings.Lines(shown) {
					// Nothing fits one cell, but drawing must still end.
					if width > 1 && narrow.StringWidth(line) > width {
						t.Fatalf("%s is wider than %d:\n%s", what, width, line)
					}
				}
			}
		}
	}
}
