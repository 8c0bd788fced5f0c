package query

import (
	"context"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// Snapshot calls plan inside a transaction, and then read outside it, while
// the bitmaps that plan took can still be read.
func (sc Scope) Snapshot(ctx context.Context, plan func(store.Reader) error, read func() error) error {
	release := func() {}
	err := sc.Store.View(func(tx store.Reader) (err error) {
		if err = plan(tx); err == nil {
			release = tx.Hold()
		}
		return err
	})
	defer release()
	if err != nil {
		return sc.suggestName(ctx, err)
	}
	return read()
}

// Read plans the query, and passes its set to read outside the transaction.
func (sc Scope) Read(ctx context.Context, q Query, read func(*Set) error) error {
	var set *Set
	plan := func(tx store.Reader) (err error) {
		set, err = sc.Plan(tx, q)
		return err
	}
	return sc.Snapshot(ctx, plan, func() error { return read(set) })
}

// Count returns the number of users that the query describes.
func (sc Scope) Count(ctx context.Context, q Query) (count uint64, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if q.expr.Op == syntax.Any || q.expr.Op == syntax.First {
		if count, ok, err := sc.countFromTable(ctx, q); ok || err != nil {
			return count, err
		}
	}
	err = sc.Read(ctx, q, func(set *Set) error {
		count, err = set.Count(ctx)
		return err
	})
	return count, err
}

// countFromTable answers from the gap table, if that is current or nearly so.
func (sc Scope) countFromTable(ctx context.Context, q Query) (count uint64, ok bool, err error) {
	var (
		w      calendar.Window
		behind *timeline.Event
	)
	read := func(table timeline.Table) {
		if q.expr.Op == syntax.First {
			count = table.CountFirst(w)
		} else {
			count = table.Count(w)
		}
	}
	err = sc.Store.View(func(tx store.Reader) error {
		p := planner{Scope: sc, tx: tx, text: q.text}
		event, window, depends, err := p.resolve(q.expr)
		if err != nil {
			return err
		}
		w = window
		if table, current := event.Table(tx, depends); current {
			read(table)
			ok = true
		} else if sc.mayCatchUp(event) {
			behind = event
		}
		return nil
	})
	if err != nil {
		return 0, false, sc.suggestName(ctx, err)
	}
	if behind != nil {
		ok, err = behind.ReadCaughtUp(ctx, read)
	}
	return count, ok, err
}

// CatchUp brings the subject's gap table up to date, if that is quick. Later
// writes may leave it behind again.
func (sc Scope) CatchUp(ctx context.Context, s Subject) error {
	var behind *timeline.Event
	err := sc.Store.View(func(tx store.Reader) error {
		event := sc.Timeline.Event(tx, sc.Database, s.Name())
		if _, current := event.Table(tx, timeline.Through(calendar.MaxDay)); !current && sc.mayCatchUp(event) {
			behind = event
		}
		return nil
	})
	if err == nil && behind != nil {
		_, err = behind.ReadCaughtUp(ctx, func(timeline.Table) {})
	}
	return err
}

// mayCatchUp decides every call of [timeline.Event.ReadCaughtUp].
func (sc Scope) mayCatchUp(event *timeline.Event) bool {
	return !store.IsNested(sc.Store) && event.NearlyCurrent()
}
