package report

import (
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// event is one that a report reads. The methods that take bitmaps or look at
// days are valid inside its transaction.
type event struct {
	query.Event
	tx           store.Reader
	name, quoted string
	history      calendar.Window
	today        calendar.Day
}

// A union is the users of any of its bitmaps.
type union []store.Bitmap

func (r Reporter) newEvent(tx store.Reader, name string, e query.Event) event {
	return event{Event: e, tx: tx, name: name, quoted: syntax.Quote(name), history: e.History(), today: r.Scope.Today(tx)}
}

// otherEvent finds an event that a report names beside its subject.
func (r Reporter) otherEvent(tx store.Reader, name string) (event, error) {
	e, err := r.Scope.Event(tx, name)
	if err != nil {
		return event{}, err
	}
	return r.newEvent(tx, name, e), nil
}

// active returns who was active in a window.
func (e event) active(w calendar.Window) (users union) {
	for _, part := range e.Cover(e.tx, w, timeline.AnyDay) {
		users = append(users, part.Bitmaps...)
	}
	return users
}

// activeBefore includes the users of days that expired or were trimmed.
func (e event) activeBefore(day calendar.Day) union { return e.active(timeline.Through(day - 1)) }

// activeIn returns who was active in each of the periods.
func (e event) activeIn(periods []calendar.Window) []union {
	users := make([]union, len(periods))
	for i, period := range periods {
		users[i] = e.active(period)
	}
	return users
}

// activeDaily returns who was active on each day of a window.
func (e event) activeDaily(w calendar.Window) []union {
	users := make([]union, w.Days())
	for _, part := range e.Days(e.tx, w) {
		users[part.Day-w.First] = part.Bitmaps
	}
	return users
}

// text returns the query for the users of a window.
func (e event) text(w calendar.Window) string { return e.quoted + "[" + w.String() + "]" }

func firstText(active string) string { return "first(" + active + ")" }
