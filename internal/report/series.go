package report

import (
	"cmp"
	"context"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query/syntax"
)

// DefaultSegments is how many lines a series by segment has, unless it is told.
const DefaultSegments = 10

// SeriesOptions shape a [Series]. The zero value counts each day's users.
type SeriesOptions struct {
	// Per is the length of a period: a day unless it is set.
	Per calendar.Unit
	// Rolling counts, for each day, the users of so many days that end on it.
	Rolling int
	// Where is a query. Only its users count.
	Where string
	// By gives a line for each segment with this prefix and a colon, largest
	// first: "country" for country:cn and country:de.
	By string
	// Limit is the most lines that By gives: [DefaultSegments] unless it is set.
	Limit int
}

// A Series is the number of users in each period.
type Series struct {
	Coverage
	Per     calendar.Unit `json:"per"`
	Rolling int           `json:"rolling,omitempty"`
	// Rows has all the periods of one line, then those of the next.
	Rows  []SeriesRow  `json:"rows"`
	Lines []SeriesLine `json:"lines"`
	// Omitted is how many segments the limit left out.
	Omitted int `json:"omitted,omitempty"`
}

// A SeriesRow is one period of one line.
type SeriesRow struct {
	Period   calendar.Day `json:"period"`
	Users    uint64       `json:"users"`
	Complete bool         `json:"complete"`
	Segment  string       `json:"segment,omitempty"`
	// Query describes the users.
	Query string `json:"query"`
}

// A SeriesLine sums up the rows of one segment, or all rows if there are no segments.
type SeriesLine struct {
	Segment string `json:"segment,omitempty"`
	// Average is the users of a complete period, of which there are Periods.
	Average float64 `json:"average"`
	Periods int     `json:"periods"`
}

// Series counts the users of each period.
func (r Reporter) Series(ctx context.Context, subject string, opts SeriesOptions) (Series, error) {
	j := seriesJob{reporter: r, opts: opts}
	err := opts.check()
	if err == nil {
		err = r.run(ctx, request{subject: subject, where: opts.Where, per: opts.Per, plain: opts.By == ""}, &j)
	}
	if err != nil {
		return Series{}, err
	}
	return j.report, nil
}

func (o SeriesOptions) check() error {
	switch {
	case o.Rolling != 0 && (o.Per == calendar.Weekly || o.Per == calendar.Monthly):
		return refuse("a rolling series has a row for each day, so it cannot be per %s", o.Per)
	case o.Limit != 0 && o.By == "":
		return refuse("limit counts segments, so it needs by")
	}
	return cmp.Or(checkRange("rolling", cmp.Or(o.Rolling, 1), 1, MaxPeriods), checkRange("limit", cmp.Or(o.Limit, 1), 1, MaxSegments))
}

type seriesJob struct {
	reporter Reporter
	opts     SeriesOptions
	report   Series

	spans    []calendar.Window // the days behind each period
	segments []segment
	known    []uint64 // the first cells, from the gap table
}

func (j *seriesJob) prepare(p *plan) (left pass, err error) {
	j.report = Series{Coverage: p.coverage(p.window), Per: p.calendar.Unit, Rolling: j.opts.Rolling}
	j.spans = make([]calendar.Window, len(p.periods))
	for i, period := range p.periods {
		period.First = max(period.First-calendar.Day(max(j.opts.Rolling-1, 0)), calendar.MinDay)
		j.spans[i] = period
	}
	if err := cmp.Or(p.RequireUsers(span(j.spans)), j.findSegments(p)); err != nil {
		return pass{}, err
	}
	j.readTable(p)
	spans := j.spans[len(j.known):]
	if len(spans) == 0 {
		return pass{}, nil
	}
	left.cells = len(spans) * max(len(j.segments), 1)
	if j.opts.Rolling > 1 {
		left.users = p.activeDaily(span(spans))
		left.newCounter = func() counter { return j.rollingCounter(left.users, len(spans)) }
	} else {
		left.users = p.activeIn(spans)
		left.newCounter = func() counter { return j.periodCounter(left.users) }
	}
	left.filter, err = p.filter(span(spans))
	return left, err
}

func (j *seriesJob) findSegments(p *plan) (err error) {
	if j.opts.By == "" {
		return p.checkQueries(len(p.periods), p.quoted)
	}
	j.segments, j.report.Omitted, err = j.reporter.largestSegments(p.tx, j.opts.By, cmp.Or(j.opts.Limit, DefaultSegments))
	cells, longest := len(j.segments)*len(p.periods), ""
	for _, s := range j.segments {
		if len(s.name) > len(longest) {
			longest = s.name
		}
	}
	return cmp.Or(err, checkCells(cells, "lower the limit"), p.checkQueries(cells, p.quoted, longest))
}

// readTable stops at the first period that a write has put out of date, which is usually the last.
func (j *seriesJob) readTable(p *plan) {
	for _, days := range j.spans {
		table, current := p.Table(p.tx, days)
		if !p.plain || !current {
			return
		}
		j.known = append(j.known, table.Count(days))
	}
}

func (j *seriesJob) periodCounter(periods []union) counter {
	var active bitmap.Accumulator
	countLines := j.lineCounter()
	return func(r *reader, cells []uint64) {
		for i, users := range periods {
			countLines(r, r.readFiltered(&active, users), i, cells)
		}
	}
}

// rollingCounter counts the spans that end on the last of the days. It keeps
// each user's latest day, so that a long span costs little more than a short one.
func (j *seriesJob) rollingCounter(days []union, spans int) counter {
	var latest bitmap.Numbers // counted from 1
	var buffer, active bitmap.Accumulator
	countLines := j.lineCounter()
	return func(r *reader, cells []uint64) {
		latest.Reset()
		for day, users := range days {
			latest.Set(r.readFiltered(&buffer, users), day+1)
			if i := day - (len(days) - spans); i >= 0 && r.ok() {
				latest.AtLeast(&active, max(day+1-j.opts.Rolling, 0)+1)
				countLines(r, active.Shard(), i, cells)
			}
		}
	}
}

// lineCounter returns a function that adds a period's users to its cell in each line.
func (j *seriesJob) lineCounter() func(r *reader, active *bitmap.Shard, period int, cells []uint64) {
	var buffer bitmap.Accumulator
	return func(r *reader, active *bitmap.Shard, period int, cells []uint64) {
		if j.segments == nil || active.Count() == 0 {
			cells[period] += size(active)
			return
		}
		for line, s := range j.segments {
			cells[line*len(j.spans)+period] += size(intersect(&buffer, r.shard(s.users), active))
		}
	}
}

func (j *seriesJob) finish(p *plan, counts []uint64) {
	j.known = append(j.known, counts...)
	j.report.Rows = make([]SeriesRow, 0, len(j.known))
	if j.segments == nil {
		j.addLine(p, "", p.whereText)
	}
	for _, s := range j.segments {
		j.addLine(p, s.name, " and "+syntax.Quote(s.name)+p.whereText)
	}
}

func (j *seriesJob) addLine(p *plan, segment, filterText string) {
	line, sum := SeriesLine{Segment: segment}, uint64(0)
	for i, days := range j.spans {
		row := SeriesRow{
			Period: p.periods[i].First, Users: j.known[len(j.report.Rows)], Complete: p.complete(days),
			Segment: segment, Query: p.text(days) + filterText,
		}
		if j.report.Rows = append(j.report.Rows, row); row.Complete {
			line.Periods++
			sum += row.Users
		}
	}
	line.Average = ratio(sum, line.Periods)
	j.report.Lines = append(j.report.Lines, line)
}
