package calendar

import (
	"math"
	"strings"
	"time"
)

// Day is a date, counted in days since 1970-01-01.
type Day int32

// The supported days. The range is narrow so that few numeric ids look like dates.
const (
	MinDay Day = -25567 // 1900-01-01
	MaxDay Day = 84005  // 2199-12-31

	minYear = 1900
	maxYear = 2199
)

const secondsPerDay = 24 * 60 * 60

// daysBefore[m] is the length of the first m months of a common year.
var daysBefore = [13]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// Date returns the day with that date, or false if there is none from MinDay to MaxDay.
func Date(year int, month time.Month, day int) (Day, bool) {
	if !validYear(year) || !validMonth(month) || day < 1 || day > daysIn(year, month) {
		return 0, false
	}
	days := 365*(year-1970) + leapYearsBefore(year) - leapYearsBefore(1970) + daysBefore[month-1] + day - 1
	if month > time.February && isLeap(year) {
		days++
	}
	return Day(days), true
}

// DayOf returns the day of t in t's own location. The result may not be Valid.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	seconds := t.Unix() + int64(offset)
	days := seconds / secondsPerDay
	if seconds%secondsPerDay < 0 {
		days--
	}
	// Saturate, so that an absurd time cannot wrap round to a valid day.
	return Day(min(max(days, math.MinInt32), math.MaxInt32))
}

// Valid reports whether d lies from MinDay to MaxDay.
func (d Day) Valid() bool { return MinDay <= d && d <= MaxDay }

// Time returns the midnight, in UTC, at which d begins.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Date returns the year, month and day of the month.
func (d Day) Date() (int, time.Month, int) { return d.Time().Date() }

// Weekday returns the day of the week.
func (d Day) Weekday() time.Weekday { return d.Time().Weekday() }

// String returns d as YYYY-MM-DD.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText returns d as YYYY-MM-DD.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText accepts what ParseDay does.
func (d *Day) UnmarshalText(text []byte) error {
	day, err := ParseDay(string(text))
	if err != nil {
		return err
	}
	*d = day
	return nil
}

func validYear(year int) bool { return minYear <= year && year <= maxYear }

func validMonth(month time.Month) bool { return time.January <= month && month <= time.December }

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func leapYearsBefore(year int) int { return (year-1)/4 - (year-1)/100 + (year-1)/400 }

func daysIn(year int, month time.Month) int {
	if month == time.February && isLeap(year) {
		return 29
	}
	return daysBefore[month] - daysBefore[month-1]
}

// DaysAgo reads "today" and "yesterday", in any letter case.
func DaysAgo(text string) (ago Day, ok bool) {
	if strings.EqualFold(text, "yesterday") {
		return 1, true
	}
	return 0, strings.EqualFold(text, "today")
}
