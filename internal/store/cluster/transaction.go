package cluster

import (
	"errors"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

var errNeedsLock = errors.New("a transaction that was begun for reading cannot write to a cluster")

// View implements [store.Store].
func (s *Store) View(read func(store.Reader) error) error {
	return s.transact(false, func(t *tx) error { return read(t) })
}

// Update implements [store.Store].
func (s *Store) Update(write func(store.Writer) error) error {
	if err := s.waitForRoom(); err != nil {
		return err
	}
	return s.transact(true, func(t *tx) error { return write(t) })
}

// Apply implements [store.Store]. It does the waiting itself: one transaction
// can fail here and a later one succeed, so no ticket could cover both.
func (s *Store) Apply(mayGrow bool, body func(store.Writer) error) (store.Ticket, error) {
	if mayGrow {
		return 0, s.Update(body)
	}
	return 0, s.transact(false, func(t *tx) error { return body(t) })
}

// Latest implements [store.Store].
func (s *Store) Latest() store.Ticket { return 0 }

// Durable implements [store.Store].
func (s *Store) Durable(store.Ticket) bool { return true }

// Wait implements [store.Store].
func (s *Store) Wait(store.Ticket) error { return nil }

// Derive implements [store.Store]. It makes no round trip, unless it publishes
// a stage: that is work which the other processes should be spared.
func (s *Store) Derive(write func(store.Writer) error) error {
	staged := false
	body := func(t *tx) error {
		err := write(t)
		staged = len(t.private.stages) > 0
		return err
	}
	ran, err := s.run(false, body)
	if !ran {
		err = s.transact(true, body)
	}
	if err == nil && staged {
		err = s.share()
	}
	return err
}

// transact runs body in the next round, and waits for the round's end.
func (s *Store) transact(write bool, body func(*tx) error) error {
	g, err := s.rounds.join(write)
	if err != nil {
		return err
	}
	ran, err := func() (bool, error) {
		defer g.running.Done()
		return s.run(g.locked, body)
	}()
	if !ran {
		return s.transact(true, body)
	}
	if <-g.done; g.err != nil {
		return g.err
	}
	return err
}

// run runs body on the view, unless it lacks the lock and a key is due: naming that key would delete it.
func (s *Store) run(locked bool, body func(*tx) error) (ran bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &tx{s: s, locked: locked, now: s.Clock()}
	if !locked && s.view.anyDue(t.now.UnixMilli()) {
		return false, nil
	}
	defer t.end() // Rolls back, also on a panic, unless commit has run.
	if err = body(t); t.err != nil {
		err = t.err
	}
	if err == nil {
		t.commit()
	}
	return true, err
}

// nextVersion follows the clock, so that a version which a failover undid is not used again.
func (v *view) nextVersion() uint64 { return max(v.version+1, uint64(time.Now().UnixMicro())) }

func (t *tx) commit() {
	s := t.s
	s.private.yieldTo(t.logged.ops)
	for _, o := range t.private.ops {
		s.private.add(o)
	}
	s.private.stages = append(s.private.stages, t.private.stages...)
	for _, b := range []batch{t.logged, t.shared} {
		s.pending.ops, s.pending.stages = append(s.pending.ops, b.ops...), append(s.pending.stages, b.stages...)
		for _, st := range b.stages {
			written, _ := st.written()
			s.pending.ops = append(s.pending.ops, adoption(written))
		}
	}
	t.before, t.told = nil, nil
}

func (t *tx) end() {
	if t.before != nil {
		t.s.view = *t.before
	}
	t.s.ids.fetched, t.s.view.expected = nil, nil
	for _, change := range slices.Backward(t.told) {
		t.s.tell(change)
	}
}
