package local

import (
	"encoding/binary"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

func (t *tx) SetBits(key store.Key, offsets []uint64, on bool) int {
	e := t.writable(key, store.Bits)
	if e == nil || len(offsets) == 0 || (e.kind == store.None && !on) {
		return 0
	}
	op, length := opClearBits, e.length
	if on {
		op, length = opSetBits, max(length, slices.Max(offsets)/8+1)
	}
	t.freezeInBulk(e)
	before, first := e.record, len(t.flipped)
	if e.staysSmall(length) {
		t.flipSmall(e, offsets, on, length)
	} else {
		t.flipShards(e, offsets, on)
	}
	flipped := t.flipped[first:]
	if len(flipped) == 0 {
		return 0
	}
	if step := t.edit(e); step != nil {
		step.before, step.flipped, step.on = before, flipped, on
	} else {
		t.flipped = t.flipped[:first]
	}
	if e.length, t.grew = length, t.grew || on; !on {
		e.flags |= store.Shrunk
	}
	t.logBits(op, e, flipped)
	t.rewritten(e, store.Change{Flipped: flipped, On: on})
	return len(flipped)
}

// loggedBits is a transaction's last operation on bits, and where it ends in the log.
type loggedBits struct {
	op    opCode
	entry *entry
	end   int
}

// logBits leaves the key out of each further SETBIT of a pipeline, which shrinks its log to a fifth.
func (t *tx) logBits(op opCode, e *entry, offsets []uint64) {
	switch {
	case t.bulk || t.mode != logged:
		return
	case len(offsets) == 1 && t.lastBits == loggedBits{op, e, len(t.ops)}:
		t.ops = binary.AppendUvarint(append(t.ops, byte(opOneMoreBit)), offsets[0])
	default:
		t.log(op, e.key())
		t.ops = store.AppendNumbers(binary.AppendUvarint(t.ops, uint64(len(offsets))), offsets...)
	}
	t.lastBits = loggedBits{op, e, len(t.ops)}
}

func (t *tx) flipSmall(e *entry, offsets []uint64, on bool, length uint64) {
	copied := false
	for _, offset := range offsets {
		if e.hasSmallBit(offset) == on {
			continue
		}
		if !copied {
			e.copySmall(length)
			copied = true
		}
		if e.bytes[offset/8] ^= 0x80 >> (offset % 8); on {
			e.setBits++
		} else {
			e.setBits--
		}
		t.flipped = append(t.flipped, offset)
	}
}

func (t *tx) flipShards(e *entry, offsets []uint64, on bool) {
	e.thawShards(t.s.blobs)
	// Making room for each new shard in turn would move a long list of them each time.
	gather := on && len(offsets) > 1 && len(e.shards.slots)+len(offsets) > maxDecodedShards
	var inNewShards []uint64
	for i, offset := range offsets {
		if i%bitmap.PrefetchGroup == 0 && len(offsets) > 1 {
			var ahead bitmap.Prefetcher
			for _, coming := range offsets[i:min(i+bitmap.PrefetchGroup, len(offsets))] {
				e.shards.prefetch(&ahead, coming)
			}
			ahead.Fetch()
		}
		if gather && !e.shards.hasShardOf(offset) {
			inNewShards = append(inNewShards, offset)
			continue
		}
		changed, err := e.shards.setBit(offset, on)
		if err != nil {
			t.fail(err)
			return
		}
		if changed {
			t.flipped = append(t.flipped, offset)
		}
	}
	if len(inNewShards) > 0 {
		t.flipped = append(t.flipped, e.shards.addToNewShards(inNewShards)...)
	}
}

func (t *tx) Extend(key store.Key, length uint64) {
	e := t.writable(key, store.Bits)
	if e == nil || (e.kind != store.None && e.length >= length) {
		return
	}
	created := e.kind == store.None
	switch {
	case e.shards != nil:
		t.describe(e)
	case e.staysSmall(length):
		t.edit(e)
		e.copySmall(length)
	default:
		t.edit(e)
		e.thawShards(t.s.blobs)
	}
	if e.length, t.grew = length, true; t.log(opExtend, key) {
		t.ops = store.AppendNumbers(t.ops, length)
	}
	if created {
		t.rewritten(e, store.Change{Replaced: true})
	} else {
		t.notify(e, store.Change{})
	}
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
		if staged.stage.session != t.s.session {
			return nil, errReloaded
		}
		if !slices.Contains(t.stages, staged.stage) {
			t.publish(staged.stage)
		}
		return staged, nil
	}
	copied := &shardSet{cache: t.s.blobs}
	_, built := b.(*store.MemoryBitmap)
	for _, number := range b.Shards() {
		shard, err := b.Shard(number)
		if err != nil {
			return nil, err
		}
		copied.put(number, slot{resident: shard, owned: built})
	}
	return copied, nil
}

func (t *tx) publish(st *stage) {
	t.stages = append(t.stages, st)
	if t.logAlways(opPublish, store.Key{}) {
		t.ops = store.AppendNumbers(t.ops, uint64(st.blobs.run), uint64(st.blobs.count))
	}
}

func (t *tx) putShards(e *entry, from *shardSet, length uint64) {
	e.freeze() // Undoing goes back to this version.
	t.edit(e)
	e.thawShards(t.s.blobs)
	t.fail(e.shards.putAll(from))
	e.length, t.grew = max(e.length, length), true
	if t.log(opPutShards, e.key()) {
		t.ops = from.appendTo(store.AppendNumbers(t.ops, length))
	}
	t.rewritten(e, store.Change{Replaced: true})
}
