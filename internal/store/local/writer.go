package local

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// Each write has the same steps: find the entry, note how to undo the write,
// change memory, log the effect, and tell the observers.

// writable returns the entry of a key that is missing or of that kind, or nil after a failure.
func (t *tx) writable(key store.Key, kind store.Kind) *entry {
	e := t.entry(key)
	if e.kind != store.None && e.kind != kind {
		t.fail(fmt.Errorf("key %q: %w", key.Name, store.ErrWrongKind))
	}
	if t.err != nil {
		return nil
	}
	return e
}

// edit records an entry's state before it changes.
func (t *tx) edit(e *entry) *undoStep {
	t.s.keys.markChanged(e)
	t.undo = append(t.undo, undoStep{entry: e, before: e.record})
	return &t.undo[len(t.undo)-1]
}

// log starts an operation and returns whether its arguments should follow.
func (t *tx) log(op opCode, key store.Key) bool {
	if t.mode != logged {
		return false
	}
	t.ops = appendSized(append(t.ops, byte(op), byte(key.Space)), key.Name)
	return true
}

// notify reports a change that is not, or not only, to the contents.
func (t *tx) notify(e *entry, change store.Change) {
	if !e.key.Space.IsObserved() {
		return
	}
	change.Key, change.Info = e.key, e.info()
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

// thawBits makes the entry a bitmap that may be changed in place.
func (t *tx) thawBits(e *entry) {
	if e.kind == store.None {
		e.kind, e.shards = store.Bits, &shardSet{cache: t.s.blobs}
	}
	e.shards = e.shards.thawed()
}

func (t *tx) SetBits(key store.Key, offsets []uint64, on bool) int {
	e := t.writable(key, store.Bits)
	if e == nil || len(offsets) == 0 || (e.kind == store.None && !on) {
		return 0
	}
	before, first := e.record, len(t.flipped)
	t.thawBits(e)
	for i, offset := range offsets {
		if i%bitmap.PrefetchGroup == 0 && len(offsets) > 1 {
			e.shards.prefetch(offsets[i:min(i+bitmap.PrefetchGroup, len(offsets))])
		}
		changed, err := e.shards.setBit(offset, on)
		if err != nil {
			t.fail(err)
			break
		}
		if changed {
			t.flipped = append(t.flipped, offset)
		}
	}
	flipped := t.flipped[first:]
	if len(flipped) == 0 {
		return 0
	}
	step := t.edit(e)
	step.before, step.flipped, step.on = before, flipped, on

	op := opClearBits
	if on {
		op, t.grew = opSetBits, true
		e.length = max(e.length, slices.Max(flipped)/8+1)
	}
	if t.log(op, key) {
		t.ops = appendNumbers(binary.AppendUvarint(t.ops, uint64(len(flipped))), flipped...)
	}
	t.rewritten(e, store.Change{Flipped: flipped, On: on})
	return len(flipped)
}

func (t *tx) PutShards(key store.Key, b store.Bitmap) {
	e := t.writable(key, store.Bits)
	if e == nil {
		return
	}
	from, err := t.adopt(b)
	if err != nil {
		t.fail(err)
		return
	}
	length, err := from.length()
	if err != nil {
		t.fail(err)
		return
	}
	t.putShards(e, from, length)
}

// adopt returns b's shards in a form that a key can own: a blob belongs to one key only.
func (t *tx) adopt(b store.Bitmap) (*shardSet, error) {
	if staged, ok := b.(*shardSet); ok && staged.stage != nil {
		if !slices.Contains(t.stages, staged.stage) {
			t.publish(staged.stage)
		}
		return staged, nil
	}
	copied := &shardSet{cache: t.s.blobs}
	for _, number := range b.Shards() {
		shard, err := b.Shard(number)
		if err != nil {
			return nil, err
		}
		copied.put(number, slot{resident: shard})
	}
	return copied, nil
}

func (t *tx) publish(st *stage) {
	t.stages = append(t.stages, st)
	if t.log(opPublish, store.Key{}) {
		t.ops = appendNumbers(t.ops, uint64(st.blobs.run), uint64(st.blobs.count))
	}
}

func (t *tx) putShards(e *entry, from *shardSet, length uint64) {
	e.freeze() // Undoing goes back to this version.
	t.edit(e)
	t.thawBits(e)
	for at, number := range from.numbers {
		e.shards.put(number, from.slots[at])
	}
	e.length, t.grew = max(e.length, length), true
	if t.log(opPutShards, e.key) {
		t.ops = from.appendTo(appendNumbers(t.ops, length))
	}
	t.rewritten(e, store.Change{Replaced: true})
}

func (t *tx) PutBytes(key store.Key, value []byte) {
	e := t.entry(key)
	if t.err != nil {
		return
	}
	t.edit(e)
	e.record = record{kind: store.Bytes, length: uint64(len(value)), bytes: bytes.Clone(value)}
	if t.grew = true; t.log(opPutBytes, key) {
		t.ops = appendSized(t.ops, value)
	}
	t.rewritten(e, store.Change{Replaced: true})
}

func (t *tx) PatchBytes(key store.Key, at int, data []byte) {
	e := t.writable(key, store.Bytes)
	if e == nil {
		return
	}
	step := t.edit(e)
	if e.bytesFrozen {
		e.bytes, e.bytesFrozen = bytes.Clone(e.bytes), false
	} else if at < len(e.bytes) {
		step.at, step.overwritten = at, bytes.Clone(e.bytes[at:min(at+len(data), len(e.bytes))])
	}
	e.bytes = append(e.bytes, make([]byte, max(0, at+len(data)-len(e.bytes)))...)
	copy(e.bytes[at:], data)
	e.kind, e.length = store.Bytes, uint64(len(e.bytes))
	if t.grew = true; t.log(opPatchBytes, key) {
		t.ops = appendSized(appendNumbers(t.ops, uint64(at)), data)
	}
	t.rewritten(e, store.Change{Replaced: true})
}

func (t *tx) SetFlags(key store.Key, flags store.Flags) {
	if e := t.entry(key); e.kind != store.None && e.flags != flags {
		t.edit(e)
		if e.flags = flags; t.log(opSetFlags, key) {
			t.ops = appendNumbers(t.ops, uint64(flags))
		}
		t.notify(e, store.Change{})
	}
}

func (t *tx) SetDeadline(key store.Key, unixMilli int64) {
	if e := t.entry(key); e.kind != store.None && e.deadline != unixMilli {
		t.edit(e)
		if e.deadline = unixMilli; t.log(opSetDeadline, key) {
			t.ops = appendNumbers(t.ops, uint64(unixMilli))
		}
		t.notify(e, store.Change{})
	}
}

func (t *tx) Delete(key store.Key) bool {
	e := t.entry(key)
	if e.kind == store.None {
		return false
	}
	t.edit(e)
	e.record = record{}
	t.log(opDelete, key)
	t.rewritten(e, store.Change{Replaced: true})
	return true
}
