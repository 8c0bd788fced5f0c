package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// Each write checks the key, and says what it does as an op.

// batchFor returns where an op is kept.
func (t *tx) batchFor(o *op) *batch {
	if o.key.Space.IsDerived() && o.code != opClear {
		return &t.private
	}
	return &t.logged
}

func (t *tx) write(o op) {
	b, v := t.batchFor(&o), &t.s.view
	if b == &t.logged && !t.locked {
		t.fail(errNeedsLock)
	}
	if t.err != nil {
		return
	}
	if t.before == nil {
		t.before = new(v.fork())
	}
	if b == &t.logged {
		t.begin()
	}
	o.key.Name = strings.Clone(o.key.Name)
	b.ops = append(b.ops, o)
	t.fail(v.apply(&o, t.witness))
}

// begin gives the transaction its version, before its first logged op.
func (t *tx) begin() {
	if v := &t.s.view; len(t.logged.ops) == 0 {
		v.version = v.nextVersion()
		t.logged.ops = append(t.logged.ops, op{code: opBegin, n: v.version})
	}
}

func (t *tx) witness(change store.Change, before store.Info) {
	if change.Key.Space.IsObserved() {
		t.s.tell(change)
		t.told = append(t.told, store.Change{Key: change.Key, Info: before, Cleared: change.Cleared, Replaced: true})
	}
}

// writable returns the record of a key that is missing or of one of the kinds.
func (t *tx) writable(key store.Key, kinds ...store.Kind) *record {
	r := t.record(key)
	if r.exists() && !slices.Contains(kinds, r.Kind) {
		t.fail(fmt.Errorf("key %q: %w", key.Name, store.ErrWrongKind))
	}
	return r
}

func (t *tx) SetBits(key store.Key, offsets []uint64, on bool) int {
	t.writable(key, store.Bits)
	offsets = slices.Clone(offsets)
	slices.Sort(offsets)
	flipped, err := t.shards(key).differing(slices.Compact(offsets), on)
	if t.fail(err); t.err != nil || len(flipped) == 0 {
		return 0
	}
	code := opClearBits
	if on {
		code = opSetBits
	}
	t.write(op{code: code, key: key, offsets: flipped})
	return len(flipped)
}

func (t *tx) PutShards(key store.Key, b store.Bitmap) {
	t.writable(key, store.Bits)
	o := op{code: opPutShards, key: key, shards: &shardSet{blobs: t.s.blobs}}
	if staged, ok := b.(stagedBitmap); ok && t.adopt(t.batchFor(&o), staged.stage) {
		o.shards, o.n = staged.shardSet, staged.length
		t.write(o)
		return
	}
	// A blob has one owner, so any other bitmap is copied.
	for _, number := range b.Shards() {
		contents, err := b.Shard(number)
		if t.fail(err); t.err != nil {
			return
		}
		o.shards.add(number, &shard{flips: contents.Clone(), count: uint32(contents.Count())})
		o.n = lengthThrough(number, contents)
	}
	t.write(o)
}

// adopt has the batch publish a stage, if it is this store's to publish.
func (t *tx) adopt(b *batch, st *stage) bool {
	written, ok := st.written()
	if ok = ok && st.blobs == t.s.blobs; ok && written.count > 0 && !slices.Contains(b.stages, st) {
		b.stages = append(b.stages, st)
	}
	return ok
}

func (t *tx) Extend(key store.Key, length uint64) {
	if r := t.writable(key, store.Bits); !r.exists() || r.Length < length {
		t.write(op{code: opExtend, key: key, n: length})
	}
}

func (t *tx) PutBytes(key store.Key, kind store.Kind, data []byte) {
	if kind != store.Bits {
		if !key.Space.IsUnordered() {
			t.record(key) // It may expire first.
		}
		t.write(op{code: opPutBytes, key: key, n: uint64(kind), data: bytes.Clone(data)})
		return
	}
	contents, shards := bitmap.FromBytes(data), &shardSet{blobs: t.s.blobs}
	shards.add(0, &shard{flips: contents, count: uint32(contents.Count())})
	t.Delete(key)
	t.write(op{code: opPutShards, key: key, shards: shards, n: uint64(len(data))})
}

func (t *tx) SpliceBytes(key store.Key, at, remove int, insert []byte) {
	t.writable(key, store.Bytes, store.List)
	t.write(op{code: opSpliceBytes, key: key, n: uint64(at), m: uint64(remove), data: bytes.Clone(insert)})
}

func (t *tx) SetFlags(key store.Key, flags store.Flags) {
	if r := t.record(key); r.exists() && r.Flags != flags {
		t.write(op{code: opSetFlags, key: key, n: uint64(flags)})
	}
}

func (t *tx) SetDeadline(key store.Key, unixMilli int64) {
	if r := t.record(key); r.exists() && r.Deadline != unixMilli {
		t.write(op{code: opSetDeadline, key: key, n: uint64(unixMilli)})
	}
}

func (t *tx) Delete(key store.Key) bool {
	existed := t.record(key).exists()
	if existed {
		t.write(op{code: opDelete, key: key})
	}
	return existed
}

func (t *tx) Rename(from store.Key, to string) {
	t.record(from.Space.Key(to))
	if t.record(from).exists() && to != from.Name {
		t.write(op{code: opRename, key: from, data: []byte(to)})
	}
}

func (t *tx) Clear(space store.Space) {
	if space.IsUnordered() {
		t.fail(errUnordered)
	}
	t.private.ops = slices.DeleteFunc(t.private.ops, func(o op) bool { return o.key.Space == space })
	t.write(op{code: opClear, key: space.Key("")})
}

// Redoable logs the writes themselves, so that following the log needs no shard.
func (t *tx) Redoable(_ []byte, _ int64, effect func() error) error {
	t.fail(effect())
	return t.err
}
