package chart

import (
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/calendar"
)

const newYear calendar.Day = 17897 // 2019-01-01

func requireDrawing(t *testing.T, width int, draw func(Canvas), want string) {
	t.Helper()
	var got strings.Builder
	if draw(Canvas{W: &got, Width: width}); "\n"+got.String() != want {
		t.Errorf("got\n%s\nwant%s", got.String(), want)
	}
}

func TestGrid(t *testing.T) {
	g := Grid{Columns: []Column{{Title: "name"}, {Title: "n", Number: true}}, Rows: []Row{
		{Cells: []string{"a rather long name", "100"}, Bar: []uint64{100}},
		{Cells: []string{"登录", "1"}, Bar: []uint64{1}},
		{Cells: []string{"today", "50"}, Bar: []uint64{50}, Incomplete: true},
	}}
	requireDrawing(t, 33, func(c Canvas) { c.Grid(g) }, `
name                  n
a rather long name  100  ████████
登录                  1  ▏
today                50* ░░░░
`)
	requireDrawing(t, 20, func(c Canvas) { c.Grid(g) }, `
name              n
a rather long…  100
登录              1
today            50*
`)
	requireDrawing(t, 17, func(c Canvas) { c.Grid(g) }, `
name           n
a rather lo… 100
登录           1
today         50*
`)
}

func TestColumns(t *testing.T) {
	line := Line{Name: "cn", Summary: "Up.", Points: []Point{{newYear, 500, false}, {newYear + 1, 1750, false}, {newYear + 2, 1000, true}}}
	flat := Line{Name: "de", Points: []Point{{Period: newYear}, {Period: newYear + 1}, {Period: newYear + 2}}}
	requireDrawing(t, 20, func(c Canvas) { c.Columns([]Line{flat, line}, calendar.Daily) }, `
de
    1 ┤
      │
      │
      │

cn  Up.
   2k ┤    ▄▄▄
      │    ███
      │    ███ ░░░
      │███ ███ ░░░
    0 └┬───────────
       2019-01-01

░ Incomplete, and
left out of
averages.
`)
}

func TestMeansLeaveOutIncompletePoints(t *testing.T) {
	got := means([]Point{{1, 2, false}, {2, 4, false}, {3, 90, true}, {4, 7, true}}, 3)
	if len(got) != 2 || got[0] != (Point{1, 3, false}) || got[1] != (Point{4, 7, true}) {
		t.Errorf("got %v", got)
	}
}

func TestTriangle(t *testing.T) {
	cohorts := []Cohort{
		{"Jan", "200", []Share{{200, 200, false}, {80, 200, false}, {9, 200, true}, {1, 200, true}}},
		{"Feb", "0", []Share{{}, {Incomplete: true}}},
	}
	requireDrawing(t, 33, func(c Canvas) { c.Triangle(cohorts) }, `
cohort  size     0     1     2
Jan      200 █100% █ 40% ░4.5%*
Feb        0     –     –*
`)
}

func TestCalendar(t *testing.T) {
	active := []calendar.Day{newYear + 4, newYear + 30, newYear + 31}
	requireDrawing(t, 40, func(c Canvas) { c.Calendar(active, calendar.Window{First: newYear + 2, Last: newYear + 35}) }, `
         1   5    10   15   20   25   30
2019 Jan   ··■·························■
2019 Feb ■····
`)
}

func TestPercentRoundsToNeitherEnd(t *testing.T) {
	for part, want := range map[uint64]string{0: "0%", 1: "0.1%", 9949: "9.9%", 9950: "10%", 99_999: "99%", 100_000: "100%"} {
		if got := Percent(part, 100_000); got != want {
			t.Errorf("%d of 100,000 is %s, want %s", part, got, want)
		}
	}
}
