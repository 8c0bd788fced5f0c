package keyspace

import (
	"container/list"
	"strings"

	"github.com/rollcall/rollcall/internal/store"
)

// A Waiter is a client that waits for an item in one of several lists.
type Waiter struct {
	// Serve takes what the client wants from a list that has items. It runs in
	// the transaction of whoever pushed them.
	Serve func(tx Tx, name string)

	places map[store.Key]*list.Element
}

// waitQueue is the waiters of one key, longest waiting first.
type waitQueue struct {
	list.List
	ready bool
}

// Block makes a waiter wait behind any others.
func (t Tx) Block(w *Waiter, names []string) {
	w.places = make(map[store.Key]*list.Element, len(names))
	for _, name := range names {
		key := t.db.Key(strings.Clone(name))
		if t.k.waiters[key] == nil {
			t.k.waiters[key] = new(waitQueue)
		}
		if w.places[key] == nil {
			w.places[key] = t.k.waiters[key].PushBack(w)
		}
	}
}

// Unblock ends a waiter's wait, and reports whether it was still waiting.
func (t Tx) Unblock(w *Waiter) (waiting bool) {
	for key, place := range w.places {
		queue := t.k.waiters[key]
		if queue.Remove(place); queue.Len() == 0 {
			delete(t.k.waiters, key)
		}
	}
	waiting, w.places = w.places != nil, nil
	return waiting
}

func (k *Keyspace) noteReady(key store.Key) {
	if queue := k.waiters[key]; queue != nil && !queue.ready {
		queue.ready, k.ready = true, append(k.ready, key)
	}
}

// ServeWaiters hands the items that the transaction has pushed to those who
// wait for them. It is called after each command, transaction or script.
func (t Tx) ServeWaiters() {
	k := t.k
	// Serving BLMOVE can make more keys ready.
	for i := 0; i < len(k.ready); i++ { //nolint:intrange // The slice grows.
		key := k.ready[i]
		for k.waiters[key] != nil && t.w.Info(key).Kind == store.List {
			w := k.waiters[key].Front().Value.(*Waiter)
			t.Unblock(w)
			w.Serve(k.In(t.w, key.Space), key.Name)
		}
		if queue := k.waiters[key]; queue != nil {
			queue.ready = false
		}
	}
	k.ready = k.ready[:0]
}
