package keyspace

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/store"
)

// A Watch notices any change to a client's watched keys. The zero value watches none.
type Watch struct {
	existed map[store.Key]bool // the keys, and whether each did
	spoiled bool
	bytes   int
}

// WatchOverhead is about what a key that is watched, or waited for, takes beside its name.
const WatchOverhead = 256

// Bytes returns about how much memory the watch takes. Its client may call it outside a transaction.
func (w *Watch) Bytes() int { return w.bytes }

// Spoil makes the watch report a change. It is called inside a transaction.
func (w *Watch) Spoil() { w.spoiled = true }

// Watch adds a key to a watch.
func (t Tx) Watch(w *Watch, name string) {
	key := t.db.Key(strings.Clone(name))
	if _, watched := w.existed[key]; watched {
		return
	}
	if w.existed == nil {
		w.existed = make(map[store.Key]bool)
	}
	w.existed[key], w.bytes = t.Exists(name), w.bytes+len(name)+WatchOverhead
	t.k.watches[key] = append(t.k.watches[key], w)
}

// Unwatch empties a watch, and reports whether any of its keys had changed or expired.
func (t Tx) Unwatch(w *Watch) (spoiled bool) {
	for key := range w.existed {
		t.w.Info(key) // Deletes it if it has expired.
		t.k.watches[key] = slices.DeleteFunc(t.k.watches[key], func(other *Watch) bool { return other == w })
		if len(t.k.watches[key]) == 0 {
			delete(t.k.watches, key)
		}
	}
	spoiled, *w = w.spoiled, Watch{}
	return spoiled
}

// touch spoils the watches of a key that Redis counts as written even if it stays the same.
func (t Tx) touch(name string) { t.k.spoilWatches(&store.Change{Key: t.db.Key(name)}) }

// unwatched makes a write that changes only how a value is kept.
func (t Tx) unwatched(write func()) {
	watches := t.k.watches
	defer func() { t.k.watches = watches }()
	t.k.watches = nil
	write()
}

func (k *Keyspace) spoilWatches(change *store.Change) {
	if !change.Cleared {
		for _, w := range k.watches[change.Key] {
			w.spoiled = true
		}
		return
	}
	for key, watches := range k.watches {
		for _, w := range watches {
			// Emptying a space leaves a missing key as it was, but replacing one may not.
			w.spoiled = w.spoiled || (key.Space == change.Key.Space && (w.existed[key] || change.Replaced))
		}
	}
}
