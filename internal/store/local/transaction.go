package local

import (
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// View implements [store.Store].
func (s *Store) View(read func(store.Reader) error) error {
	return s.settle(s.transact(logged, false, func(t *tx) error { return read(t) }))
}

// Update implements [store.Store].
func (s *Store) Update(write func(store.Writer) error) error {
	return s.settle(s.transact(logged, true, func(t *tx) error { return write(t) }))
}

// Derive implements [store.Store].
func (s *Store) Derive(write func(store.Writer) error) error {
	_, err := s.transact(derived, false, func(t *tx) error { return write(t) })
	return err
}

// Apply implements [store.Store].
func (s *Store) Apply(mayGrow bool, body func(store.Writer) error) (store.Ticket, error) {
	seq, err := s.transact(logged, mayGrow, func(t *tx) error { return body(t) })
	return store.Ticket(seq), err
}

// Latest implements [store.Store].
func (s *Store) Latest() store.Ticket {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return store.Ticket(s.log.last)
}

// Durable implements [store.Store].
func (s *Store) Durable(ticket store.Ticket) bool { return s.log.isDurable(uint64(ticket)) }

// Wait implements [store.Store].
func (s *Store) Wait(ticket store.Ticket) error { return s.log.wait(uint64(ticket)) }

// settle waits for the log even after an error, which may also tell of an earlier write.
func (s *Store) settle(seq uint64, err error) error {
	if logErr := s.log.wait(seq); logErr != nil {
		return logErr
	}
	return err
}

// transact runs body, and returns the sequence number of the last transaction that it could see or made.
func (s *Store) transact(mode txMode, throttle bool, body func(*tx) error) (seq uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.waitForTurn(throttle); err != nil {
		return 0, err
	}
	err = s.run(mode, body)
	return s.seq, err
}

// run is called with mu held.
func (s *Store) run(mode txMode, body func(*tx) error) (err error) {
	t := &s.tx
	t.mode, t.mayBulk = mode, mode == logged
	defer t.end() // Rolls back, also on a panic, unless commit has run.

	switch err = body(t); {
	case t.err != nil:
		return t.err
	case err != nil:
		return err
	case s.refusal != nil && (t.wrote || t.bulk):
		return s.refusal
	case t.grew && mode == logged && s.diskIsLow.Load():
		return store.ErrDiskFull
	}
	t.commit()
	return nil
}

func (t *tx) commit() {
	s := t.s
	if t.bulk {
		t.logBulk()
	}
	if len(t.ops) > 0 {
		s.log.append(t.ops)
		s.seq++
		s.backlog.add(backlog{int64(len(t.ops)), t.redoCost}, +1)
	}
	for _, st := range t.stages {
		s.garbage.publish(st.blobs.run, st.blobs.count)
	}
	var weighed *entry
	for i := range t.undo {
		e, old := t.undo[i].entry, t.undo[i].before.shards
		if e != nil && e != weighed {
			weighed = e
			e.reweigh()
		}
		if old != nil && old != e.shards {
			old.recycle()
		}
	}
	if len(t.undo) > 0 && s.needsCheckpoint() {
		s.requestCheckpoint()
	}
	t.undo = recycle(t.undo)
}

func (t *tx) end() {
	for i := range slices.Backward(t.undo) {
		t.revert(&t.undo[i])
	}
	t.s.keys.trim()
	*t = tx{s: t.s, ops: reuse(t.ops), undo: recycle(t.undo), flipped: reuse(t.flipped), removed: reuse(t.removed)}
}

// reuse empties a buffer, and lets go of one that a rare large transaction grew.
func reuse[T byte | uint64 | undoStep](buffer []T) []T {
	const maxKept = 256 << 10
	if cap(buffer) > maxKept {
		return nil
	}
	return buffer[:0]
}

// recycle is reuse for steps, whose pointers must not keep old values alive.
func recycle(steps []undoStep) []undoStep {
	clear(steps)
	return reuse(steps)
}
