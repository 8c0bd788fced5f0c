package report

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// A Reporter makes the reports of one database. Each takes a subject: an event
// and a window, as in login[2019], or an event alone for all of its days.
type Reporter struct {
	Scope     query.Scope
	WeekStart time.Weekday
}

// request is what every report is given.
type request struct {
	subject, where string
	per            calendar.Unit // of a report that has periods
	// plain means that the gap table can answer, unless there is a filter.
	plain bool
}

// A plan is a request resolved in one transaction.
type plan struct {
	event
	calendar calendar.Periods
	periods  []calendar.Window // at least one
	window   calendar.Window   // of all the periods

	plain     bool
	where     *query.Filter
	whereText string // follows the query of each cell
}

// A job is one report on its way.
type job interface {
	// prepare runs inside the transaction, and says what is left to count.
	prepare(*plan) (pass, error)
	// finish takes the counts of that pass.
	finish(p *plan, counts []uint64)
}

func (r Reporter) run(ctx context.Context, req request, j job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	subject, err := query.ParseSubject(req.subject)
	if err != nil {
		return err
	}
	p, err := r.newPlan(req)
	if err == nil && p.plain {
		err = r.Scope.CatchUp(ctx, subject)
	}
	if err != nil {
		return err
	}
	var left pass
	prepare := func(tx store.Reader) (err error) {
		if err = r.resolve(tx, subject, p); err == nil {
			left, err = j.prepare(p)
		}
		return err
	}
	return r.Scope.Snapshot(ctx, prepare, func() error {
		counts, err := left.run(ctx)
		if err == nil {
			j.finish(p, counts)
		}
		return err
	})
}

// newPlan does the part of planning that needs no data.
func (r Reporter) newPlan(req request) (*plan, error) {
	p := &plan{plain: req.plain, calendar: calendar.Periods{Unit: cmp.Or(req.per, calendar.Daily), WeekStart: r.WeekStart}}
	if unit := p.calendar.Unit; unit != calendar.Daily && unit != calendar.Weekly && unit != calendar.Monthly {
		return nil, refuse("per is %q, but must be day, week or month", unit)
	}
	if text := strings.TrimSpace(req.where); text != "" {
		where, err := query.ParseFilter(req.where)
		if err != nil {
			return nil, err
		}
		p.plain, p.where, p.whereText = false, &where, " and ("+text+")"
	}
	return p, nil
}

func (r Reporter) resolve(tx store.Reader, subject query.Subject, p *plan) error {
	e, w, err := r.Scope.Resolve(tx, subject)
	if err != nil {
		return err
	}
	p.event = r.newEvent(tx, subject.Name(), e)
	switch p.periods = p.calendar.Split(w); {
	case len(p.periods) > MaxPeriods:
		return refuse("the window %v has %d %ss, and the limit is %d", w, len(p.periods), p.calendar.Unit, MaxPeriods)
	case len(p.periods) > 0:
		p.window = span(p.periods)
		return nil
	case p.history.Empty():
		return refuse("%s has no users, so its window needs both ends", p.quoted)
	default:
		return refuse("the window has no days: those of %s are %v", p.quoted, p.history)
	}
}

// span returns the days from the first of the windows to the last.
func span(windows []calendar.Window) calendar.Window {
	return calendar.Window{First: windows[0].First, Last: windows[len(windows)-1].Last}
}

// filter returns which of the subject's users in a window count, or nil if all do.
func (p *plan) filter(w calendar.Window) (*query.Set, error) {
	if p.where == nil {
		return nil, nil
	}
	return p.Passing(*p.where, w)
}
