package report

import (
	"cmp"
	"context"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
)

// DefaultWithin is how many days a user has to finish a funnel, unless it is told.
const DefaultWithin = 7

// FunnelOptions shape a [Funnel].
type FunnelOptions struct {
	// Steps name the events that follow the first. There must be one at least.
	Steps []string
	// Within is the most days from the first step to any other: [DefaultWithin]
	// if it is nil. Zero means on the same day.
	Within *int
	// Where is a query. Only its users count.
	Where string
}

// A Funnel says how far users got through a sequence of events.
type Funnel struct {
	Coverage
	// Later is the coverage of each later step, in the days on which it counts.
	Later  []Coverage `json:"later"`
	Within int        `json:"within"`
	// Complete means that the window is complete, and that the time of its last
	// entries was up before today, and by the newest day of some step.
	Complete bool        `json:"complete"`
	Rows     []FunnelRow `json:"rows"`
}

// A FunnelRow says how many users reached a step. Steps are numbered from 1.
type FunnelRow struct {
	Step  int    `json:"step"`
	Event string `json:"event"`
	Users uint64 `json:"users"`
	// Rate is their share of those who took the first step.
	Rate float64 `json:"rate"`
}

// Funnel counts the users who did the subject in its window, and then each step
// on the day of the one before or later. Any of a user's entries may convert.
func (r Reporter) Funnel(ctx context.Context, subject string, opts FunnelOptions) (Funnel, error) {
	j := funnelJob{reporter: r, steps: opts.Steps, within: *cmp.Or(opts.Within, new(DefaultWithin))}
	err := cmp.Or(checkRange("the number of steps", 1+len(j.steps), 2, MaxSteps), checkRange("within", j.within, 0, MaxPeriods))
	if err == nil {
		err = r.run(ctx, request{subject: subject, where: opts.Where}, &j)
	}
	if err != nil {
		return Funnel{}, err
	}
	return j.report, nil
}

type funnelJob struct {
	reporter Reporter
	steps    []string
	within   int
	report   Funnel
}

func (j *funnelJob) prepare(p *plan) (left pass, err error) {
	followed := calendar.Window{First: p.window.First, Last: min(p.window.Last+calendar.Day(j.within), calendar.MaxDay)}
	if err := checkCells((1+len(j.steps))*followed.Days(), "take fewer steps"); err != nil {
		return pass{}, err
	}
	j.report = Funnel{Coverage: p.coverage(p.window), Within: j.within}
	newest := p.history.Last
	var later [][]union
	for _, name := range j.steps {
		step, err := j.reporter.otherEvent(p.tx, name)
		if err == nil {
			err = step.RequireUsers(followed)
		}
		if err != nil {
			return pass{}, err
		}
		j.report.Later = append(j.report.Later, step.coverage(followed))
		later, newest = append(later, step.activeDaily(followed)), max(newest, step.history.Last)
	}
	j.report.Complete = p.complete(p.window) && followed.Last < p.today && followed.Last <= newest

	entries := p.activeDaily(p.window)
	left = pass{cells: 1 + len(later), users: entries, newCounter: func() counter { return funnelCounter(entries, later, j.within) }}
	left.filter, err = p.filter(p.window)
	return left, err
}

// funnelStep is who has reached one step so far.
type funnelStep struct {
	reached bitmap.Accumulator
	// entered is the latest day of entry, counted from 1, from which each of them
	// got here. No earlier entry leaves more time for the next step.
	entered bitmap.Numbers
}

func funnelCounter(entries []union, later [][]union, within int) counter {
	steps := make([]funnelStep, 1+len(later))
	var buffer, inTime bitmap.Accumulator
	return func(r *reader, cells []uint64) {
		for i := range steps {
			steps[i].reached.Reset()
			steps[i].entered.Reset()
		}
		for day := range later[0] {
			if day < len(entries) {
				entering := r.readFiltered(&buffer, entries[day])
				steps[0].reached.Or(entering)
				steps[0].entered.Set(entering, day+1)
			}
			for i, days := range later {
				from, to := &steps[i], &steps[i+1]
				if len(days[day]) == 0 || from.reached.Empty() {
					continue
				}
				from.entered.AtLeast(&inTime, max(day-within, 0)+1)
				inTime.And(r.read(&buffer, days[day]))
				if to.reached.Or(inTime.Shard()); i+1 < len(later) {
					to.entered.Copy(inTime.Shard(), &from.entered)
				}
			}
		}
		for i := range steps {
			cells[i] += size(steps[i].reached.Shard())
		}
	}
}

func (j *funnelJob) finish(p *plan, counts []uint64) {
	for i, name := range append([]string{p.name}, j.steps...) {
		j.report.Rows = append(j.report.Rows, FunnelRow{Step: i + 1, Event: name, Users: counts[i], Rate: ratio(counts[i], counts[0])})
	}
}
