package timeline

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// Indexed lists the events of a database that have indexes.
func (t *Timeline) Indexed(ctx context.Context, db store.Space) (names []string, err error) {
	err = store.Walk(ctx, t.store, db.Derived(), "", func(_ store.Reader, key string, _ store.Info) bool {
		if at := len(key) - suffixLength; key[at] == indexTag {
			names = append(names, key[:at])
		}
		return true
	})
	return names, err
}

// Check brings an event's indexes up to date, computes them again from the days
// alone, and reports where they differ. Days written meanwhile are left out.
func (t *Timeline) Check(ctx context.Context, db store.Space, name string, report func(fault string)) error {
	return t.withUpkeep(ctx, db, name, func(e *Event) (bool, error) {
		if done, err := e.runJob(ctx, everything); !done {
			return false, err
		}
		return true, e.check(ctx, func(fault string) { report(fmt.Sprintf("event %q in database %d: %s", name, db, fault)) })
	})
}

func (e *Event) check(ctx context.Context, report func(string)) error {
	s := e.timeline.store
	// The twin has the same days and no index, so its job computes everything.
	twin := &Event{timeline: e.timeline, db: e.db, name: e.name}
	j := &job{event: twin, changes: changes{{day: beforeHistory, replaced: true}}, stage: discardingStage{}}
	var rollups []*comparison
	err := s.View(func(tx store.Reader) error {
		j.release = tx.Hold()
		twin.days = e.days
		if len(e.pending) > 0 {
			twin.days = e.days[:e.position(e.pending[0].day)]
		}
		if !e.index.exists() || len(twin.days) == 0 {
			return nil
		}
		j.snapshot(tx, everything)
		for _, n := range j.building {
			for kind := AnyDay; kind < rollupKinds && e.index.rollups[n.run]; kind++ {
				c := &comparison{run: n.run, stored: tx.Bitmap(e.rollupKey(n.run, kind))}
				n.builders[kind], rollups = c, append(rollups, c)
			}
		}
		return nil
	})
	if j.release != nil {
		defer j.close()
	}
	if err == nil {
		err = j.compute(ctx)
	}
	if err != nil {
		return err
	}
	for _, c := range rollups {
		if c.matched.Load() != c.stored.Count() || c.differs.Load() {
			report(fmt.Sprintf("a rollup of %v does not match its days", c.run.window()))
		}
	}
	return s.View(func(tx store.Reader) error {
		j.eachRow(tx, func(d calendar.Day, cells row) {
			if e.rowDiffers(tx, d, cells) {
				report(fmt.Sprintf("the counts of windows that end on %v are wrong", d))
			}
		})
		return nil
	})
}

// comparison is a builder that checks a stored rollup instead of writing one.
type comparison struct {
	discardingStage
	run     run
	stored  store.Bitmap
	matched atomic.Uint64
	differs atomic.Bool
}

func (c *comparison) Put(number uint32, want *bitmap.Shard) error {
	got, err := c.stored.Shard(number)
	if c.matched.Add(uint64(want.Count())); !got.Equal(want) {
		c.differs.Store(true)
	}
	return err
}

// discardingStage is a stage, and its builders, that keep nothing.
type discardingStage struct{}

func (d discardingStage) NewBuilder() store.Builder     { return d }
func (discardingStage) Put(uint32, *bitmap.Shard) error { return nil }
func (discardingStage) Finish() store.Bitmap            { return nil }
func (discardingStage) Flush() error                    { return nil }
func (discardingStage) Close()                          {}
