package timeline

import (
	"context"
	"errors"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// scope says how much a job may take on.
type scope uint8

const (
	// flipsOnly follows queued flips, and does nothing if a day must be counted again.
	flipsOnly scope = iota
	everything
)

const (
	// maxFlipsForQuery is the longest queue that is quicker to follow than a window is to read.
	maxFlipsForQuery = 8192
	// maxWaitForQuery is how long a query waits for another's upkeep before it reads the days itself.
	maxWaitForQuery = 10 * time.Millisecond
)

var errUnloaded = errors.New("the event was unloaded")

func (e *Event) needsRecount() bool { return e.pending.anyReplaced() }

func (e *Event) needsUpkeep() bool {
	if !e.index.exists() {
		return e.worthIndexing()
	}
	return len(e.pending) > 0 || !e.index.complete
}

// NearlyCurrent reports whether [Event.ReadCaughtUp] is likely to succeed at once.
func (e *Event) NearlyCurrent() bool {
	return e.index.exists() && !e.needsRecount() && !e.applying.anyReplaced() &&
		e.pending.flips()+e.applying.flips() <= maxFlipsForQuery
}

// ReadCaughtUp is called outside a transaction. If it is quick to, it brings
// the table up to some instant after the call began, and passes it to read.
// Later writes may be missing from it, for every window alike.
func (e *Event) ReadCaughtUp(ctx context.Context, read func(Table)) (done bool, err error) {
	select {
	case e.upkeep <- struct{}{}:
	default:
		select {
		case e.upkeep <- struct{}{}:
		case <-time.After(maxWaitForQuery):
			return false, nil
		}
	}
	done, err = e.runJob(ctx, flipsOnly)
	if <-e.upkeep; !done {
		return false, err
	}
	err = e.timeline.store.View(func(tx store.Reader) error {
		if done = !e.unloaded && e.index.exists(); done {
			read(Table{tx, e})
		}
		return nil
	})
	return done, err
}

// Update returns once an event's indexes include every write made before the call.
func (t *Timeline) Update(ctx context.Context, db store.Space, name string) error {
	return t.withUpkeep(ctx, db, name, func(e *Event) (bool, error) { return e.runJob(ctx, everything) })
}

// withUpkeep calls do with the sole right to change an event's indexes, again if it is not done.
func (t *Timeline) withUpkeep(ctx context.Context, db store.Space, name string, do func(*Event) (done bool, err error)) error {
	if err := t.updating.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.updating.Release(1)
	for {
		var e *Event
		if err := t.store.View(func(tx store.Reader) error { e = t.Event(tx, db, name); return nil }); err != nil {
			return err
		}
		select {
		case e.upkeep <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		done, err := do(e)
		if <-e.upkeep; done || err != nil {
			return err
		}
	}
}

// runJob is called holding e.upkeep. It is done if the indexes have reached the state at the call.
func (e *Event) runJob(ctx context.Context, scope scope) (done bool, err error) {
	s := e.timeline.store
	var j *job
	// Derive does not wait for the log, which the reader of a result will do.
	err = s.Derive(func(tx store.Writer) error {
		if e.unloaded {
			return nil
		}
		if e.expireDays(tx); scope == flipsOnly && e.needsRecount() {
			return nil
		}
		if done = true; e.needsUpkeep() && (scope == everything || len(e.pending) > 0) {
			j = e.plan(tx, scope)
		}
		return nil
	})
	if j == nil {
		return done && err == nil, err
	}
	defer j.close()
	if !j.recount {
		ctx = context.WithoutCancel(ctx) // It is brief, and giving it up would cost a recount.
	}
	if err == nil {
		err = j.compute(ctx)
	}
	if err == nil {
		err = s.Derive(func(tx store.Writer) error {
			if e.unloaded {
				return errUnloaded
			}
			defer e.timeline.schedule(e)
			return j.commit(tx)
		})
	}
	if errors.Is(err, errUnloaded) {
		return false, nil
	}
	if err != nil {
		_ = s.Derive(func(store.Writer) error { j.giveUp(); e.timeline.schedule(e); return nil })
	}
	return err == nil, err
}
