package local

import "github.com/rollcall/rollcall/internal/store"

// maxUndoSteps is where a transaction turns to bulk. From then on it keeps one
// frozen record for each key that it writes, and logs each of those keys whole
// at the end, so that a script of 100 million writes needs no more memory than its result.
const maxUndoSteps = 32 << 10

// undoStep takes one write back: to an entry, or the clearing of a table.
type undoStep struct {
	entry  *entry
	before record
	table  *spaceTable
	// sameValue means that only the key's description changed.
	sameValue bool

	// Writes in place also say what they changed inside the value.
	flipped []uint64
	on      bool
	splice  splice
}

type splice struct {
	done         bool
	at, inserted int
	removed      []byte
}

// edit records an entry's state before it changes. It returns the step to add
// details to, or nil if none are needed.
func (t *tx) edit(e *entry) *undoStep {
	if t.freezeInBulk(e); t.bulk {
		return nil
	}
	e.markChanged()
	t.undo = append(t.undo, undoStep{entry: e, before: e.record})
	return &t.undo[len(t.undo)-1]
}

// describe is edit for a write that leaves the value alone. Later writes may
// change that in place, so undoing must not go back to the one seen now.
func (t *tx) describe(e *entry) {
	if step := t.edit(e); step != nil {
		step.sameValue = true
	}
}

func (t *tx) freezeInBulk(e *entry) {
	if t.bulk && !e.inBulk {
		e.markChanged()
		e.inBulk = true
		t.undo = append(t.undo, undoStep{entry: e, before: e.freeze()})
	}
}

// logBulk logs the keys that were written in bulk, unless their space was cleared afterwards.
func (t *tx) logBulk() {
	var encoded []byte
	for i := range t.undo {
		if e := t.undo[i].entry; e != nil && e.inBulk {
			if e.inBulk = false; e.table == t.s.keys.spaces[e.table.space] {
				t.logAlways(opRecord, e.key())
				encoded = e.appendTo(encoded[:0])
				t.ops = store.AppendSized(t.ops, encoded)
			}
		}
	}
}

func (t *tx) revert(u *undoStep) {
	if u.table != nil {
		t.swapTable(u.table)
		return
	}
	// The value may have been copied since, so the change is reversed in whatever holds it now.
	e := u.entry
	switch {
	case u.sameValue:
		u.before.bytes, u.before.bytesFrozen, u.before.setBits, u.before.shards = e.bytes, e.bytesFrozen, e.setBits, e.shards
	case u.before.shards != nil && len(u.flipped) > 0:
		u.before.shards = e.shards.thawed()
		for _, offset := range u.flipped {
			_, _ = u.before.shards.setBit(offset, !u.on) // The shard was just written, so it is in memory.
		}
	case u.splice.done:
		e.splice(u.splice.at, u.splice.inserted, u.splice.removed)
		u.before.bytes, u.before.bytesFrozen = e.bytes, false
	}
	e.record, e.inBulk = u.before, false
	e.reweigh()
	e.table.deadlines.note(e)
	t.notify(e, store.Change{Replaced: true})
}
