package bitmap

import (
	"iter"
	"math/bits"
	"slices"
	"unsafe"
)

const (
	// ShardBits is how many low bits of an offset give its place in a shard.
	ShardBits = 20
	// ShardSize is the number of offsets in a shard.
	ShardSize = 1 << ShardBits
	// ShardWords is the length of a shard written out as 64-bit words.
	ShardWords = ShardSize / 64

	shardBlocks = ShardSize / blockSize
)

// Locate splits an offset into its shard's number and its place in that shard.
func Locate(offset uint64) (shard, place uint32) {
	return uint32(offset >> ShardBits), uint32(offset % ShardSize)
}

// Offset is the inverse of [Locate].
func Offset(shard, place uint32) uint64 { return uint64(shard)<<ShardBits | uint64(place) }

// Shard is a set of places below [ShardSize]. The zero value is empty, and so
// is a nil *Shard for reading. Any number of goroutines may read a shard that
// none is changing.
type Shard struct {
	blocks  []block // those in present, in order; none is empty
	present blockMask
	owned   blockMask // blocks whose memory no other shard shares
	count   int32
}

// blockMask has one bit for each block of a shard.
type blockMask uint16

func (m blockMask) has(i int) bool { return m>>i&1 == 1 }

// rank is how many blocks of the mask come before block i.
func (m blockMask) rank(i int) int { return bits.OnesCount16(uint16(m) & (1<<i - 1)) }

func (m blockMask) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; m != 0 && yield(bits.TrailingZeros16(uint16(m))); m &= m - 1 { //nolint:revive // The condition does the work.
		}
	}
}

// block returns block i, or nil if it is empty.
func (s *Shard) block(i int) *block {
	if s == nil || !s.present.has(i) {
		return nil
	}
	return &s.blocks[s.present.rank(i)]
}

func (s *Shard) mask() blockMask {
	if s == nil {
		return 0
	}
	return s.present
}

// push appends block i, which must follow the blocks already there.
func (s *Shard) push(i int, b block) {
	s.blocks = append(s.blocks, b)
	s.present |= 1 << i
	s.count += b.count
}

// Count returns the number of places in the shard.
func (s *Shard) Count() int {
	if s == nil {
		return 0
	}
	return int(s.count)
}

// Has reports whether the shard holds the place.
func (s *Shard) Has(place uint32) bool {
	b := s.block(int(place >> blockBits))
	return b != nil && b.has(uint16(place))
}

// Flip adds the place if it is absent and removes it otherwise. It returns by
// how many bytes [Shard.MemSize] changed.
func (s *Shard) Flip(place uint32) (grown int) {
	i := int(place >> blockBits)
	at := s.present.rank(i)
	if !s.present.has(i) {
		s.blocks = slices.Insert(s.blocks, at, block{})
		s.present |= 1 << i
		grown += blockOverhead
	}
	b := &s.blocks[at]
	grown -= b.memSize()
	if !s.owned.has(i) {
		*b = b.clone()
		s.owned |= 1 << i
	}
	s.count -= b.count
	b.flip(uint16(place))
	s.count += b.count
	if b.count == 0 {
		s.blocks = slices.Delete(s.blocks, at, at+1)
		s.present &^= 1 << i
		return grown - blockOverhead
	}
	return grown + b.memSize()
}

// Clone returns a shard that can be changed without changing s, which must not
// change afterwards. Blocks are copied when they are first written, except
// those in an [Accumulator]'s buffers, which are copied now.
func (s *Shard) Clone() *Shard {
	if s == nil {
		return new(Shard)
	}
	c := &Shard{blocks: slices.Clone(s.blocks), present: s.present, count: s.count}
	for i := range c.present.all() {
		if b := c.block(i); b.scratch {
			*b = b.clone()
			c.owned |= 1 << i
		}
	}
	return c
}

// Recycle empties a shard that nobody else has seen or cloned, and passes its
// memory on. A result that is soon replaced then needs no fresh pages, which
// cost several times as much as computing it.
func (s *Shard) Recycle() {
	for i := range (s.present & s.owned).all() {
		if w := s.block(i).words; w != nil {
			spareWords.Put(w)
		}
	}
	*s = Shard{}
}

// AppendPlaces appends the shard's places to dst in ascending order.
func (s *Shard) AppendPlaces(dst []uint32) []uint32 {
	for i := range s.mask().all() {
		dst, _ = s.AppendBlock(dst, uint32(i)<<blockBits)
	}
	return dst
}

// AppendBlock appends the places from one on to the end of its block, and returns where the next block begins.
func (s *Shard) AppendBlock(dst []uint32, from uint32) (_ []uint32, next uint32) {
	start, base := len(dst), from&^(blockSize-1)
	switch b := s.block(int(from >> blockBits)); {
	case b == nil:
	case b.words != nil:
		dst = appendBits(dst, b.words, int(b.count), base)
	default:
		for _, v := range b.array {
			dst = append(dst, base|uint32(v))
		}
	}
	if from > base {
		skipped, _ := slices.BinarySearch(dst[start:], from)
		dst = slices.Delete(dst, start, start+skipped)
	}
	return dst, base + blockSize
}

const (
	blockOverhead = int(unsafe.Sizeof(block{}))
	shardOverhead = int(unsafe.Sizeof(Shard{}))
)

// MemSize returns how many bytes of memory the shard keeps alive.
func (s *Shard) MemSize() int {
	size := shardOverhead
	for i := range s.blocks {
		size += blockOverhead + s.blocks[i].memSize()
	}
	return size
}

// Last returns the highest place of a shard that is not empty.
func (s *Shard) Last() uint32 {
	b, base := &s.blocks[len(s.blocks)-1], uint32(bits.Len16(uint16(s.present))-1)<<blockBits
	if b.words == nil {
		return base | uint32(b.array[len(b.array)-1])
	}
	i := blockWords - 1
	for b.words[i] == 0 {
		i--
	}
	return base | uint32(i<<6+bits.Len64(b.words[i])-1)
}

// Equal reports whether two shards hold the same places.
func (s *Shard) Equal(other *Shard) bool {
	if s.mask() != other.mask() || s.Count() != other.Count() {
		return false
	}
	for i := range s.mask().all() {
		var a, b words
		if *s.block(i).asWords(&a) != *other.block(i).asWords(&b) {
			return false
		}
	}
	return true
}
