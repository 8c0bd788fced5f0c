package local

import (
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"

	"github.com/rollcall/rollcall/internal/store"
)

// shardSet is one version of a bitmap. It changes in place until it is frozen
// for a reader or a checkpoint; the next writer then works on a copy.
type shardSet struct {
	cache   *blobCache
	numbers []uint32 // ascending
	slots   []slot   // one for each number; none is empty
	frozen  bool
	stage   *stage // set if this came from a stage's builder

	count         uint64
	residentBytes int64
	blobBytes     int64
	blobs         int
}

// noShards stands for every key that is not a bitmap.
var noShards = &shardSet{frozen: true}

// Count implements [store.Bitmap].
func (s *shardSet) Count() uint64 { return s.count }

// Shards implements [store.Bitmap].
func (s *shardSet) Shards() []uint32 { return s.numbers }

// Shard implements [store.Bitmap].
func (s *shardSet) Shard(number uint32) (*bitmap.Shard, error) {
	if at, found := s.find(number); found {
		return s.load(at)
	}
	return nil, nil
}

func (s *shardSet) find(number uint32) (at int, found bool) {
	// With sequential ids, no shard is missing.
	if int(number) < len(s.numbers) && s.numbers[number] == number {
		return int(number), true
	}
	return slices.BinarySearch(s.numbers, number)
}

func (s *shardSet) hasShardOf(offset uint64) bool {
	number, _ := bitmap.Locate(offset)
	_, found := s.find(number)
	return found
}

func (s *shardSet) load(at int) (*bitmap.Shard, error) {
	if sl := &s.slots[at]; sl.blob != nil {
		return s.cache.shard(sl.blob)
	}
	return s.slots[at].inline()
}

// freeze promises that the set will not change again.
func (s *shardSet) freeze() *shardSet {
	if !s.frozen { // Readers share a frozen set, so it is not written again.
		s.frozen = true
	}
	return s
}

// thawed returns a set with the same contents that may be changed.
func (s *shardSet) thawed() *shardSet {
	if !s.frozen {
		return s
	}
	c := *s
	c.numbers, c.slots, c.frozen, c.stage = slices.Clone(s.numbers), slices.Clone(s.slots), false, nil
	for at := range c.slots {
		c.slots[at].owned = false
	}
	return &c
}

// recycle gives up the memory of a set that no key has any more, unless a reader may.
func (s *shardSet) recycle() {
	for at := 0; at < len(s.slots) && !s.frozen; at++ {
		if s.slots[at].owned {
			s.slots[at].resident.Recycle()
		}
	}
	s.freeze()
}

// put adds or replaces a shard.
func (s *shardSet) put(number uint32, sl slot) (at int) {
	at, found := s.find(number)
	if found {
		s.account(s.slots[at], -1)
		s.slots[at] = sl
	} else {
		s.numbers, s.slots = slices.Insert(s.numbers, at, number), slices.Insert(s.slots, at, sl)
	}
	s.account(sl, +1)
	return at
}

// insert adds shards that the set lacks, which ascend. It moves each of the others once.
func (s *shardSet) insert(added []numberedSlot) {
	end := len(s.slots)
	s.numbers, s.slots = append(s.numbers, make([]uint32, len(added))...), append(s.slots, make([]slot, len(added))...)
	for i, sl := range slices.Backward(added) {
		at, _ := slices.BinarySearch(s.numbers[:end], sl.number)
		copy(s.numbers[at+i+1:], s.numbers[at:end])
		copy(s.slots[at+i+1:], s.slots[at:end])
		s.numbers[at+i], s.slots[at+i], end = sl.number, sl.slot, at
		s.account(sl.slot, +1)
	}
}

// putAll adds or replaces the shards of another set.
func (s *shardSet) putAll(from *shardSet) (err error) {
	var added []numberedSlot
	for at, number := range from.numbers {
		sl := from.slots[at]
		if sl.encoded != "" && len(s.slots)+len(from.slots) <= maxDecodedShards {
			if sl.resident, err = sl.inline(); err != nil {
				return err
			}
			sl.encoded = ""
		}
		if _, found := s.find(number); found {
			s.put(number, sl)
		} else {
			added = append(added, numberedSlot{number, sl})
		}
	}
	s.insert(added)
	return nil
}

// addToNewShards sets offsets whose shards are all missing, and returns them without repeats.
func (s *shardSet) addToNewShards(offsets []uint64) []uint64 {
	slices.Sort(offsets)
	offsets = slices.Compact(offsets)
	var added []numberedSlot
	for _, offset := range offsets {
		number, place := bitmap.Locate(offset)
		if len(added) == 0 || added[len(added)-1].number != number {
			added = append(added, numberedSlot{number, slot{resident: new(bitmap.Shard), owned: true}})
		}
		added[len(added)-1].resident.Flip(place)
	}
	s.insert(added)
	return offsets
}

func (s *shardSet) account(sl slot, sign int64) {
	switch {
	case sl.blob != nil:
		s.count += uint64(sign * int64(sl.blob.count))
		s.blobBytes += sign * int64(sl.blob.size)
		s.blobs += int(sign)
	case sl.encoded != "":
		s.count += uint64(sign * int64(sl.encodedCount))
		s.residentBytes += sign * int64(len(sl.encoded))
	default:
		s.count += uint64(sign * int64(sl.resident.Count()))
		s.residentBytes += sign * int64(sl.resident.MemSize())
	}
}

// has reports whether the set holds the offset.
func (s *shardSet) has(offset uint64) (bool, error) {
	number, place := bitmap.Locate(offset)
	shard, err := s.Shard(number)
	return shard.Has(place), err
}

// prefetch notes where an offset is, if its shard is in memory.
func (s *shardSet) prefetch(p *bitmap.Prefetcher, offset uint64) {
	number, place := bitmap.Locate(offset)
	if at, found := s.find(number); found {
		shard := s.slots[at].resident
		if b := s.slots[at].blob; b != nil {
			shard = b.cached.Load()
		}
		p.Add(shard, place)
	}
}

// setBit gives a bit a value, in a set that is not frozen.
func (s *shardSet) setBit(offset uint64, on bool) (changed bool, err error) {
	number, place := bitmap.Locate(offset)
	var shard *bitmap.Shard
	at, found := s.find(number)
	if found {
		if shard, err = s.load(at); err != nil {
			return false, err
		}
	}
	if shard.Has(place) == on {
		return false, nil
	}
	if !found || !s.slots[at].owned {
		shard = shard.Clone()
		at = s.put(number, slot{resident: shard, owned: true})
	}
	s.residentBytes += int64(shard.Flip(place))
	if on {
		s.count++
	} else if s.count--; shard.Count() == 0 {
		s.account(s.slots[at], -1)
		s.numbers, s.slots = slices.Delete(s.numbers, at, at+1), slices.Delete(s.slots, at, at+1)
	}
	return true, nil
}

// length returns the bytes that a string needs to hold the highest offset.
func (s *shardSet) length() (uint64, error) {
	if len(s.slots) == 0 {
		return 0, nil
	}
	last := len(s.slots) - 1
	shard, err := s.load(last)
	if err != nil {
		return 0, err
	}
	return bitmap.Offset(s.numbers[last], shard.Last())/8 + 1, nil
}

func (s *shardSet) appendBlobIDs(ids []blobID) []blobID {
	for _, sl := range s.slots {
		if sl.blob != nil {
			ids = append(ids, sl.blob.id)
		}
	}
	return ids
}

// appendTo encodes the list of shards. A resident shard is written out in full.
func (s *shardSet) appendTo(dst []byte) []byte {
	dst = store.AppendNumbers(dst, uint64(len(s.slots)))
	var encoded []byte
	previous := uint32(0)
	for at, sl := range s.slots {
		dst, previous = store.AppendNumbers(dst, uint64(s.numbers[at]-previous)), s.numbers[at]
		switch {
		case sl.blob != nil:
			dst = sl.blob.id.appendTo(append(dst, 0))
			dst = store.AppendNumbers(dst, uint64(sl.blob.size), uint64(sl.blob.count))
		case sl.encoded != "":
			dst = store.AppendSized(dst, sl.encoded)
		default:
			encoded = sl.resident.AppendEncoded(encoded[:0])
			dst = store.AppendSized(dst, encoded)
		}
	}
	return dst
}

func (d *decoder) shardSet(cache *blobCache) *shardSet {
	n := d.Length()
	s := &shardSet{cache: cache, numbers: make([]uint32, 0, n), slots: make([]slot, 0, n)}
	number := uint32(0)
	for range n {
		number += uint32(d.Number())
		var sl slot
		if encoded := d.Sized(); len(encoded) == 0 {
			sl.blob = &blob{id: d.blobID(), size: uint32(d.Number()), count: uint32(d.Number())}
		} else if count := bitmap.EncodedCount(encoded); n > maxDecodedShards && count > 0 && count <= maxInlineUsers {
			sl = encodedSlot(encoded, count)
		} else if sl.resident, _ = bitmap.Decode(encoded); sl.resident == nil {
			d.Fail()
		}
		if d.Err != nil {
			break
		}
		s.put(number, sl)
	}
	return s
}

// memSize is what the set costs when none of its blobs is loaded.
func (s *shardSet) memSize() int64 {
	return s.residentBytes + int64(len(s.slots)+1)*slotOverhead + int64(s.blobs)*blobOverhead
}
