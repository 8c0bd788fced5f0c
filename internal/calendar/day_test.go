package calendar

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustDay(t *testing.T, text string) Day {
	t.Helper()
	midnight, err := time.Parse(time.DateOnly, text)
	if err != nil {
		t.Fatal(err)
	}
	return Day(midnight.Unix() / secondsPerDay)
}

func TestDateAgreesWithTime(t *testing.T) {
	for year := minYear - 1; year <= maxYear+1; year++ {
		for month := range time.Month(14) {
			for dayOfMonth := range 33 {
				want := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
				exists := want.Month() == month && want.Day() == dayOfMonth && DayOf(want).Valid()
				got, ok := Date(year, month, dayOfMonth)
				if ok != exists || ok && !got.Time().Equal(want) {
					t.Fatalf("Date(%d, %d, %d) = %v, %t; want %v, %t", year, month, dayOfMonth, got, ok, want, exists)
				}
			}
		}
	}
}

func TestDayOfUsesTheLocationOfTheTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-12*3600, 14*3600).Draw(t, "offset"))
		moment := time.Unix(rapid.Int64Range(-3e9, 8e9).Draw(t, "seconds"), 0).In(zone)
		if got, want := DayOf(moment).String(), moment.Format(time.DateOnly); got != want {
			t.Fatalf("DayOf(%v) = %s, want %s", moment, got, want)
		}
	})
}

func TestDayOfDoesNotWrap(t *testing.T) {
	if day := DayOf(time.Unix(secondsPerDay<<32, 0)); day.Valid() {
		t.Errorf("a time 2^32 days ahead gave %v", day)
	}
}

func TestDayAsJSON(t *testing.T) {
	const text = `["1900-01-01","2199-12-31"]`
	var days [2]Day
	if err := json.Unmarshal([]byte(text), &days); err != nil || days != [2]Day{MinDay, MaxDay} {
		t.Fatalf("decoded %v, %v", days, err)
	}
	if got, err := json.Marshal(days); err != nil || string(got) != text {
		t.Errorf("encoded %s, %v", got, err)
	}
	if err := json.Unmarshal([]byte(`["2019-02-29"]`), &days); err == nil {
		t.Error("decoded a day that does not exist")
	}
}
