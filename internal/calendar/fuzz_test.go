package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"testing"
	"time"
)

var datedKey = regexp.MustCompile(`(?s)^(|.*\D)(\d{4})(?:(\d\d)(\d\d)|([-./:_])(\d\d?)([-./:_])(\d\d?))$`)

var lastSeparator = regexp.MustCompile(`[-./:_]$`)

// plainSplitKey is the rule for dated keys as the manual gives it.
func plainSplitKey(key string) (event, day string, ok bool) {
	m := datedKey.FindStringSubmatch(key)
	if m == nil || m[5] != m[7] {
		return "", "", false
	}
	date, err := time.Parse("2006-1-2", m[2]+"-"+m[3]+m[6]+"-"+m[4]+m[8])
	if err != nil || date.Year() < 1900 || date.Year() > 2199 {
		return "", "", false
	}
	return cmp.Or(lastSeparator.ReplaceAllString(m[1], ""), "daily"), date.Format(time.DateOnly), true
}

func FuzzSplitKey(f *testing.F) {
	for _, key := range []string{"login:2019-01-01", "a_20200229", "1900.1.1", "x::2019/1/31", "x:2019-02-30", "order:120190101", "x_2019-1-1-13"} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		event, day, ok := SplitKey(key)
		wantEvent, wantDay, wantOK := plainSplitKey(key)
		if ok != wantOK || ok && (event != wantEvent || day.String() != wantDay) {
			t.Fatalf("got %q, %v, %t; want %q, %s, %t", event, day, ok, wantEvent, wantDay, wantOK)
		}
		if !ok {
			return
		}
		if again := KeyFor(event, day, slices.Values([]string{key})); again != key {
			t.Fatalf("its own spelling gives %q", again)
		}
		if !slices.ContainsFunc(KeyRanges(event), func(r KeyRange) bool { return r.From <= key && key < r.To }) {
			t.Fatalf("it is in none of %q", KeyRanges(event))
		}
	})
}

func FuzzParsePeriod(f *testing.F) {
	for _, text := range []string{"2019-01-05", "2020/2", "2019", "2020-W53", "2019w1", "2019-13", "20190229"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, err := ParsePeriod(text)
		if err != nil {
			return
		}
		first, next := w.First.Time(), (w.Last + 1).Time()
		isDay := w.Days() == 1 && w.First.Valid()
		isWeek := w.Days() == 7 && first.Weekday() == time.Monday
		isMonth := first.Day() == 1 && next.Equal(first.AddDate(0, 1, 0))
		isYear := first.YearDay() == 1 && next.Equal(first.AddDate(1, 0, 0))
		year, week := first.ISOWeek()
		if !isWeek {
			year = first.Year()
		}
		if _, digits := cutDigits(text); !isDay && !isWeek && !isMonth && !isYear || year != number(text[:4]) || isWeek && week != number(digits) {
			t.Fatalf("got %v", w)
		}
	})
}
