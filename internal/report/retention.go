package report

import (
	"cmp"
	"context"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/timeline"
)

// A Cohort says which of a period's users are followed.
type Cohort string

const (
	// CohortFirst is those who were first ever active in the period.
	CohortFirst Cohort = "first"
	// CohortAny is all who were active in it.
	CohortAny Cohort = "any"
)

// RetentionOptions shape a [Retention]. The zero value follows each day's new users for 30 days.
type RetentionOptions struct {
	// Per is the length of a period: a day unless it is set.
	Per calendar.Unit
	// Cohort is [CohortFirst] unless it is set.
	Cohort Cohort
	// Return names the event that counts as coming back: the same one unless it is set.
	Return string
	// Unbounded also counts users who came back in any later period.
	Unbounded bool
	// Periods is the last offset: 30 days, 12 weeks or 12 months unless it is set.
	Periods int
	// Where is a query. Only its users count.
	Where string
}

// A Retention follows the cohort of each period through later periods.
type Retention struct {
	Coverage
	// Return is the coverage of the return event, if that is another, in the periods that are followed.
	Return    *Coverage     `json:"return,omitempty"`
	Per       calendar.Unit `json:"per"`
	Cohort    Cohort        `json:"cohort"`
	Unbounded bool          `json:"unbounded"`
	// Rows has the offsets of one cohort, from 0, then those of the next. They
	// go past the window, but stop with the data.
	Rows []RetentionRow `json:"rows"`
	// Averages has an entry for each offset.
	Averages []RetentionAverage `json:"averages"`
}

// A RetentionRow says how many of a cohort came back Offset periods after it.
type RetentionRow struct {
	Cohort   calendar.Day `json:"cohort"`
	Size     uint64       `json:"size"`
	Offset   int          `json:"offset"`
	Users    uint64       `json:"users"`
	Complete bool         `json:"complete"`
	// Query describes the users, and CohortQuery the whole cohort.
	Query       string `json:"query"`
	CohortQuery string `json:"cohort_query"`
}

// A RetentionAverage adds up the complete rows of one offset, of which there are Cohorts.
type RetentionAverage struct {
	Offset  int    `json:"offset"`
	Cohorts int    `json:"cohorts"`
	Size    uint64 `json:"size"`
	Users   uint64 `json:"users"`
	// Rate is Users divided by Size, so a large cohort weighs more.
	Rate float64 `json:"rate"`
}

// Retention counts how many of each period's cohort came back in each later period.
func (r Reporter) Retention(ctx context.Context, subject string, opts RetentionOptions) (Retention, error) {
	opts = opts.withDefaults()
	j := retentionJob{reporter: r, opts: opts}
	err := opts.check()
	if err == nil {
		err = r.run(ctx, request{subject: subject, where: opts.Where, per: opts.Per}, &j)
	}
	if err != nil {
		return Retention{}, err
	}
	return j.report, nil
}

func (o RetentionOptions) withDefaults() RetentionOptions {
	o.Cohort = cmp.Or(o.Cohort, CohortFirst)
	if o.Per == calendar.Weekly || o.Per == calendar.Monthly {
		o.Periods = cmp.Or(o.Periods, 12)
	}
	o.Periods = cmp.Or(o.Periods, 30)
	return o
}

func (o RetentionOptions) check() error {
	if o.Cohort != CohortFirst && o.Cohort != CohortAny {
		return refuse("cohort is %q, but must be first or any", o.Cohort)
	}
	return checkRange("periods", o.Periods, 1, MaxPeriods)
}

type retentionJob struct {
	reporter Reporter
	opts     RetentionOptions
	report   Retention

	back    event             // the return event
	periods []calendar.Window // those of the cohorts, and the later ones that are followed
	grid    cohortGrid
}

func (j *retentionJob) prepare(p *plan) (left pass, err error) {
	if j.back, err = j.reporter.otherEvent(p.tx, cmp.Or(j.opts.Return, p.name)); err != nil {
		return pass{}, err
	}
	j.periods = j.followedPeriods(p)
	j.grid = newCohortGrid(len(p.periods), len(j.periods), j.opts.Periods)
	err = cmp.Or(checkCells(j.grid.rows(), "follow fewer periods"), p.checkQueries(j.grid.cells(), p.quoted, j.back.quoted), j.requireUsers(p))
	if err != nil {
		return pass{}, err
	}
	j.report = Retention{Coverage: p.coverage(p.window), Per: p.calendar.Unit, Cohort: j.opts.Cohort, Unbounded: j.opts.Unbounded}
	if j.back.name != p.name {
		j.report.Return = new(j.back.coverage(span(j.periods)))
	}
	c := j.planCohorts(p)
	left = pass{cells: j.grid.cells(), users: c.entries, newCounter: c.newCounter}
	left.filter, err = p.filter(p.window)
	return left, err
}

// followedPeriods ends at the last cohort's last offset, or at the newest day of either event.
func (j *retentionJob) followedPeriods(p *plan) []calendar.Window {
	periods := append([]calendar.Window(nil), p.periods...)
	newest := max(p.history.Last, j.back.history.Last)
	for last := p.window.Last; last < newest && len(periods) < len(p.periods)+j.opts.Periods; last = span(periods).Last {
		periods = append(periods, p.calendar.Containing(last+1))
	}
	return periods
}

func (j *retentionJob) requireUsers(p *plan) error {
	entries := p.window
	if j.opts.Cohort == CohortFirst {
		entries = timeline.Through(entries.Last)
	}
	returns := span(j.periods)
	if j.opts.Unbounded || j.back.history.Empty() { // Keys of other kinds are no part of a history.
		returns.Last = calendar.MaxDay
	}
	return cmp.Or(p.RequireUsers(entries), j.back.RequireUsers(returns))
}

func (j *retentionJob) planCohorts(p *plan) *cohorts {
	c := &cohorts{
		cohortGrid: j.grid, firstOnly: j.opts.Cohort == CohortFirst, sameEvent: j.back.name == p.name,
		returns: j.back.activeIn(j.periods),
	}
	if c.entries = c.returns[:len(p.periods)]; !c.sameEvent {
		c.entries = p.activeIn(p.periods)
	}
	if c.firstOnly {
		c.earlier = p.activeBefore(p.window.First)
	}
	if j.opts.Unbounded {
		for t := range c.tiles() {
			c.later = append(c.later, j.back.active(calendar.Window{First: j.periods[t.periodsEnd-1].Last + 1, Last: calendar.MaxDay}))
		}
	}
	return c
}

func (j *retentionJob) finish(p *plan, counts []uint64) {
	returnTexts := make([]string, len(j.periods))
	for i, period := range j.periods {
		if returnTexts[i] = j.back.text(period); j.opts.Unbounded {
			returnTexts[i] = j.back.quoted + "[" + period.First.String() + "..]"
		}
	}
	j.report.Rows = make([]RetentionRow, 0, j.grid.rows())
	for cohort, entry := range p.periods {
		cohortText := p.text(entry)
		if j.opts.Cohort == CohortFirst {
			cohortText = firstText(cohortText)
		}
		cohortText += p.whereText
		for period := cohort; period < j.grid.end(cohort); period++ {
			j.report.Rows = append(j.report.Rows, RetentionRow{
				Cohort: entry.First, Size: counts[j.grid.sizeCell(cohort)],
				Offset: period - cohort, Users: counts[j.grid.cell(cohort, period)],
				Complete: p.complete(entry) && j.back.complete(j.periods[period]),
				Query:    cohortText + " and " + returnTexts[period], CohortQuery: cohortText,
			})
		}
	}
	j.report.Averages = averageOffsets(j.report.Rows)
}

func averageOffsets(rows []RetentionRow) (averages []RetentionAverage) {
	for _, row := range rows {
		if row.Offset == len(averages) {
			averages = append(averages, RetentionAverage{Offset: row.Offset})
		}
		if a := &averages[row.Offset]; row.Complete {
			a.Cohorts++
			a.Size += row.Size
			a.Users += row.Users
			a.Rate = ratio(a.Users, a.Size)
		}
	}
	return averages
}
