package rollcall

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/report"
	"github.com/rollcall/rollcall/internal/store"
)

// newFaultyFixture has some keys that look like days or segments, but hold no users.
func newFaultyFixture(t *testing.T) *fixture {
	f := newFixture(t, 1<<30)
	f.trackDays("login", "2019-01-01 1", "2019-01-03 1")
	f.trackDays("pv", "2019-01-02 1")
	f.trackDays("emptied", "2019-01-02 1")
	_, err := f.db.Untrack(t.Context(), "emptied", f.date("2019-01-02"), "1")
	must(t, err)
	for _, name := range []string{"vip", "country:cn", "plan:free"} {
		_, err := f.db.AddToSegment(t.Context(), name, "1")
		must(t, err)
	}
	must(t, f.db.store.Update(func(tx store.Writer) error {
		for key, value := range map[string]string{"pv:2019-01-01": "17", "uv:2019-01-01": string(hll.New()), "plan:count": "3"} {
			tx.PutBytes(f.db.space.Key(key), store.Bytes, []byte(value))
		}
		return nil
	}))
	return f
}

func requireRefusal[E *QueryError | *ReportError](t *testing.T, err error, want string) {
	t.Helper()
	var kind E
	if !errors.As(err, &kind) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %T %v, want a %T with %q", err, err, kind, want)
	}
}

func TestEveryReportRefusesABadSubject(t *testing.T) {
	f := newFaultyFixture(t)
	for subject, want := range map[string]string{
		"logn[2019]":             `there is no event named "logn"; the nearest name is login`,
		"login[2019-02..2019-1]": "the window is reversed",
		"login[today..2018]":     "the window is reversed",
		"login[2019] and vip":    "only an event and its window",
		"vip":                    "vip is a segment, which has no days: name an event",
		"pv[2019-01]":            `key "pv:2019-01-01" is not a set of users`,
		"uv":                     `key "uv:2019-01-01" is a HyperLogLog`,
	} {
		for name, report := range f.eachReport(subject) {
			t.Run(name+" "+subject, func(t *testing.T) { requireRefusal[*QueryError](t, report(t.Context()), want) })
		}
	}
}

func TestReportsRefuseBadNames(t *testing.T) {
	f := newFaultyFixture(t)
	ctx, db := t.Context(), f.db
	const counter = `key "pv:2019-01-01" is not a set of users`
	for _, test := range []struct {
		err  error
		want string
	}{
		{failure(db.Series(ctx, "login", SeriesOptions{Where: "vpi"})), "the nearest name is vip"},
		{failure(db.Series(ctx, "login", SeriesOptions{Where: "not vpi"})), "column 5"},
		{failure(db.Series(ctx, "login", SeriesOptions{Where: "vip) or (vip"})), "column 4"},
		{failure(db.Series(ctx, "login", SeriesOptions{By: "contry"})), `begins with "contry:"; the nearest name is country:cn`},
		{failure(db.Series(ctx, "login", SeriesOptions{By: "login"})), `no segment's name begins with "login:"`},
		{failure(db.Series(ctx, "login", SeriesOptions{By: "plan"})), `key "plan:count" is not a set of users`},
		{failure(db.Retention(ctx, "login", RetentionOptions{Return: "logon"})), "the nearest name is login"},
		{failure(db.Retention(ctx, "login", RetentionOptions{Return: "uv"})), "HyperLogLog"},
		{failure(db.Funnel(ctx, "login", FunnelOptions{Steps: []string{"login", "logon"}})), "the nearest name is login"},
		{failure(db.Funnel(ctx, "login", FunnelOptions{Steps: []string{"pv"}})), counter},

		// These reach the counter only outside the window that was written.
		{failure(db.Series(ctx, "pv[2019-01-02]", SeriesOptions{Rolling: 2})), counter},
		{failure(db.Series(ctx, "pv[2019-01-02]", SeriesOptions{Per: PerMonth})), counter},
		{failure(db.Lifecycle(ctx, "pv[2019-02]", LifecycleOptions{})), counter},
		{failure(db.Retention(ctx, "pv[2019-01-02]", RetentionOptions{})), counter},
	} {
		requireRefusal[*QueryError](t, test.err, test.want)
	}
	must(t, failure(db.Retention(ctx, "pv[2019-01-02]", RetentionOptions{Cohort: CohortAny})))
	if err := failure(db.Series(ctx, "logn", SeriesOptions{})); !errors.Is(err, ErrUnknownName) {
		t.Errorf("got %v, want ErrUnknownName", err)
	}
}

func TestReportsRefuseBadOptions(t *testing.T) {
	f := newFaultyFixture(t)
	ctx, db, steps := t.Context(), f.db, slices.Repeat([]string{"login"}, MaxSteps)
	for _, test := range []struct {
		err  error
		want string
	}{
		{failure(db.Series(ctx, "login", SeriesOptions{Per: "year"})), `per is "year", but must be day, week or month`},
		{failure(db.Series(ctx, "login", SeriesOptions{Rolling: -1})), "rolling is -1, but must be from 1 to 10000"},
		{failure(db.Series(ctx, "login", SeriesOptions{Rolling: 7, Per: PerWeek})), "cannot be per week"},
		{failure(db.Series(ctx, "login", SeriesOptions{Limit: 3})), "needs by"},
		{failure(db.Series(ctx, "login", SeriesOptions{By: "country", Limit: 251})), "limit is 251"},
		{failure(db.Series(ctx, "login[1970..]", SeriesOptions{})), "has 17900 days, and the limit is 10000"},
		{failure(db.Series(ctx, "login[2020..]", SeriesOptions{})), "no days: those of login are 2019-01-01..2019-01-03"},
		{failure(db.Series(ctx, "emptied", SeriesOptions{})), "emptied has no users"},
		{failure(db.Lifecycle(ctx, "login[1900]", LifecycleOptions{})), "no period before 1900-01-01"},
		{failure(db.Retention(ctx, "login", RetentionOptions{Cohort: "all"})), `cohort is "all"`},
		{failure(db.Retention(ctx, "login", RetentionOptions{Periods: -3})), "periods is -3"},
		{failure(db.Retention(ctx, "login[2009..2018]", RetentionOptions{Periods: 365})), "cells, and the limit is 200000"},
		{failure(db.Stickiness(ctx, "login[1900..2199]", StickinessOptions{})), "the limit is 10000"},
		{failure(db.Funnel(ctx, "login", FunnelOptions{})), "steps is 1, but must be from 2 to 16"},
		{failure(db.Funnel(ctx, "login", FunnelOptions{Steps: steps})), "steps is 17"},
		{failure(db.Funnel(ctx, "login", FunnelOptions{Steps: steps[:1], Within: new(-1)})), "within is -1"},
		{failure(db.Funnel(ctx, "login[2000..]", FunnelOptions{Steps: steps[1:], Within: new(9000)})), "take fewer steps"},
		{failure(db.User(ctx, "", "login")), "a user id is empty"},
	} {
		requireRefusal[*ReportError](t, test.err, test.want)
	}
}

func TestReportsRefuseToRepeatAHugeFilter(t *testing.T) {
	f := newFaultyFixture(t)
	ctx, where := t.Context(), "vip"+strings.Repeat(" ", 500_000)+"or vip"
	for _, err := range []error{
		failure(f.db.Series(ctx, "login[2019]", SeriesOptions{Where: where})),
		failure(f.db.Series(ctx, "login[2019]", SeriesOptions{Where: where, By: "country"})),
		failure(f.db.Retention(ctx, "login[2019]", RetentionOptions{Where: where})),
		failure(f.db.Lifecycle(ctx, "login[2019]", LifecycleOptions{Where: where})),
		failure(f.db.Stickiness(ctx, "login[2019]", StickinessOptions{Where: where})),
	} {
		requireRefusal[*ReportError](t, err, "save the filter as a segment")
	}
}

func TestReportsOfAnEventWithoutUsers(t *testing.T) {
	f := newFaultyFixture(t)
	for name, report := range f.eachReport("emptied[2019-01]") {
		if err := report(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	got, err := f.db.User(t.Context(), "1", "emptied")
	must(t, err)
	requireSame(t, "user", got.Rows, []UserRow{{Event: "emptied", Days: []Day{}}})
}

func TestReportsAmongManyKeys(t *testing.T) {
	f := newFaultyFixture(t)
	must(t, f.db.store.Update(func(tx store.Writer) error {
		for i := range report.MaxUserEvents {
			tx.SetBits(f.db.space.Key(fmt.Sprintf("sign:%d:2019-01-01", i)), []uint64{1}, true)
			tx.SetBits(f.db.space.Key(fmt.Sprintf("city:%d", i)), []uint64{1, uint64(i % 500)}, true)
		}
		return nil
	}))
	requireRefusal[*ReportError](t, failure(f.db.User(t.Context(), "1", "")), "more than 1000 events: name one")
	requireRefusal[*ReportError](t, failure(f.db.Series(t.Context(), "login[2009..2018]", SeriesOptions{By: "city", Limit: 99})), "lower the limit")

	got, err := f.db.Series(t.Context(), "login", SeriesOptions{By: "city:"})
	must(t, err)
	requireSame(t, "lines", fmt.Sprint(len(got.Lines), got.Omitted, got.Lines[:2]), "10 990 [{city:0 0.6666666666666666 3} {city:10 0.6666666666666666 3}]")
}
