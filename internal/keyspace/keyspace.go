// Package keyspace owns Redis's types on top of the store: strings and their
// bits, HyperLogLogs and lists, with expiry, scanning, watching and blocking.
// It knows nothing of the protocol, except that its errors are Redis's texts.
//
// A string is stored as a bitmap if it could be a set of users, and as plain
// bytes if it is printable text or a HyperLogLog that no bit command has written.
// Every command works on both.
//
// An operation checks its input before it writes, so one that fails has changed
// nothing. All state here is guarded by the store: it is read and written only
// inside transactions.
package keyspace

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// An Error is a refusal in Redis's words, beginning with its code.
type Error string

func (e Error) Error() string { return string(e) }

// Refusals that several operations share.
const (
	ErrWrongType  Error = "WRONGTYPE Operation against a key holding the wrong kind of value"
	ErrNoSuchKey  Error = "ERR no such key"
	ErrNotInteger Error = "ERR value is not an integer or out of range"
	ErrTooLong    Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
	ErrNoBytes    Error = "ERR the key has users past offset 2^32, so it has no bytes: list them with RC.USERS"
)

// reapInterval is how long an expired key may take up space.
const reapInterval = 100 * time.Millisecond

// Keyspace is the Redis view of all databases of one store.
type Keyspace struct {
	Store    store.Store
	timeline *timeline.Timeline // nil while the log is replayed

	watches map[store.Key][]*Watch
	waiters map[store.Key]*waitQueue
	ready   []store.Key // lists that have got items while someone waits
	cursors cursors

	onArrival atomic.Pointer[func()]

	// Working space of one operation.
	editor  hll.Editor
	union   hll.Union
	buffer  []byte
	offsets [2][]uint64

	stop       context.CancelFunc
	background sync.WaitGroup
}

// New follows the store's keys, and deletes those that expire.
func New(s store.Store, t *timeline.Timeline, logger *slog.Logger) *Keyspace {
	k := &Keyspace{Store: s, timeline: t, watches: make(map[store.Key][]*Watch), waiters: make(map[store.Key]*waitQueue)}
	s.Observe(k)
	var ctx context.Context
	ctx, k.stop = context.WithCancel(context.Background())
	k.background.Go(func() { k.reap(ctx, logger) })
	return k
}

// Close stops the deletion of expired keys.
func (k *Keyspace) Close() {
	k.stop()
	k.background.Wait()
}

func (k *Keyspace) reap(ctx context.Context, logger *slog.Logger) {
	for pause := reapInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		switch more, err := k.Store.Reap(); {
		case err != nil && !errors.Is(err, store.ErrClosed):
			logger.Error("deleting expired keys", "error", err)
			pause = time.Minute
		case more:
			pause = time.Millisecond // Clients get their turn in between.
		default:
			pause = reapInterval
		}
	}
}

// Changed implements [store.Observer].
func (k *Keyspace) Changed(change store.Change) {
	if len(k.watches) > 0 {
		k.spoilWatches(&change)
	}
	if change.Info.Kind == store.List && len(k.waiters) > 0 {
		k.noteReady(change.Key)
	}
}

// Expiring implements [store.Observer].
func (k *Keyspace) Expiring(tx store.Writer, key store.Key) error {
	k.In(tx, key.Space).expireOrigin(key.Name)
	k.In(tx, key.Space).dropPages(key.Name)
	return nil
}

// A Tx is one database inside a transaction. It keeps no name or slice that it
// is given, and what it returns is valid until the next operation.
type Tx struct {
	k  *Keyspace
	w  store.Writer
	db store.Space
}

// In returns a database as the transaction sees it.
func (k *Keyspace) In(w store.Writer, db store.Space) Tx { return Tx{k, w, db} }

// Now returns the time of the transaction, in Unix milliseconds.
func (t Tx) Now() int64 { return t.w.Now().UnixMilli() }

// Info describes a key.
func (t Tx) Info(name string) store.Info { return t.w.Info(t.db.Key(name)) }

// EventsBeingIndexed returns how many events of any database wait for their indexes to catch up.
func (t Tx) EventsBeingIndexed() int { return t.k.timeline.Behind() }
