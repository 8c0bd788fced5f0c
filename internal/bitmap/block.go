package bitmap

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

const (
	blockBits  = 16
	blockSize  = 1 << blockBits
	blockWords = blockSize / 64
	blockBytes = blockSize / 8

	// maxGrowingArray is the longest array that takes an insertion. Past it,
	// searching and shifting cost more than the spare memory of words is worth.
	// Encoding packs the block again.
	maxGrowingArray = 256
)

// words holds one bit for each offset of a block.
type words [blockWords]uint64

func (w *words) bit(v uint16) int { return int(w[v>>6] >> (v & 63) & 1) }

func (w *words) setAll(values []uint16) {
	for _, v := range values {
		w[v>>6] |= 1 << (v & 63)
	}
}

func (w *words) bytes() []byte { return (*[blockBytes]byte)(unsafe.Pointer(w))[:] }

// appendBits appends base plus the position of each set bit, in order.
func appendBits[T uint16 | uint32](dst []T, w *words, count int, base T) []T {
	n := len(dst)
	dst = slices.Grow(dst, count)[:n+count]
	for i, word := range w {
		for ; word != 0; word &= word - 1 {
			dst[n] = base + T(i<<6+bits.TrailingZeros64(word))
			n++
		}
	}
	return dst
}

// block is a set of 16-bit offsets. It is dense if words is set, and the
// sorted array otherwise. An array never has more than maxArray values.
type block struct {
	array []uint16
	words *words
	count int32
	// scratch marks memory that an Accumulator will reuse, so that whoever wants
	// to keep the block copies it.
	scratch bool
}

func (b *block) has(v uint16) bool {
	if b.words != nil {
		return b.words.bit(v) == 1
	}
	_, found := searchArray(b.array, v)
	return found
}

// likelyIndex is where v would be in an array whose values are spread evenly.
func likelyIndex(array []uint16, v uint16) int { return int(v) * len(array) >> blockBits }

// searchArray returns where v is or belongs. It tries the cache lines around the
// likely place first, and then halves without branching on the data, which no
// processor can predict.
func searchArray(array []uint16, v uint16) (int, bool) {
	if len(array) == 0 {
		return 0, false
	}
	at, n := 0, len(array)
	if reach := 16 + n>>6; n > 2*reach {
		from := min(max(likelyIndex(array, v)-reach, 0), n-2*reach)
		if (from == 0 || array[from] <= v) && (from == n-2*reach || v <= array[from+2*reach-1]) {
			at, n = from, 2*reach
		}
	}
	for n > 1 {
		half := n / 2
		at += half & ((int(array[at+half-1]) - int(v)) >> 63)
		n -= half
	}
	if array[at] < v {
		return at + 1, false
	}
	return at, array[at] == v
}

// flip adds v if it is absent and removes it otherwise. The block's memory
// must not be shared.
func (b *block) flip(v uint16) {
	if b.words == nil && len(b.array) >= maxGrowingArray {
		b.words = new(words)
		b.words.setAll(b.array)
		b.array = nil
	}
	if b.words != nil {
		b.count += int32(1 - 2*b.words.bit(v))
		b.words[v>>6] ^= 1 << (v & 63)
		return
	}
	if at, found := searchArray(b.array, v); found {
		b.array = slices.Delete(b.array, at, at+1)
	} else {
		b.array = slices.Insert(b.array, at, v)
	}
	b.count = int32(len(b.array))
}

// spareWords holds what [Shard.Recycle] gave back.
var spareWords = sync.Pool{New: func() any { return new(words) }}

func (b *block) clone() block {
	if b.words != nil {
		w := spareWords.Get().(*words)
		*w = *b.words
		return block{words: w, count: b.count}
	}
	return block{array: slices.Clone(b.array), count: b.count}
}

func (b *block) memSize() int {
	if b.words != nil && b.words != fullWords {
		return blockBytes
	}
	return 2 * cap(b.array)
}

// asWords returns the block's words, or spreads its array into the zeroed spare.
func (b *block) asWords(spare *words) *words {
	if b.words != nil {
		return b.words
	}
	spare.setAll(b.array)
	return spare
}
