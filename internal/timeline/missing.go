package timeline

import "github.com/rollcall/rollcall/internal/calendar"

// Missing returns in order the runs of days in the window that have no users.
func (e *Event) Missing(w calendar.Window) (runs []calendar.Window) {
	rest := w
	for _, d := range e.within(w) {
		if !d.hasUsers() {
			continue
		}
		if d.Day > rest.First {
			runs = append(runs, calendar.Window{First: rest.First, Last: d.Day - 1})
		}
		rest.First = d.Day + 1
	}
	if !rest.Empty() {
		runs = append(runs, rest)
	}
	return runs
}
