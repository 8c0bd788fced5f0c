package calendar

import "testing"

func TestPeriodsAgreeWithTime(t *testing.T) {
	for day := MinDay; day <= MaxDay; day++ {
		year, month, _ := day.Date()
		if days, ok := Year(year); !ok || !days.Contains(day) || days.Days() != days.Last.Time().YearDay() {
			t.Fatalf("year of %v = %v, %t", day, days, ok)
		}
		if days, ok := Month(year, month); !ok || !days.Contains(day) || days.Days() != days.Last.Time().Day() {
			t.Fatalf("month of %v = %v, %t", day, days, ok)
		}
		year, week := day.Time().ISOWeek()
		if days, ok := ISOWeek(year, week); year <= maxYear && (!ok || !days.Contains(day) || days.Days() != 7) {
			t.Fatalf("week of %v = %v, %t", day, days, ok)
		}
	}
}

func TestWeek53ExistsOnlyInLongYears(t *testing.T) {
	for year := minYear; year <= maxYear; year++ {
		alwaysInLastWeek, _ := Date(year, 12, 28)
		_, weeks := alwaysInLastWeek.Time().ISOWeek()
		if days, ok := ISOWeek(year, 53); ok != (weeks == 53) || ok && !days.Last.Valid() {
			t.Errorf("ISOWeek(%d, 53) = %v, %t in a year of %d weeks", year, days, ok, weeks)
		}
	}
}

func TestIntersect(t *testing.T) {
	for _, tc := range []struct {
		a, b Window
		days int
	}{
		{Window{0, 9}, Window{5, 20}, 5},
		{Window{0, 9}, Window{9, 20}, 1},
		{Window{0, 9}, Window{15, 20}, 0},
		{Window{0, 9}, Window{5, 4}, 0},
	} {
		if got := tc.a.Intersect(tc.b); got.Days() != tc.days || got.Empty() != (tc.days == 0) {
			t.Errorf("%v and %v share %v, want %d days", tc.a, tc.b, got, tc.days)
		}
	}
}
