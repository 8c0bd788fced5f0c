package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/timeline"
)

// LifecycleOptions shape a [Lifecycle]. The zero value compares each day with the one before.
type LifecycleOptions struct {
	// Per is the length of a period: a day unless it is set.
	Per calendar.Unit
	// Where is a query. Only its users count.
	Where string
}

// A Lifecycle sorts the users of each period by what they did before it.
type Lifecycle struct {
	Coverage
	Per     calendar.Unit    `json:"per"`
	Rows    []LifecycleRow   `json:"rows"`
	Average LifecycleAverage `json:"average"`
}

// Stages holds a value for each stage of a user's life.
type Stages[T uint64 | float64 | string] struct {
	// New users were first ever active in the period.
	New T `json:"new"`
	// Returning users were active in it and in the period before.
	Returning T `json:"returning"`
	// Resurrected users were active in it and earlier, but not in the period before.
	Resurrected T `json:"resurrected"`
	// Dormant users were active in the period before, and not in this one.
	Dormant T `json:"dormant"`
}

// A LifecycleRow is the number of users at each stage in one period.
type LifecycleRow struct {
	Period calendar.Day `json:"period"`
	Stages[uint64]
	Complete bool `json:"complete"`
	// Queries describe the users.
	Queries Stages[string] `json:"queries"`
}

// A LifecycleAverage is the mean of the complete periods, of which there are Periods.
type LifecycleAverage struct {
	Stages[float64]
	Periods int `json:"periods"`
}

// Lifecycle counts the new, returning, resurrected and dormant users of each period.
func (r Reporter) Lifecycle(ctx context.Context, subject string, opts LifecycleOptions) (Lifecycle, error) {
	var j lifecycleJob
	if err := r.run(ctx, request{subject: subject, where: opts.Where, per: opts.Per, plain: true}, &j); err != nil {
		return Lifecycle{}, err
	}
	return j.report, nil
}

// The cells of one period, from which its stages follow.
const (
	activeCell = iota
	previousCell
	returningCell
	newCell
	lifecycleCells
)

type lifecycleJob struct {
	report  Lifecycle
	periods []calendar.Window // the report's, after the one before them
	known   []uint64          // the first cells, from the gap table
}

func (j *lifecycleJob) prepare(p *plan) (left pass, err error) {
	if p.window.First == calendar.MinDay {
		return pass{}, refuse("the calendar has no period before %v to compare with: start the window later", p.window.First)
	}
	if err := cmp.Or(p.checkQueries(lifecycleCells*len(p.periods), p.quoted, p.quoted), p.RequireUsers(timeline.Through(p.window.Last))); err != nil {
		return pass{}, err
	}
	j.report = Lifecycle{Coverage: p.coverage(p.window), Per: p.calendar.Unit}
	j.periods = slices.Insert(slices.Clip(p.periods), 0, p.calendar.Containing(p.window.First-1))
	j.readTable(p)
	periods := j.periods[len(j.known)/lifecycleCells:]
	if len(periods) == 1 {
		return pass{}, nil
	}
	earlier := p.activeBefore(periods[1].First)
	left.cells, left.users = (len(periods)-1)*lifecycleCells, p.activeIn(periods)
	left.newCounter = func() counter { return lifecycleCounter(earlier, left.users[0], left.users[1:]) }
	left.filter, err = p.filter(span(periods))
	return left, err
}

// readTable stops at the first period that a write has put out of date, which is usually the last.
func (j *lifecycleJob) readTable(p *plan) {
	for i, period := range p.periods {
		table, current := p.Table(p.tx, timeline.Through(period.Last))
		if !p.plain || !current {
			return
		}
		active, previous, either := table.Count(period), table.Count(j.periods[i]), table.Count(span(j.periods[i:i+2]))
		cells := [lifecycleCells]uint64{
			activeCell: active, previousCell: previous,
			returningCell: active + previous - either, newCell: table.CountFirst(period),
		}
		j.known = append(j.known, cells[:]...)
	}
}

func lifecycleCounter(earlier, periodBefore union, periods []union) counter {
	var seen, both bitmap.Accumulator
	var buffers [2]bitmap.Accumulator // for a period and the one before, in turn
	return func(r *reader, cells []uint64) {
		seen.Reset()
		r.add(&seen, earlier)
		previous := r.readFiltered(&buffers[1], periodBefore)
		for i, users := range periods {
			active, known := r.readFiltered(&buffers[i%2], users), size(seen.Shard())
			seen.Or(active)
			cells := cells[i*lifecycleCells:]
			cells[activeCell] += size(active)
			cells[previousCell] += size(previous)
			cells[returningCell] += size(intersect(&both, active, previous))
			cells[newCell] += size(seen.Shard()) - known
			previous = active
		}
	}
}

func (j *lifecycleJob) finish(p *plan, counts []uint64) {
	j.known = append(j.known, counts...)
	j.report.Rows = make([]LifecycleRow, len(p.periods))
	previous := p.text(j.periods[0])
	for i, period := range p.periods {
		cells, active := j.known[i*lifecycleCells:], p.text(period)
		j.report.Rows[i] = LifecycleRow{
			Period: period.First, Complete: p.complete(period),
			Stages: Stages[uint64]{
				New:         cells[newCell],
				Returning:   cells[returningCell],
				Resurrected: cells[activeCell] - cells[returningCell] - cells[newCell],
				Dormant:     cells[previousCell] - cells[returningCell],
			},
			Queries: Stages[string]{
				New:         firstText(active) + p.whereText,
				Returning:   active + " and " + previous + p.whereText,
				Resurrected: active + " and not " + previous + " and not " + firstText(active) + p.whereText,
				Dormant:     previous + " and not " + active + p.whereText,
			},
		}
		previous = active
	}
	j.report.Average = averageStages(j.report.Rows)
}

func averageStages(rows []LifecycleRow) LifecycleAverage {
	var sum Stages[uint64]
	n := 0
	for _, row := range rows {
		if row.Complete {
			sum.New += row.New
			sum.Returning += row.Returning
			sum.Resurrected += row.Resurrected
			sum.Dormant += row.Dormant
			n++
		}
	}
	return LifecycleAverage{Stages[float64]{ratio(sum.New, n), ratio(sum.Returning, n), ratio(sum.Resurrected, n), ratio(sum.Dormant, n)}, n}
}
