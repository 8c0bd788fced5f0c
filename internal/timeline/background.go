package timeline

import (
	"context"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

const (
	// gatherFlips lets writes collect, so that a job's fixed cost is shared.
	gatherFlips = 2 * time.Millisecond
	// recountPoll is how often an event that needs counting again is looked at.
	recountPoll = 100 * time.Millisecond
	// busyFlips in one poll is a rate that would outrun the queue again at once.
	busyFlips = maxQueuedFlips / 4
	// maxRecountDelay is how long a busy event goes without its table.
	maxRecountDelay = 30 * time.Second
	// recountRest is how many times its own length the pause after a recount lasts.
	recountRest = 2
)

// pace decides when an event is counted again, which is wasted while a bulk
// load is still going on. Queries are right either way.
type pace struct {
	writes    int       // flips since the last look; a replaced day weighs busyFlips
	lookedAt  time.Time // zero if no recount is waiting
	since     time.Time
	notBefore time.Time
}

func (p *pace) wrote(write store.Change) {
	if p.writes += len(write.Flipped); write.Replaced {
		p.writes += busyFlips
	}
}

func (p *pace) due(now time.Time) bool {
	switch {
	case p.lookedAt.IsZero():
		p.since = now
	case now.Sub(p.lookedAt) < recountPoll:
		return false
	case now.After(p.notBefore) && (p.writes < busyFlips || now.Sub(p.since) > maxRecountDelay):
		p.lookedAt = time.Time{}
		return true
	}
	p.lookedAt, p.writes = now, 0
	return false
}

// schedule hands an event to the background if it needs upkeep.
func (t *Timeline) schedule(e *Event) {
	if _, waiting := t.behind[e]; waiting || e.unloaded || !e.needsUpkeep() {
		return
	}
	t.behind[e] = struct{}{}
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// keepUp runs upkeep until ctx ends.
func (t *Timeline) keepUp(ctx context.Context) {
	var poll <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll:
		case <-t.wake:
			time.Sleep(gatherFlips)
		}
		now := time.Now()
		due := func(e *Event) bool {
			if e.needsRecount() {
				return e.pace.due(now)
			}
			return now.After(e.pace.notBefore) || len(e.pending) > 0
		}
		if poll = nil; t.runDue(ctx, due, everything) {
			poll = time.After(recountPoll)
		}
	}
}

// runDue runs a job for each waiting event that is due, and reports whether any is left waiting.
func (t *Timeline) runDue(ctx context.Context, isDue func(*Event) bool, scope scope) (waiting bool) {
	due := make(map[*Event]bool) // true for a recount
	_ = t.store.Derive(func(store.Writer) error {
		for e := range t.behind {
			if !e.needsUpkeep() {
				delete(t.behind, e)
			} else if isDue(e) {
				delete(t.behind, e)
				due[e] = e.needsRecount()
			}
		}
		waiting = len(t.behind) > 0
		return nil
	})
	for e, recount := range due {
		e.upkeep <- struct{}{}
		start := time.Now()
		_, err := e.runJob(ctx, scope)
		<-e.upkeep
		rest := recountRest * time.Since(start)
		if err != nil && ctx.Err() == nil {
			t.logger.Error("indexing failed; queries read the days instead", "event", e.name, "error", err)
			rest = maxRecountDelay
		}
		if recount || err != nil {
			_ = t.store.Derive(func(store.Writer) error { e.pace.notBefore = time.Now().Add(rest); return nil })
		}
	}
	return waiting
}

// Behind returns how many events are being indexed, or waiting to be. It is called inside a transaction.
func (t *Timeline) Behind() (events int) {
	for db := range t.events {
		for _, e := range t.events[db] {
			if e.needsUpkeep() || len(e.upkeep) > 0 {
				events++
			}
		}
	}
	return events
}
