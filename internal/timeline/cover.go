package timeline

import (
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// A Part is the users of one day, or a rollup of several: the union of the bitmaps.
type Part struct {
	Day     calendar.Day // the first
	Days    int          // how many of the event's days it stands for
	Bitmaps []store.Bitmap
}

// Days returns a part for each day of the window that exists.
func (e *Event) Days(tx store.Reader, w calendar.Window) []Part {
	days := e.within(w)
	parts := make([]Part, len(days))
	for i := range days {
		parts[i] = days[i].part(tx)
	}
	return parts
}

func (d *day) part(tx store.Reader) Part { return Part{d.Day, 1, d.appendBitmaps(nil, tx)} }

// Cover is [Event.Days] in a few parts, with rollups of one kind standing for runs of days.
func (e *Event) Cover(tx store.Reader, w calendar.Window, kind Rollup) (parts []Part) {
	for at, end := e.position(w.First), e.position(w.Last+1); at < end; at += parts[len(parts)-1].Days {
		if r, next, ok := e.largestRollup(at, end); ok {
			parts = append(parts, Part{e.days[at].Day, next - at, []store.Bitmap{tx.Bitmap(e.rollupKey(r, kind))}})
		} else {
			parts = append(parts, e.days[at].part(tx))
		}
	}
	return parts
}

// largestRollup finds a current rollup of exactly the days from at to next, where next is at most end.
func (e *Event) largestRollup(at, end int) (_ run, next int, ok bool) {
	for level := levels; level > 0; level-- {
		r := runOf(e.days[at].Day, level)
		if at > 0 && e.days[at-1].Day >= r.first {
			continue
		}
		if next = e.position(r.last() + 1); next <= end && e.index.rollups[r] && !e.changedIn(r.window()) {
			return r, next, true
		}
	}
	return run{}, 0, false
}
