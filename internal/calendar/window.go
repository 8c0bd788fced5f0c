package calendar

import "time"

// Window is a run of days. Both ends count, and it is empty if First > Last.
type Window struct{ First, Last Day }

// Year returns the days of a year, or false if it is out of range.
func Year(year int) (Window, bool) {
	first, ok := Date(year, time.January, 1)
	last, _ := Date(year, time.December, 31)
	return Window{first, last}, ok
}

// Month returns the days of a month, or false if there is no such month in range.
func Month(year int, month time.Month) (Window, bool) {
	first, ok := Date(year, month, 1)
	if !ok {
		return Window{}, false
	}
	return Window{first, first + Day(daysIn(year, month)) - 1}, true
}

// ISOWeek returns Monday to Sunday of an ISO 8601 week, or false if the year
// is out of range or has no such week.
func ISOWeek(year, week int) (Window, bool) {
	days, ok := Year(year)
	if !ok || week < 1 || week > isoWeeksIn(days) {
		return Window{}, false
	}
	monday := firstThursday(days) - 3 + Day(week-1)*7
	return Window{monday, monday + 6}, true
}

// isoWeeksIn counts Thursdays, because a week belongs to the year of its Thursday.
func isoWeeksIn(year Window) int { return int(year.Last-firstThursday(year))/7 + 1 }

func firstThursday(w Window) Day { return w.First + Day(time.Thursday-w.First.Weekday()+7)%7 }

// Contains reports whether day is in the window.
func (w Window) Contains(day Day) bool { return w.First <= day && day <= w.Last }

// Empty reports whether the window has no days.
func (w Window) Empty() bool { return w.First > w.Last }

// Days returns the number of days in the window.
func (w Window) Days() int { return max(int(w.Last)-int(w.First)+1, 0) }

// Intersect returns the days that are in both windows.
func (w Window) Intersect(other Window) Window {
	return Window{max(w.First, other.First), min(w.Last, other.Last)}
}

// String returns the window as a query writes it: FIRST..LAST, or a single day.
func (w Window) String() string {
	if w.First == w.Last {
		return w.First.String()
	}
	return w.First.String() + ".." + w.Last.String()
}
