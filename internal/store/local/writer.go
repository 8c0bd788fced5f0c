package local

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// Each write has the same steps: find the entry, note how to undo the write,
// change memory, log the effect, and tell the observers.

// writable returns the entry of a key that is missing or of one of the kinds, or nil after a failure.
func (t *tx) writable(key store.Key, kinds ...store.Kind) *entry {
	e := t.entry(key)
	if e.kind != store.None && !slices.Contains(kinds, e.kind) {
		t.fail(fmt.Errorf("key %q: %w", key.Name, store.ErrWrongKind))
	}
	if t.err != nil {
		return nil
	}
	return e
}

// log starts an operation on a key and returns whether its arguments should follow.
func (t *tx) log(op opCode, key store.Key) bool {
	return !t.bulk && t.logAlways(op, key)
}

// logAlways is log for what a bulk transaction's records would not show.
func (t *tx) logAlways(op opCode, key store.Key) bool {
	if t.mode != logged {
		return false
	}
	t.ops, t.wrote = store.AppendSized(append(t.ops, byte(op), byte(key.Space)), key.Name), true
	return true
}

// notify reports a change that is not, or not only, to the contents.
func (t *tx) notify(e *entry, change store.Change) {
	if e.recount(); e.table.space.IsObserved() {
		change.Key, change.Info = e.key(), e.info()
		t.tell(change)
	}
}

func (t *tx) tell(change store.Change) {
	for _, observer := range t.s.observers {
		observer.Changed(change)
	}
}

// rewritten reports a change to the contents.
func (t *tx) rewritten(e *entry, change store.Change) {
	if e.kind != store.None {
		e.version = t.s.seq + 1
	}
	t.notify(e, change)
}

// replace gives a key another record.
func (t *tx) replace(e *entry, r record) {
	t.edit(e)
	e.record = r
	e.table.deadlines.note(e)
	t.rewritten(e, store.Change{Replaced: true})
}

func (t *tx) PutBytes(key store.Key, kind store.Kind, value []byte) {
	if e := t.entry(key); t.err == nil {
		if t.grew = true; t.log(opPutBytes, key) {
			t.ops = store.AppendSized(append(t.ops, byte(kind)), value)
		}
		t.replace(e, recordOf(kind, bytes.Clone(value)))
	}
}

func (t *tx) SpliceBytes(key store.Key, at, remove int, insert []byte) {
	e := t.writable(key, store.Bytes, store.List)
	if e == nil {
		return
	}
	if at+remove > len(e.bytes) {
		t.fail(fmt.Errorf("%w: key %q is shorter than a write expects", store.ErrCorrupt, key.Name))
		return
	}
	if step := t.edit(e); step != nil && e.kind != store.None {
		first := len(t.removed)
		t.removed = append(t.removed, e.bytes[at:at+remove]...)
		step.splice = splice{done: true, at: at, inserted: len(insert), removed: t.removed[first:]}
	}
	if t.log(opSpliceBytes, key) {
		t.ops = store.AppendSized(store.AppendNumbers(t.ops, uint64(at), uint64(remove)), insert)
	}
	if e.kind == store.None {
		e.kind = store.Bytes
	}
	e.splice(at, remove, insert)
	t.grew = t.grew || len(insert) > remove
	t.rewritten(e, store.Change{Replaced: true})
}

func (r *record) splice(at, remove int, insert []byte) {
	if r.bytesFrozen {
		r.bytes, r.bytesFrozen = bytes.Clone(r.bytes), false
	}
	if remove == len(insert) {
		copy(r.bytes[at:], insert) // Replace would move the rest onto itself.
	} else {
		r.bytes = slices.Replace(r.bytes, at, at+remove, insert...)
	}
	r.length = uint64(len(r.bytes))
}

func (t *tx) SetFlags(key store.Key, flags store.Flags) {
	if e := t.entry(key); e.kind != store.None && e.flags != flags {
		t.describe(e)
		if e.flags = flags; t.log(opSetFlags, key) {
			t.ops = store.AppendNumbers(t.ops, uint64(flags))
		}
		t.notify(e, store.Change{})
	}
}

func (t *tx) SetDeadline(key store.Key, unixMilli int64) {
	if e := t.entry(key); e.kind != store.None && e.deadline != unixMilli {
		t.describe(e)
		if e.deadline = unixMilli; t.log(opSetDeadline, key) {
			t.ops = store.AppendNumbers(t.ops, uint64(unixMilli))
		}
		e.table.deadlines.note(e)
		t.notify(e, store.Change{})
	}
}

func (t *tx) Delete(key store.Key) bool {
	e := t.entry(key)
	if e.kind == store.None {
		return false
	}
	t.log(opDelete, key)
	t.replace(e, record{})
	return true
}

func (t *tx) Rename(from store.Key, to string) {
	source, target := t.entry(from), t.entry(from.Space.Key(to))
	if t.err != nil || source.kind == store.None || source == target {
		return
	}
	if t.log(opRename, from) {
		t.ops = store.AppendSized(t.ops, to)
	}
	moved := source.freeze() // Undoing gives it back to the source.
	t.replace(source, record{})
	t.replace(target, moved)
}

func (t *tx) Clear(space store.Space) {
	if t.err != nil || t.s.keys.spaces[space].count.Keys == 0 {
		return
	}
	empty := newSpaceTable(space, store.KeyCount{}, nil)
	empty.cleared = true
	t.undo = append(t.undo, undoStep{table: t.swapTable(empty)})
	t.logAlways(opClear, space.Key(""))
}

func (t *tx) swapTable(table *spaceTable) (old *spaceTable) {
	old, t.last = t.s.keys.swap(table), nil
	if table.space.IsObserved() {
		t.tell(store.Change{Key: table.space.Key(""), Cleared: true})
	}
	return old
}

func (t *tx) Redoable(command []byte, cost int64, effect func() error) error {
	if t.bulk || t.mode != logged {
		return effect()
	}
	t.log(opRedo, store.Key{})
	t.ops = store.AppendSized(t.ops, command)
	t.redoCost += cost
	t.mode = derived
	// The command is in the log now, so only undoing the transaction can take it back.
	t.fail(effect())
	t.mode = logged
	return t.err
}
