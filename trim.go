package rollcall

import (
	"context"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// trimAttempts is how often a trim starts before it gives way to a writer of old days.
const trimAttempts = 5

// Trimmed says what [DB.Trim] dropped.
type Trimmed struct {
	// Days is how many days were dropped, from First to Last, and Keys how many keys spelled them.
	Days, Keys  int
	First, Last Day
	// Bytes is about what those keys took.
	Bytes uint64
}

// Trim drops an event's days before one, in every spelling and all at once. It
// remembers their users, so that nobody turns into a new user on a later day.
// It also drops the days of a UV name, of which nothing is remembered.
//
// The disk space comes back over time, or at once with [DB.Compact].
func (db *DB) Trim(ctx context.Context, event string, before Day) (Trimmed, error) {
	if err := EventDay(event, before).validate(); err != nil {
		return Trimmed{}, err
	}
	for range trimAttempts {
		trimmed, done, err := db.tryTrim(ctx, event, before)
		switch {
		case errors.Is(err, ErrUnknownName):
			return Trimmed{}, db.unknownName(ctx, "event", event)
		case err != nil:
			return Trimmed{}, err
		case done:
			return trimmed, nil
		}
	}
	return Trimmed{}, fmt.Errorf("nothing was trimmed, because the days of %q before %v keep being written", event, before)
}

func (db *DB) tryTrim(ctx context.Context, event string, before Day) (trimmed Trimmed, done bool, err error) {
	stage := db.store.NewStage()
	defer stage.Close()
	var trim *timeline.Trim
	plan := func(tx store.Reader) error {
		e := db.timeline.Event(tx, db.space, event)
		if !e.Exists() {
			return ErrUnknownName
		}
		trim = e.PlanTrim(tx, before)
		trimmed = Trimmed{Days: trim.Days, Keys: len(trim.Keys), First: trim.Window.First, Last: trim.Window.Last}
		for _, key := range trim.Keys {
			info := tx.Info(key)
			if trimmed.Bytes += info.Size; info.Kind != store.Bits && !keyspace.IsSketch(info) {
				return fmt.Errorf("nothing was trimmed, because key %q is neither a set of users nor a HyperLogLog", key.Name)
			}
		}
		return nil
	}
	if err := db.scope().Snapshot(ctx, plan, func() error { return trim.Prepare(ctx, stage) }); err != nil {
		return trimmed, false, err
	}
	err = db.updateSet(ctx, EventDay(event, before), func(tx store.Writer) error {
		done = db.timeline.Event(tx, db.space, event).CommitTrim(tx, trim)
		return nil
	})
	return trimmed, done, err
}
