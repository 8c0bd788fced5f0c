package bulk

import (
	"context"

	"github.com/rollcall/rollcall/internal/store"
)

const (
	// idsPerTransaction keeps the store from being held for more than a few milliseconds.
	idsPerTransaction = 2048
	// backlogBytes of new ids make a load large enough to start on them early.
	backlogBytes = 4 << 20
)

// An assigner gets the offsets of a table's texts from the dictionary. That is
// work for one core, so it goes on in the background while the load reads more.
type assigner struct {
	store   store.Transactor
	taken   int      // how many bytes of the entries have been started on
	offsets []uint64 // by number; a running job owns them
	done    chan error
	stop    context.CancelFunc
}

// keepUp starts on the new entries, if there are many and no job is running.
func (a *assigner) keepUp(entries []byte) error {
	if len(entries)-a.taken < backlogBytes || a.done != nil && len(a.done) == 0 {
		return nil
	}
	err := a.wait(context.Background())
	if err == nil {
		a.start(entries)
	}
	return err
}

// finish returns once every entry has its offset.
func (a *assigner) finish(ctx context.Context, entries []byte) error {
	if err := a.wait(ctx); err != nil {
		return err
	}
	a.start(entries)
	return a.wait(ctx)
}

// start can share the entries with the table, which only appends to them.
func (a *assigner) start(entries []byte) {
	ctx, stop := context.WithCancel(context.Background())
	fresh, done := entries[a.taken:], make(chan error, 1)
	a.taken, a.done, a.stop = len(entries), done, stop
	go func() { done <- a.assign(ctx, fresh) }()
}

// wait returns once no job is running. The end of ctx stops the job.
func (a *assigner) wait(ctx context.Context) error {
	if a.done == nil {
		return nil
	}
	defer a.stop()
	defer context.AfterFunc(ctx, a.stop)()
	done := a.done
	a.done = nil
	return <-done
}

func (a *assigner) close() {
	if a.done != nil {
		a.stop()
		<-a.done
	}
}

func (a *assigner) assign(ctx context.Context, entries []byte) (err error) {
	var ids []string
	for len(entries) > 0 && err == nil {
		for ids = ids[:0]; len(ids) < idsPerTransaction && len(entries) > 0; {
			text := textAt(entries, entryHeader)
			ids, entries = append(ids, string(text)), entries[entryHeader+len(text):]
		}
		err = a.store.Update(func(tx store.Writer) error {
			a.offsets = store.AssignIDs(tx, withRoom(a.offsets, len(ids)), ids)
			return ctx.Err()
		})
	}
	return err
}
