package syntax

import (
	"testing"

	"github.com/rollcall/rollcall/internal/calendar"
)

// resolve gives the days of text on 2020-03-10.
func resolve(t *testing.T, text string, history calendar.Window) (Window, calendar.Window, error) {
	t.Helper()
	name, window, err := ParseEventWindow(text)
	if err != nil || name != "a" {
		t.Fatalf("%s: got %q, %v", text, name, err)
	}
	today, _ := calendar.Date(2020, 3, 10)
	days, err := window.Resolve(today, history)
	return window, days, err
}

func TestResolve(t *testing.T) {
	history, _ := calendar.Year(2019)
	for _, tc := range []struct {
		text, days string
		needsToday bool
	}{
		{"a", "2019-01-01..2019-12-31", false},
		{"a[..]", "2019-01-01..2019-12-31", false},
		{"a[2019-01-01..2019-01-05]", "2019-01-01..2019-01-05", false},
		{"a[ 2019/01/01 .. 20190105 ]", "2019-01-01..2019-01-05", false},
		{"a[2019-1-1]", "2019-01-01", false},
		{"a[2020-02]", "2020-02-01..2020-02-29", false},
		{"a[2018]", "2018-01-01..2018-12-31", false},
		{"a[2019-W03]", "2019-01-14..2019-01-20", false},
		{"a[2019-w03..2019-02]", "2019-01-14..2019-02-28", false},
		{"a[2019-06..2019]", "2019-06-01..2019-12-31", false},
		{"a[2019-06..]", "2019-06-01..2019-12-31", false},
		{"a[..2019-06-30]", "2019-01-01..2019-06-30", false},
		{"a[2030..]", "2030-01-01..2019-12-31", false},
		{"a[..2010]", "2019-01-01..2010-12-31", false},
		{"a[Today]", "2020-03-10", true},
		{"a[yesterday]", "2020-03-09", true},
		{"a[yesterday..today]", "2020-03-09..2020-03-10", true},
		{"a[2020..yesterday]", "2020-01-01..2020-03-09", true},
		{"a[today..]", "2020-03-10..2019-12-31", true},
		{"a[last 30d]", "2020-02-10..2020-03-10", true},
		{"a[LAST 30 Days]", "2020-02-10..2020-03-10", true},
		{"a[last 1 day]", "2020-03-10", true},
		{"a[last 7 full days]", "2020-03-03..2020-03-09", true},
		{"a[last 4w]", "2020-02-12..2020-03-10", true},
		{"a[last 2 full weeks]", "2020-02-25..2020-03-09", true},
		{"a[last 100000d]", "1900-01-01..2020-03-10", true},
	} {
		window, days, err := resolve(t, tc.text, history)
		if err != nil || days.String() != tc.days || window.NeedsToday() != tc.needsToday {
			t.Errorf("%s: got %v, %v, NeedsToday %t; want %s", tc.text, days, err, window.NeedsToday(), tc.days)
		}
	}
}

func TestOpenEndWithoutHistoryIsEmpty(t *testing.T) {
	for _, text := range []string{"a[..]", "a[..2019]", "a[1950..]"} {
		if _, days, err := resolve(t, text, calendar.Window{First: 1, Last: 0}); err != nil || !days.Empty() {
			t.Errorf("%s: got %v, %v", text, days, err)
		}
	}
}

func TestResolveRefusesReversedWindow(t *testing.T) {
	const text = "a[today..2019]"
	_, _, err := resolve(t, text, calendar.Window{})
	checkError(t, text, err, 3, "starts (2020-03-10) after it ends (2019-12-31)")
}
