package report

import "github.com/rollcall/rollcall/internal/calendar"

// A DayRange is a run of days. Both ends count.
type DayRange struct {
	First calendar.Day `json:"first"`
	Last  calendar.Day `json:"last"`
}

// String returns the range as a query writes it.
func (r DayRange) String() string { return calendar.Window(r).String() }

// Coverage says what data stands behind a report, so that a lack of data is not
// taken for a lack of users.
type Coverage struct {
	Event string `json:"event"`
	// Window is the days that were asked for, widened to whole periods.
	Window DayRange `json:"window"`
	// History is the event's first and newest day with users, or nil if it has none.
	History *DayRange `json:"history"`
	// Missing is the days of the window, up to today, on which the event has no users.
	Missing []DayRange `json:"missing"`
}

func (e event) coverage(w calendar.Window) Coverage {
	c := Coverage{Event: e.name, Window: DayRange(w), Missing: []DayRange{}}
	if !e.history.Empty() {
		c.History = new(DayRange(e.history))
	}
	for _, days := range e.Missing(calendar.Window{First: w.First, Last: min(w.Last, e.today)}) {
		c.Missing = append(c.Missing, DayRange(days))
	}
	return c
}

// complete reports whether the days are over, and all inside the event's history.
func (e event) complete(w calendar.Window) bool {
	return w.Last < e.today && e.history.Contains(w.First) && e.history.Contains(w.Last)
}

// ratio is zero if there is nothing to divide by, since JSON has no NaN.
func ratio[N int | uint64](sum uint64, n N) float64 {
	if n == 0 {
		return 0
	}
	return float64(sum) / float64(n)
}
