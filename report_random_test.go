package rollcall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// The days of a reportWalk take in a New Year and a leap day.
const (
	reportStart = Day(18250) // 2019-12-20
	reportDays  = 80
)

// reportWalk asks for random reports between random writes.
type reportWalk struct {
	walk
	crowd int // numbered users; few of them keep the events too small to index
}

func TestReportsMatchTheModel(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("ROLLCALL_TEST_SEEDS"))
	for seed := range max(seeds, 3) {
		memory, crowd := []int64{1 << 30, 1 << 30, tinyMemory}[seed%3], []int{1500, 12, 200}[seed%3]
		t.Run(fmt.Sprintf("seed %d, %d users", seed, crowd), func(t *testing.T) {
			t.Parallel()
			w := reportWalk{walk{newFixture(t, memory), rand.New(rand.NewPCG(uint64(seed), 4)), newModel()}, crowd}
			w.now.Store((reportStart + reportDays - 2).Time().UnixNano())
			must(t, w.db.SetConfig(Config{TimeZone: time.UTC, WeekStart: time.Weekday((1 + 6*seed) % 7)}))
			w.populate()
			if got, want := w.indexed("login"), crowd > 12; got != want {
				t.Fatalf("indexed is %v, want %v", got, want)
			}
			for range 24 {
				for _, ask := range []func(){w.askSeries, w.askLifecycle, w.askRetention, w.askStickiness, w.askFunnel, w.askUser} {
					w.write()
					ask()
				}
			}
		})
	}
}

func (w *reportWalk) indexed(event string) (current bool) {
	must(w.t, w.db.UpdateIndexes(w.t.Context(), event))
	must(w.t, w.db.store.View(func(tx store.Reader) error {
		_, current = w.db.timeline.Event(tx, w.db.space, event).Table(tx, timeline.Through(doom))
		return nil
	}))
	return current
}

// someone mixes numbered users, who join as the days pass, with scattered and text ids.
func (w *reportWalk) someone(day Day) string {
	n := w.r.IntN(1 + w.crowd*int(max(day-reportStart, 0)+reportDays)/(2*reportDays))
	switch n % 10 {
	case 0:
		return fmt.Sprint("user-", n)
	case 1:
		return strconv.Itoa(n%70<<26 + n)
	}
	return strconv.Itoa(n)
}

func (w *reportWalk) some(day Day, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = w.someone(day)
	}
	return ids
}

func (w *reportWalk) populate() {
	loader := w.db.NewLoader()
	add := func(set Set, ids []string) {
		must(w.t, loader.Add(set, ids...))
		w.model.add(set, ids)
	}
	for day := reportStart; day < reportStart+reportDays; day++ {
		for _, event := range []string{"login", "buy", "add to cart"} {
			if w.r.IntN(8) > 0 {
				add(EventDay(event, day), w.some(day, 1+w.crowd/[]int{1, 5, 30, 30}[w.r.IntN(4)]))
			}
		}
	}
	for i, name := range []string{"vip", "country:cn", "country:de", "country:new zealand"} {
		add(Segment(name), w.some(reportStart+reportDays, w.crowd/(i+1)))
	}
	_, err := loader.Commit(w.t.Context())
	must(w.t, err)
}

func (w *reportWalk) day() Day { return reportStart - 3 + Day(w.r.IntN(reportDays+6)) }

func (w *reportWalk) event() string {
	return []string{"login", "login", "buy", "add to cart"}[w.r.IntN(4)]
}

func (w *reportWalk) per() Per { return []Per{PerDay, PerDay, PerWeek, PerMonth}[w.r.IntN(4)] }

// write leaves the indexes current, a few bits behind, or a whole day behind.
func (w *reportWalk) write() {
	ctx, event, day := w.t.Context(), w.event(), w.day()
	switch ids := w.some(day, 3); w.r.IntN(12) {
	case 0, 1, 2:
		w.requireChanged(w.model.add(EventDay(event, day), ids))(w.db.Track(ctx, event, day, ids...))
	case 3:
		w.requireChanged(w.model.events[event][day].remove(ids))(w.db.Untrack(ctx, event, day, ids...))
	case 4:
		_, err := w.db.DropDay(ctx, event, day)
		must(w.t, err)
		delete(w.model.events[event], day)
	case 5:
		w.expireOldestDay()
	case 6:
		_, err := w.db.AddToSegment(ctx, "login_"+day.Time().Format("20060102"), ids...)
		must(w.t, err)
		w.model.add(EventDay("login", day), ids)
	default:
		must(w.t, w.db.UpdateIndexes(ctx, "login", "buy"))
	}
}

// question is a random subject and filter.
type question struct {
	reportModel
	event, subject, where string
	window                DayRange
}

func (w *reportWalk) question() question {
	a, b := w.day(), w.day()
	q := question{event: w.event(), window: DayRange{First: min(a, b), Last: max(a, b)}}
	q.reportModel = reportModel{w.model, w.db.Today(), w.db.Config().WeekStart, func(string) bool { return true }}
	if q.subject = fmt.Sprintf("%q[%v]", q.event, q.window); w.r.IntN(6) == 0 {
		q.subject, q.window = strconv.Quote(q.event), q.history(q.event)
	}
	vip := w.model.segments["vip"]
	switch w.r.IntN(6) {
	case 0:
		q.where, q.passes = "vip", func(id string) bool { return vip[id] }
	case 1:
		q.where, q.passes = "not vip", func(id string) bool { return !vip[id] }
	case 2:
		bought := w.model.active("buy", a, a+3, 1)
		q.where, q.passes = fmt.Sprintf("vip or buy[%v..%v]", a, a+3), func(id string) bool { return vip[id] || bought[id] }
	}
	return q
}

// requireSame compares through JSON, which also shows what pointers hold.
func requireSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	gotJSON, gotErr := json.Marshal(got)
	wantJSON, wantErr := json.Marshal(want)
	if must(t, cmp.Or(gotErr, wantErr)); string(gotJSON) != string(wantJSON) {
		t.Fatalf("%s:\n got %.3000s\nwant %.3000s", what, gotJSON, wantJSON)
	}
}

// takeQuery checks that a cell's query counts its users, and clears it.
func (f *fixture) takeQuery(query *string, users uint64) {
	f.t.Helper()
	if got := f.count(*query); got != users {
		f.t.Fatalf("%s counts %d, but its cell has %d", *query, got, users)
	}
	*query = ""
}

func (w *reportWalk) askSeries() {
	q, segments := w.question(), []string{""}
	opts := SeriesOptions{Per: w.per(), Where: q.where}
	if opts.Per == PerDay {
		opts.Rolling = []int{0, 1, 2, 7, 30}[w.r.IntN(5)]
	}
	if w.r.IntN(4) == 0 {
		opts.By, opts.Limit = "country", 2
		segments = []string{"country:cn", "country:de", "country:new zealand"}
		slices.SortStableFunc(segments, func(a, b string) int { return len(q.segments[b]) - len(q.segments[a]) })
		segments = segments[:2]
	}
	got, err := w.db.Series(w.t.Context(), q.subject, opts)
	must(w.t, err)
	for i := range got.Rows {
		w.takeQuery(&got.Rows[i].Query, got.Rows[i].Users)
	}
	what := fmt.Sprintf("series %s %+v", q.subject, opts)
	requireSame(w.t, what, got.Rows, q.series(q.event, q.window, opts, segments))
	requireSame(w.t, what, got.Coverage, q.coverage(q.event, opts.Per, q.window))
}

func (w *reportWalk) askLifecycle() {
	q := w.question()
	opts := LifecycleOptions{Per: w.per(), Where: q.where}
	got, err := w.db.Lifecycle(w.t.Context(), q.subject, opts)
	must(w.t, err)
	for i := range got.Rows {
		row := &got.Rows[i]
		w.takeQuery(&row.Queries.New, row.New)
		w.takeQuery(&row.Queries.Returning, row.Returning)
		w.takeQuery(&row.Queries.Resurrected, row.Resurrected)
		w.takeQuery(&row.Queries.Dormant, row.Dormant)
	}
	requireSame(w.t, fmt.Sprintf("lifecycle %s %+v", q.subject, opts), got.Rows, q.lifecycle(q.event, q.window, opts.Per))
}

func (w *reportWalk) askRetention() {
	q := w.question()
	opts := RetentionOptions{
		Per: w.per(), Cohort: []Cohort{CohortFirst, CohortAny}[w.r.IntN(2)], Return: w.event(),
		Unbounded: w.r.IntN(3) == 0, Periods: []int{1, 5, 30, 90}[w.r.IntN(4)], Where: q.where,
	}
	got, err := w.db.Retention(w.t.Context(), q.subject, opts)
	must(w.t, err)
	for i := range got.Rows {
		row := &got.Rows[i]
		if w.r.IntN(len(got.Rows)) < 50 {
			w.takeQuery(&row.Query, row.Users)
			w.takeQuery(&row.CohortQuery, row.Size)
		}
		row.Query, row.CohortQuery = "", ""
	}
	requireSame(w.t, fmt.Sprintf("retention %s %+v", q.subject, opts), got.Rows, q.retention(q.event, q.window, opts))
}

func (w *reportWalk) askStickiness() {
	q := w.question()
	got, err := w.db.Stickiness(w.t.Context(), q.subject, StickinessOptions{Where: q.where})
	must(w.t, err)
	for i := range got.Rows {
		if row := &got.Rows[i]; w.r.IntN(len(got.Rows)) < 5 {
			w.takeQuery(&row.Query, row.Users)
		}
		got.Rows[i].Query = ""
	}
	requireSame(w.t, fmt.Sprintf("stickiness %s where %q", q.subject, q.where), got.Rows, q.stickiness(q.event, q.window))
}

func (w *reportWalk) askFunnel() {
	q, within := w.question(), []int{0, 1, 3, 7, 40}[w.r.IntN(5)]
	steps := []string{w.event(), w.event(), w.event()}[w.r.IntN(3):]
	got, err := w.db.Funnel(w.t.Context(), q.subject, FunnelOptions{Steps: steps, Within: &within, Where: q.where})
	must(w.t, err)
	what := fmt.Sprintf("funnel %s %q within %d where %q", q.subject, steps, within, q.where)
	requireSame(w.t, what, funnelUsers(got), q.funnel(q.event, q.window, steps, within))
}

func funnelUsers(f Funnel) (users []uint64) {
	for _, row := range f.Rows {
		users = append(users, row.Users)
	}
	return users
}

func (w *reportWalk) askUser() {
	q := w.question()
	for _, id := range append(w.some(w.day(), 4), "nobody", "999999") {
		got, err := w.db.User(w.t.Context(), id, q.subject)
		must(w.t, err)
		requireSame(w.t, id+" in "+q.subject, got.Rows, []UserRow{q.user(id, q.event, q.window)})
		got, err = w.db.User(w.t.Context(), id, "")
		must(w.t, err)
		requireSame(w.t, id+" in all events", got.Rows, q.userInAllEvents(id))
	}
}
