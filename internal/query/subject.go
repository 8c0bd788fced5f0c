package query

import (
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// A Subject is what a report is about: an event and a window.
type Subject Query

// ParseSubject reads login[2019], or login alone for all of its days.
func ParseSubject(text string) (Subject, error) {
	name, window, err := syntax.ParseEventWindow(text)
	// As in every(…), open ends are the event's first and newest day.
	return Subject{text, &syntax.Expr{Op: syntax.Every, Name: name, Window: window}}, err
}

// Name returns the name of the event.
func (s Subject) Name() string { return s.expr.Name }

// An Event is one that a report names. It is valid inside its transaction.
type Event struct {
	*timeline.Event
	planner planner
	expr    *syntax.Expr
}

// Resolve returns a subject's event and window. An open end can leave the window empty.
func (sc Scope) Resolve(tx store.Reader, s Subject) (Event, calendar.Window, error) {
	p := planner{Scope: sc, tx: tx, text: s.text, inReport: true}
	event, w, _, err := p.resolve(s.expr)
	return Event{event, p, s.expr}, w, err
}

// Event returns the event of that name, which must exist.
func (sc Scope) Event(tx store.Reader, name string) (Event, error) {
	p, expr := planner{Scope: sc, tx: tx, text: syntax.Quote(name), inReport: true}, &syntax.Expr{Name: name}
	event, err := p.event(expr)
	return Event{event, p, expr}, err
}

// RequireUsers fails if a key in the window is not a set of users.
func (e Event) RequireUsers(w calendar.Window) error {
	return e.planner.requireUsers(e.expr, e.Event, w)
}

// A Filter is a query that narrows a report. Unlike others it may only subtract, as "not vip" does.
type Filter Query

// ParseFilter reads a filter.
func ParseFilter(text string) (Filter, error) {
	expr, err := syntax.ParseFilter(text)
	return Filter{text, expr}, err
}

// Passing returns a set that, of the event's users in the window, holds those who pass the filter.
func (e Event) Passing(f Filter, w calendar.Window) (*Set, error) {
	p := planner{Scope: e.planner.Scope, tx: e.planner.tx, text: f.text}
	if f.expr.Op != syntax.And || len(f.expr.Args) > 0 {
		return p.plan(f.expr)
	}
	without, err := p.planAll(f.expr.Without)
	if err != nil {
		return nil, err
	}
	return And([]*Set{p.cover(e.Event, w)}, without...), nil
}

// NotUsers returns the error for a key that is not a set of users.
func (sc Scope) NotUsers(tx store.Reader, key string) error {
	p := planner{Scope: sc, tx: tx, text: syntax.Quote(key)}
	return p.notUsers(&syntax.Expr{}, sc.Database.Key(key))
}

// UnknownPrefix returns the error for a prefix that no segment has.
func (sc Scope) UnknownPrefix(prefix string) error {
	p := planner{Scope: sc, text: prefix}
	return p.errorAt(&syntax.Expr{}, &unknownNameError{prefix}, "no segment's name begins with %q", prefix)
}
