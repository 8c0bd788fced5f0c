package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall"
)

const (
	// maxReportWindows keeps a row short: at full scale Redis needs seconds for each.
	maxReportWindows = 5
	stickinessDays   = 28
)

func reportRows() []row {
	return []row{
		{name: "series", work: "a year of DAU, WAU and MAU", target: timesBetter(1000), measure: measureSeries},
		{name: "lifecycle", work: "a year of daily lifecycle", target: timesBetter(1000), measure: measureLifecycle},
		{name: "retention-days", work: "new users, 30 by 30 days", target: timesBetter(100), measure: dailyRetention(rollcall.CohortFirst, "")},
		{name: "retention-months", work: "new users, 12 by 12 months", target: timesBetter(10), measure: measureMonthlyRetention},
		{name: "retention-where", work: "new users of a segment, 30 by 30 days", target: timesBetter(10), measure: dailyRetention(rollcall.CohortFirst, segment)},
		{name: "retention-any", work: "all users of a segment, 30 by 30 days", target: timesBetter(10), measure: dailyRetention(rollcall.CohortAny, segment)},
		{name: "stickiness", work: "active days in four weeks", target: timesBetter(5), measure: measureStickiness},
		{name: "funnel", work: "three steps, entered in a month", target: timesBetter(5), measure: measureFunnel},
		{name: "user", work: "one user's year", target: timesBetter(2), measure: measureUser},
		{name: "list", work: "a tenth of the users to a file", target: asGoodAs(rate(20_000_000, time.Second)), measure: measureList},
	}
}

func subject(w window) string { return question{}.text(w) }

func (f *fixture) lastYear() window {
	return window{max(f.population.Days-year, 0), f.population.Days - 1}
}

// reportWindows leaves so many days after each window, if there are enough.
func (f *fixture) reportWindows(length, after int) []window {
	days := max(f.population.Days-after, min(f.population.Days, length))
	return randomWindows(f.rng, days, length, min(f.samples, maxReportWindows))
}

type reportRow interface {
	rollcall.SeriesRow | rollcall.RetentionRow | rollcall.StickinessRow | rollcall.FunnelRow | *redis.IntCmd
}

// cells lists the numbers of a report's rows.
func cells[Row reportRow](rows []Row, numbers func(Row) uint64) []uint64 {
	list := make([]uint64, len(rows))
	for i, r := range rows {
		list[i] = numbers(r)
	}
	return list
}

// measureSeries adds up three reports, each against its own best recipe.
func measureSeries(ctx context.Context, f *fixture) (outcome, error) {
	w := f.lastYear()
	total := outcome{rollcall: duration(0), baseline: duration(0), detail: fmt.Sprintf("%d days", w.days())}
	for _, rolling := range []int{1, week, month} {
		part, err := f.compareReports(ctx, reportCase{
			name: fmt.Sprintf("%s, rolling %d", subject(w), rolling),
			ask: func(ctx context.Context, db *rollcall.DB) ([]uint64, error) {
				got, err := db.Series(ctx, subject(w), rollcall.SeriesOptions{Rolling: rolling})
				return cells(got.Rows, func(r rollcall.SeriesRow) uint64 { return r.Users }), err
			},
			recipes: rollingRecipes(w, rolling),
		})
		if err != nil {
			return outcome{}, err
		}
		total.rollcall.value += part.rollcall.value
		total.baseline.value += part.baseline.value
		total.detail += fmt.Sprintf("; %d: %s", rolling, part.detail)
	}
	return total, nil
}

func measureLifecycle(ctx context.Context, f *fixture) (outcome, error) {
	w := f.lastYear()
	return f.compareReports(ctx, reportCase{
		name: subject(w),
		ask: func(ctx context.Context, db *rollcall.DB) (numbers []uint64, _ error) {
			got, err := db.Lifecycle(ctx, subject(w), rollcall.LifecycleOptions{})
			for _, r := range got.Rows {
				numbers = append(numbers, r.New, r.Returning, r.Resurrected, r.Dormant)
			}
			return numbers, err
		},
		recipes: []func(*script){func(s *script) { s.lifecycle(w) }},
	})
}

// retentionCase follows a cohort from each of the first periods.
func (f *fixture) retentionCase(periods []window, cohorts int, opts rollcall.RetentionOptions) reportCase {
	widest := f.population.UsersOn(periods[len(periods)-1].Last)
	if opts.Where != "" {
		widest = f.population.Users
	}
	text := subject(window{periods[0].First, periods[cohorts-1].Last})
	return reportCase{
		name: text,
		ask: func(ctx context.Context, db *rollcall.DB) ([]uint64, error) {
			got, err := db.Retention(ctx, text, opts)
			return cells(got.Rows, func(r rollcall.RetentionRow) uint64 { return r.Users }), err
		},
		recipes: []func(*script){
			func(s *script) { s.retention(periods, cohorts, opts, 0) },
			func(s *script) { s.retention(periods, cohorts, opts, widest) },
		},
	}
}

func dailyRetention(cohort rollcall.Cohort, where string) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		var cases []reportCase
		for _, w := range f.reportWindows(month, month) {
			var days []window
			for day := w.First; day <= w.Last+month && day < f.population.Days; day++ {
				days = append(days, window{day, day})
			}
			cases = append(cases, f.retentionCase(days, w.days(), rollcall.RetentionOptions{Cohort: cohort, Periods: month, Where: where}))
		}
		return f.compareReports(ctx, cases...)
	}
}

func measureMonthlyRetention(ctx context.Context, f *fixture) (outcome, error) {
	const monthsInYear = 12
	var months []window
	for day := range f.population.Days {
		if date(day).Time().Day() == 1 {
			months = append(months, window{First: day})
		}
		months[len(months)-1].Last = day
	}
	months = months[max(len(months)-monthsInYear, 0):]
	return f.compareReports(ctx, f.retentionCase(months, len(months), rollcall.RetentionOptions{Per: rollcall.PerMonth, Periods: monthsInYear}))
}

func measureStickiness(ctx context.Context, f *fixture) (outcome, error) {
	var cases []reportCase
	for _, w := range f.reportWindows(stickinessDays, 0) {
		cases = append(cases, reportCase{
			name: subject(w),
			ask: func(ctx context.Context, db *rollcall.DB) ([]uint64, error) {
				got, err := db.Stickiness(ctx, subject(w), rollcall.StickinessOptions{})
				return cells(got.Rows, func(r rollcall.StickinessRow) uint64 { return r.Users }), err
			},
			recipes: []func(*script){func(s *script) { s.stickiness(w) }},
		})
	}
	return f.compareReports(ctx, cases...)
}

// measureFunnel loads two more events for its later steps, and removes them afterwards.
func measureFunnel(ctx context.Context, f *fixture) (_ outcome, err error) {
	const middle, last = "cart", "buy"
	w := f.reportWindows(month, rollcall.DefaultWithin)[0]
	followed := window{w.First, w.Last + rollcall.DefaultWithin}
	for i, name := range []string{middle, last} {
		defer func() { err = errors.Join(err, f.dropEvent(ctx, name, followed)) }()
		if err := f.loadEvent(ctx, name, followed, f.population.Seed+1+uint64(i)); err != nil {
			return outcome{}, err
		}
	}
	funnel := reportCase{
		name: subject(w),
		ask: func(ctx context.Context, db *rollcall.DB) ([]uint64, error) {
			got, err := db.Funnel(ctx, subject(w), rollcall.FunnelOptions{Steps: []string{middle, last}})
			return cells(got.Rows, func(r rollcall.FunnelRow) uint64 { return r.Users }), err
		},
		recipes: []func(*script){func(s *script) { s.funnel(w, middle, last, rollcall.DefaultWithin) }},
	}
	return f.compareReports(ctx, slices.Repeat([]reportCase{funnel}, min(f.samples, maxReportWindows))...)
}

// loadEvent gives both sides some days of an event, whose users are like the population's.
func (f *fixture) loadEvent(ctx context.Context, name string, w window, seed uint64) error {
	ours, err := f.rollcall()
	if err != nil {
		return err
	}
	p := f.population
	p.Seed = seed
	loader := ours.db.NewLoader()
	defer loader.Discard()
	var words []uint64
	for day := w.First; day <= w.Last; day++ {
		words = p.Day(day, words)
		err := errors.Join(
			loader.AddBits(rollcall.EventDay(name, date(day)), words),
			f.redis.client.Set(ctx, eventKey(name, day), appendRedisBitmap(nil, words), 0).Err())
		if err != nil {
			return err
		}
	}
	if _, err := loader.Commit(ctx); err != nil {
		return err
	}
	return ours.db.UpdateIndexes(ctx, name)
}

func (f *fixture) dropEvent(ctx context.Context, name string, w window) error {
	ours, err := f.rollcall()
	for day := w.First; day <= w.Last && err == nil; day++ {
		_, err = ours.db.DropDay(ctx, name, date(day))
	}
	if err != nil {
		return err
	}
	return errors.Join(ours.db.UpdateIndexes(ctx, name), f.redis.client.Del(ctx, eventKeys(name, w)...).Err())
}

// measureUser asks about each user once, so that their bits are in memory but not in the processor's cache.
func measureUser(ctx context.Context, f *fixture) (outcome, error) {
	const neighbor = 1 << 15 // is stored with a user, but in other cache lines
	w := f.lastYear()
	ask := func(user uint64) reportQuestion {
		id, text := strconv.FormatUint(user, 10), subject(w)
		return func(ctx context.Context, db *rollcall.DB) ([]uint64, error) {
			got, err := db.User(ctx, id, text)
			if err != nil {
				return nil, err
			}
			bits := make([]uint64, w.days())
			for _, day := range got.Rows[0].Days {
				bits[day-date(w.First)] = 1
			}
			return bits, nil
		}
	}
	cases := make([]reportCase, 8*f.samples)
	for i := range cases {
		user := f.rng.Uint64N(f.population.UsersOn(w.First))
		cases[i] = reportCase{
			name: fmt.Sprint("user ", user), ask: ask(user), warmUp: ask(user ^ neighbor),
			recipes: []func(*script){func(s *script) { s.userDays(w, user) }},
		}
	}
	return f.compareReports(ctx, cases...)
}
