package local

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// compactions is what is known of Pebble's, which it starts again at once when they fail.
type compactions struct {
	requested      sync.Mutex // held by compact
	giveUp         atomic.Pointer[context.CancelCauseFunc]
	reportedMinute atomic.Int64
}

// cancel ends the wait for a requested compaction, if there is one.
func (c *compactions) cancel(why error) {
	if giveUp := c.giveUp.Load(); giveUp != nil {
		(*giveUp)(why)
	}
}

func (d *disk) compactionFailed(err error) {
	c := &d.compactions
	c.cancel(err) // A requested one would never get its turn.
	if minute := time.Now().Unix() / 60; d.fuse.err() == nil && c.reportedMinute.Swap(minute) != minute {
		d.home.Logger.Error("storage", "error", markCorrupt(err))
	}
	time.Sleep(20 * time.Millisecond) // Briefly, since Pebble holds its lock.
}

// awaitCompactions holds a checkpoint back while reads have too many tables to
// look in. Pebble would hold back the log instead, and even if compactions fail.
func (d *disk) awaitCompactions() error {
	const maxSublevels = 12
	return d.use(func(db *pebble.DB) error {
		for deadline := time.Now().Add(checkpointInterval); d.fuse.err() == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if m := db.Metrics(); m.Levels[0].Sublevels < maxSublevels || m.Compact.NumInProgress == 0 {
				break
			}
		}
		return nil
	})
}

func (d *disk) compact(ctx context.Context) error {
	d.compactions.requested.Lock()
	defer d.compactions.requested.Unlock()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	d.compactions.giveUp.Store(&giveUp)

	if err := d.change((*pebble.DB).Flush); err != nil {
		return err
	}
	// Pebble moves a table that overlaps no other as it is, with the names of its
	// deleted keys. Deleting two keys that never exist makes one that overlaps every record.
	err := d.write(pebble.NoSync, func(b *pebble.Batch) {
		_ = b.Delete([]byte{recordPrefix}, nil)
		_ = b.Delete([]byte{recordPrefix + 1}, nil)
	})
	if err != nil {
		return err
	}
	return d.change(func(db *pebble.DB) error {
		if err := errors.Join(db.Flush(), db.Compact(ctx, []byte{0}, []byte{0xff}, true), d.logs.renew(db, d.options)); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		// Replaced files are deleted in the background, and the caller wants the space now.
		// Pebble's own readers let go of them in a moment. A long one of ours is not waited for.
		for deadline := time.Now().Add(time.Second); db.Metrics().Table.ZombieCount > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		db.TestOnlyWaitForCleaning()
		return nil
	})
}
