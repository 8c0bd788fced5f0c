package local

import (
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// undoStep takes one write back.
type undoStep struct {
	entry  *entry
	before record

	// Writes in place also say what they changed inside the value.
	flipped     []uint64
	on          bool
	overwritten []byte
	at          int
}

// View implements [store.Store].
func (s *Store) View(read func(store.Reader) error) error {
	seq, err := s.transact(logged, false, func(t *tx) error { return read(t) })
	return s.settle(seq, err)
}

// Update implements [store.Store].
func (s *Store) Update(write func(store.Writer) error) error {
	seq, err := s.transact(logged, true, func(t *tx) error { return write(t) })
	return s.settle(seq, err)
}

// Derive implements [store.Store].
func (s *Store) Derive(write func(store.Writer) error) error {
	_, err := s.transact(derived, false, func(t *tx) error { return write(t) })
	return err
}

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
	if throttle {
		if err := s.waitForRoom(); err != nil {
			return 0, err
		}
	}
	if s.closed {
		return 0, store.ErrClosed
	}
	t := &s.tx
	t.mode = mode
	defer t.end() // Rolls back, also on a panic, unless commit has run.

	if err = body(t); t.err != nil {
		err = t.err
	}
	if err == nil && t.grew && mode == logged && s.diskIsLow.Load() {
		err = store.ErrDiskFull
	}
	if err == nil {
		t.commit()
	}
	return s.seq, err
}

func (t *tx) commit() {
	s := t.s
	if len(t.ops) > 0 {
		s.log.append(t.ops)
		s.seq++
		s.logBytes += int64(len(t.ops))
	}
	for _, st := range t.stages {
		s.garbage.publish(st.blobs.run, st.blobs.count)
	}
	for i := range t.undo {
		s.keys.reweigh(t.undo[i].entry)
	}
	if len(t.undo) > 0 && s.needsCheckpoint() {
		s.requestCheckpoint()
	}
	t.undo = recycle(t.undo)
}

func (t *tx) end() {
	for _, step := range slices.Backward(t.undo) {
		step.revert()
		t.s.keys.reweigh(step.entry)
		t.notify(step.entry, store.Change{Replaced: true})
	}
	t.s.keys.trim()
	*t = tx{s: t.s, ops: reuse(t.ops), undo: recycle(t.undo), flipped: reuse(t.flipped)}
}

func (u *undoStep) revert() {
	e := u.entry
	if len(u.flipped) > 0 && u.before.shards != nil {
		u.before.shards = e.shards.thawed()
		for _, offset := range u.flipped {
			_, _ = u.before.shards.setBit(offset, !u.on) // The shard was just written, so it is in memory.
		}
	}
	if u.overwritten != nil {
		copy(u.before.bytes[u.at:], u.overwritten)
	}
	e.record = u.before
}

// reuse empties a buffer, and lets go of one that a rare large transaction grew.
func reuse[T byte | uint64 | undoStep](buffer []T) []T {
	const maxKept = 64 << 10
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
