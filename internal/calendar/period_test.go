package calendar

import (
	"fmt"
	"testing"
	"time"
)

func TestPeriodsSplit(t *testing.T) {
	for _, test := range []struct {
		periods           Periods
		first, last, want string
	}{
		{Periods{Unit: Daily}, "2020-02-28", "2020-03-01", "[2020-02-28 2020-02-29 2020-03-01]"},
		{Periods{Unit: Monthly}, "2020-01-31", "2020-02-01", "[2020-01-01..2020-01-31 2020-02-01..2020-02-29]"},
		{Periods{Unit: Monthly}, "2100-02-10", "2100-02-10", "[2100-02-01..2100-02-28]"},
		{Periods{Weekly, time.Monday}, "2021-01-03", "2021-01-04", "[2020-12-28..2021-01-03 2021-01-04..2021-01-10]"},
		{Periods{Weekly, time.Sunday}, "2021-01-03", "2021-01-04", "[2021-01-03..2021-01-09]"},
		{Periods{Weekly, time.Saturday}, "1969-12-31", "1970-01-02", "[1969-12-27..1970-01-02]"},
		{Periods{Weekly, time.Sunday}, "1900-01-01", "1900-01-01", "[1900-01-01..1900-01-06]"},
		{Periods{Weekly, time.Monday}, "2199-12-31", "2199-12-31", "[2199-12-30..2199-12-31]"},
		{Periods{Unit: Monthly}, "2020-01-02", "2020-01-01", "[]"},
	} {
		first, firstErr := ParseDay(test.first)
		last, lastErr := ParseDay(test.last)
		if firstErr != nil || lastErr != nil {
			t.Fatal(firstErr, lastErr)
		}
		if got := fmt.Sprint(test.periods.Split(Window{first, last})); got != test.want {
			t.Errorf("%v splits %s..%s into %s, want %s", test.periods, test.first, test.last, got, test.want)
		}
	}
}
