package rollcall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

func (f *fixture) date(text string) Day {
	f.t.Helper()
	day, err := ParseDay(text)
	must(f.t, err)
	return day
}

// trackDays takes entries such as "2019-01-01 ada bob".
func (f *fixture) trackDays(event string, entries ...string) {
	f.t.Helper()
	for _, entry := range entries {
		fields := strings.Fields(entry)
		_, err := f.db.Track(f.t.Context(), event, f.date(fields[0]), fields[1:]...)
		must(f.t, err)
	}
}

func (f *fixture) seriesText(subject string, opts SeriesOptions) string {
	f.t.Helper()
	got, err := f.db.Series(f.t.Context(), subject, opts)
	must(f.t, err)
	var rows []string
	for _, row := range got.Rows {
		rows = append(rows, fmt.Sprint(row.Period, row.Users, row.Complete))
	}
	return strings.Join(rows, ", ")
}

// eachReport returns a call of every report.
func (f *fixture) eachReport(subject string) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"series":     func(ctx context.Context) error { return failure(f.db.Series(ctx, subject, SeriesOptions{})) },
		"rolling":    func(ctx context.Context) error { return failure(f.db.Series(ctx, subject, SeriesOptions{Rolling: 3})) },
		"lifecycle":  func(ctx context.Context) error { return failure(f.db.Lifecycle(ctx, subject, LifecycleOptions{})) },
		"retention":  func(ctx context.Context) error { return failure(f.db.Retention(ctx, subject, RetentionOptions{})) },
		"stickiness": func(ctx context.Context) error { return failure(f.db.Stickiness(ctx, subject, StickinessOptions{})) },
		"user":       func(ctx context.Context) error { return failure(f.db.User(ctx, "1", subject)) },
		"funnel": func(ctx context.Context) error {
			return failure(f.db.Funnel(ctx, subject, FunnelOptions{Steps: []string{"login"}}))
		},
	}
}

func failure[T Series | Lifecycle | Retention | Stickiness | Funnel | User](_ T, err error) error {
	return err
}

func TestReportPeriodsFollowTheCalendar(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.now.Store(f.date("2022-01-01").Time().UnixNano())
	f.trackDays("login", "2020-01-01 1", "2020-02-29 2", "2020-03-01 3", "2020-12-27 4", "2020-12-28 5", "2021-01-03 6 7", "2021-01-09 8")

	requireSame(t, "a leap day", f.seriesText("login[2020-02-29..2020-03-01]", SeriesOptions{Per: PerMonth}), "2020-02-01 1 true, 2020-03-01 1 true")
	requireSame(t, "rolling over it", f.seriesText("login[2020-03-01]", SeriesOptions{Rolling: 2}), "2020-03-01 2 true")
	requireSame(t, "ISO weeks", f.seriesText("login[2020-W53..2021-W01]", SeriesOptions{Per: PerWeek}), "2020-12-28 3 true, 2021-01-04 1 false")
	must(t, f.db.SetConfig(Config{TimeZone: time.UTC, WeekStart: time.Sunday}))
	requireSame(t, "weeks from Sunday", f.seriesText("login[2020-W53]", SeriesOptions{Per: PerWeek}), "2020-12-27 2 true, 2021-01-03 3 true")
}

func TestReportsKnowTodayAcrossDaylightSaving(t *testing.T) {
	f := newFixture(t, 1<<30)
	zone, err := time.LoadLocation("America/New_York")
	must(t, err)
	must(t, f.db.SetConfig(Config{TimeZone: zone, WeekStart: time.Monday}))
	f.trackDays("login", "2019-03-09 1", "2019-03-10 1", "2019-11-02 1", "2019-11-03 1")

	// March 10 has 23 hours, and November 3 has 25.
	for _, test := range []struct {
		now, series string
		streak      int
	}{
		{"2019-03-11T03:59:00Z", "2019-03-09 1 true, 2019-03-10 1 false", 2},
		{"2019-03-11T04:00:00Z", "2019-03-10 1 true, 2019-03-11 0 false", 2},
		{"2019-03-12T04:00:00Z", "2019-03-11 0 true, 2019-03-12 0 false", 0},
		{"2019-11-04T04:59:00Z", "2019-11-02 1 true, 2019-11-03 1 false", 2},
		{"2019-11-04T05:00:00Z", "2019-11-03 1 true, 2019-11-04 0 false", 2},
	} {
		now, err := time.Parse(time.RFC3339, test.now)
		must(t, err)
		f.now.Store(now.UnixNano())
		requireSame(t, test.now, f.seriesText("login[last 2d]", SeriesOptions{}), test.series)
		user, err := f.db.User(t.Context(), "1", "login")
		must(t, err)
		requireSame(t, "streak at "+test.now, user.Rows[0].CurrentStreak, test.streak)
	}
}

func TestAveragesLeaveOutIncompletePeriods(t *testing.T) {
	f := newFixture(t, 1<<30) // Today is March 10.
	f.trackDays("login", "2019-03-07 1 2 3 4", "2019-03-08 1 5", "2019-03-09 1 2 5", "2019-03-10 1 2 3 4 5 6 7")
	ctx, subject := t.Context(), "login[2019-03-06..2019-03-10]"

	series, err := f.db.Series(ctx, subject, SeriesOptions{})
	must(t, err)
	requireSame(t, "series", series.Lines, []SeriesLine{{Average: 3, Periods: 3}})
	lifecycle, err := f.db.Lifecycle(ctx, subject, LifecycleOptions{})
	must(t, err)
	requireSame(t, "lifecycle", lifecycle.Average,
		LifecycleAverage{Stages: Stages[float64]{New: 5.0 / 3, Returning: 1, Resurrected: 1.0 / 3, Dormant: 1}, Periods: 3})
	retention, err := f.db.Retention(ctx, subject, RetentionOptions{Periods: 3})
	must(t, err)
	requireSame(t, "retention", retention.Averages[1:], []RetentionAverage{
		{Offset: 1, Cohorts: 2, Size: 5, Users: 2, Rate: 0.4}, {Offset: 2, Cohorts: 1, Size: 4, Users: 2, Rate: 0.5}, {Offset: 3},
	})
	stickiness, err := f.db.Stickiness(ctx, "login[2019-03-07..2019-03-09]", StickinessOptions{})
	must(t, err)
	requireSame(t, "stickiness", fmt.Sprint(stickiness.Complete, stickiness.Users, stickiness.AverageDays), "true 5 1.8")
	for within, want := range []bool{true, true, false} {
		funnel, err := f.db.Funnel(ctx, "login[2019-03-08]", FunnelOptions{Steps: []string{"login"}, Within: &within})
		must(t, err)
		requireSame(t, fmt.Sprint("funnel within ", within), funnel.Complete, want)
	}
}

func TestReportJSON(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackDays("login", "2019-03-07 1", "2019-03-09 1")
	got, err := f.db.Lifecycle(t.Context(), "login[2019-03-08]", LifecycleOptions{})
	must(t, err)
	data, err := json.Marshal(got)
	must(t, err)
	requireSame(t, "lifecycle", json.RawMessage(data), json.RawMessage(`{
		"event": "login", "window": {"first": "2019-03-08", "last": "2019-03-08"},
		"history": {"first": "2019-03-07", "last": "2019-03-09"},
		"missing": [{"first": "2019-03-08", "last": "2019-03-08"}], "per": "day",
		"rows": [{"period": "2019-03-08", "new": 0, "returning": 0, "resurrected": 0, "dormant": 1, "complete": true, "queries": {
			"new": "first(login[2019-03-08])", "returning": "login[2019-03-08] and login[2019-03-07]",
			"resurrected": "login[2019-03-08] and not login[2019-03-07] and not first(login[2019-03-08])",
			"dormant": "login[2019-03-07] and not login[2019-03-08]"}}],
		"average": {"new": 0, "returning": 0, "resurrected": 0, "dormant": 1, "periods": 1}}`))
}

func TestReportsOverTenYears(t *testing.T) {
	f := newFixture(t, 1<<30)
	m := reportModel{newModel(), f.db.Today(), time.Monday, func(string) bool { return true }}
	w := DayRange{First: f.date("2009-01-01"), Last: f.date("2018-12-31")}
	for day := w.First; day <= w.Last; day += 11 {
		ids := []string{"0", strconv.Itoa(int(day % 13)), strconv.Itoa(int(day / 40))}
		f.trackDays("login", day.String()+" "+strings.Join(ids, " "))
		m.add(EventDay("login", day), ids)
	}
	ctx, subject := t.Context(), "login[2009..2018]"

	opts := RetentionOptions{Per: PerDay, Cohort: CohortFirst, Return: "login", Unbounded: true, Periods: 30}
	retention, err := f.db.Retention(ctx, subject, opts)
	must(t, err)
	for i, want := range m.retention("login", w, opts) {
		if got := retention.Rows[i]; got.Size != want.Size || got.Users != want.Users {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	series, err := f.db.Series(ctx, subject, SeriesOptions{Rolling: 365})
	must(t, err)
	for i := 0; i < len(series.Rows); i += 97 {
		f.takeQuery(&series.Rows[i].Query, series.Rows[i].Users)
	}
}

func TestAReportSeesOneState(t *testing.T) {
	f := newFixture(t, 1<<30)
	first, crowd := f.date("2019-01-01"), make([]uint64, 1000)
	for i := range crowd {
		crowd[i] = uint64(i)
	}
	for day := range Day(5) {
		_, err := f.db.TrackIDs(t.Context(), "login", first+day, crowd...)
		must(t, err)
	}
	must(t, f.db.UpdateIndexes(t.Context(), "login"))

	// One user is always on exactly one day, and moves with every write.
	move := func(turn int) error {
		return f.db.store.Update(func(tx store.Writer) error {
			for day := range Day(5) {
				tx.SetBits(f.db.space.Key("login:"+(first+day).String()), []uint64{5 << 20}, int(day) == turn*3%5)
			}
			return nil
		})
	}
	must(t, move(0))
	var writer sync.WaitGroup
	var done atomic.Bool
	defer writer.Wait()
	defer done.Store(true)
	writer.Go(func() {
		for turn := 1; !done.Load(); turn++ {
			if err := move(turn); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for i := range 100 {
		got, err := f.db.Lifecycle(t.Context(), "login", LifecycleOptions{Where: []string{"", "login[..]"}[i%2]})
		must(t, err)
		var fresh, again uint64
		for _, row := range got.Rows {
			fresh, again = fresh+row.New, again+row.Returning+row.Resurrected
		}
		if fresh != 1001 || again != 4000 {
			t.Fatalf("%d users are new and %d came again, want 1001 and 4000", fresh, again)
		}
	}
}

// fuse is a context that ends after it has been asked so many times.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (c *fuse) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestReportsStopWheneverCancelled(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackDays("login", "2019-01-01 1 5000000", "2019-01-02 1 ada", "2019-01-03 ada 5000000")
	for name, report := range f.eachReport("login") {
		for asked := int64(0); ; asked++ {
			ctx := &fuse{Context: t.Context()}
			ctx.left.Store(asked)
			err := report(ctx)
			if ended := ctx.left.Load() < 0; ended != errors.Is(err, context.Canceled) || asked < 3 && !ended {
				t.Fatalf("%s, cancelled at check %d, gave %v", name, asked, err)
			} else if !ended {
				break
			}
		}
	}
}
