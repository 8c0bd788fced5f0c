package timeline

import (
	"context"
	"slices"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// A Trim drops an event's oldest days and remembers their users. It is planned
// in one transaction, prepared outside any, and committed in another.
type Trim struct {
	// Window is the first and last day that it drops, of which there are Days, in Keys.
	Window calendar.Window
	Days   int
	Keys   []store.Key

	through    calendar.Day
	read       []dayKey // all that the plan depends on
	remembered store.Bitmap
	dropped    []store.Bitmap
	grown      store.Bitmap // the shards of remembered that change
}

// PlanTrim starts to drop the days before one. Hold the transaction until [Trim.Prepare] returns.
func (e *Event) PlanTrim(tx store.Reader, before calendar.Day) *Trim {
	w := calendar.Window{First: calendar.MinDay, Last: before - 1}
	t := &Trim{Keys: e.Keys(w), through: w.Last, read: e.keysThrough(w.Last), remembered: tx.Bitmap(e.historyKey())}
	if days := e.within(w); len(days) > 0 {
		t.Window, t.Days = calendar.Window{First: days[0].Day, Last: days[len(days)-1].Day}, len(days)
	}
	for _, part := range e.Cover(tx, w, AnyDay) {
		t.dropped = append(t.dropped, part.Bitmaps...)
	}
	return t
}

func (e *Event) keysThrough(last calendar.Day) (keys []dayKey) {
	for _, d := range e.within(Through(last)) {
		keys = append(keys, d.keys...)
	}
	return keys
}

// Prepare writes the users to remember to a stage, a shard at a time.
func (t *Trim) Prepare(ctx context.Context, stage store.Stage) (err error) {
	if t.grown, err = store.Grow(ctx, stage.NewBuilder(), t.remembered, t.dropped); err != nil {
		return err
	}
	return stage.Flush()
}

// CommitTrim drops the days, unless one of them has changed since the plan.
// Adding the difference would not do: a user who was erased meanwhile would come back.
func (e *Event) CommitTrim(tx store.Writer, t *Trim) (done bool) {
	unchanged := func(a, b dayKey) bool { return a.key == b.key && a.Version == b.Version }
	if !slices.EqualFunc(t.read, e.keysThrough(t.through), unchanged) {
		return false
	}
	if t.grown.Count() > 0 {
		tx.PutShards(e.historyKey(), t.grown)
	}
	for _, key := range t.Keys {
		e.keepTracked(tx, key)
		tx.Delete(key)
	}
	return true
}

// keepTracked lets the remembered users stay known as users after a day that Rollcall filled has gone.
func (e *Event) keepTracked(tx store.Writer, going store.Key) {
	if tx.Info(going).Flags&store.Tracked != 0 {
		tx.SetFlags(e.historyKey(), tx.Info(e.historyKey()).Flags|store.Tracked)
	}
}
