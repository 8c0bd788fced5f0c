package bitmap

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unsafe"
)

// These come from the portable Roaring format.
const (
	cookieNoRuns = 12346
	cookieRuns   = 12347
	// maxArray is the largest count that is stored as an array.
	maxArray = 4096
	// minOffsetBlocks is the fewest blocks for which a header with runs lists offsets.
	minOffsetBlocks = 4
)

// ErrMalformed reports bytes that are not an encoded shard.
var ErrMalformed = errors.New("malformed bitmap shard")

var le = binary.LittleEndian

// fullWords backs every decoded block that holds all of its offsets.
var fullWords = func() *words {
	w := new(words)
	w.setRange(0, blockSize)
	return w
}()

// AppendEncoded appends the shard to dst as a portable 32-bit Roaring bitmap.
func (s *Shard) AppendEncoded(dst []byte) []byte {
	start, n := len(dst), len(s.blocks)
	var asRuns blockMask // by position in s.blocks
	for at := range s.blocks {
		if s.blocks[at].smallerAsRuns() {
			asRuns |= 1 << at
		}
	}
	if asRuns == 0 {
		dst = le.AppendUint32(le.AppendUint32(dst, cookieNoRuns), uint32(n))
	} else {
		dst = le.AppendUint32(dst, cookieRuns|uint32(n-1)<<16)
		dst = le.AppendUint16(dst, uint16(asRuns))[:start+4+(n+7)/8]
	}
	for i := range s.present.all() {
		dst = le.AppendUint16(le.AppendUint16(dst, uint16(i)), uint16(s.block(i).count-1))
	}
	offsets, hasOffsets := len(dst), asRuns == 0 || n >= minOffsetBlocks
	if hasOffsets {
		dst = append(dst, make([]byte, 4*n)...)
	}
	for at := range s.blocks {
		if hasOffsets {
			le.PutUint32(dst[offsets+4*at:], uint32(len(dst)-start))
		}
		dst = s.blocks[at].appendEncoded(dst, asRuns.has(at))
	}
	return dst
}

// smallerAsRuns looks only at dense blocks: an array is small already.
func (b *block) smallerAsRuns() bool {
	if b.words == nil {
		return false
	}
	limit := (min(2*int(b.count), blockBytes) - 2) / 4
	runs, carry := 0, uint64(0)
	for _, word := range b.words {
		runs += bits.OnesCount64(word &^ (word<<1 | carry))
		if runs >= limit {
			return false
		}
		carry = word >> 63
	}
	return true
}

func (b *block) appendEncoded(dst []byte, asRuns bool) []byte {
	switch {
	case asRuns:
		return appendRuns(dst, b.words)
	case b.words == nil && b.count <= maxArray:
		return append(dst, arrayBytes(b.array)...)
	case b.count <= maxArray:
		var array [maxArray]uint16
		return append(dst, arrayBytes(appendBits(array[:0], b.words, int(b.count), 0))...)
	default:
		var spare words
		return append(dst, b.asWords(&spare).bytes()...)
	}
}

func appendRuns(dst []byte, w *words) []byte {
	header := len(dst)
	dst = append(dst, 0, 0)
	for first := w.next(0, true); first < blockSize; {
		end := w.next(first, false)
		dst = le.AppendUint16(le.AppendUint16(dst, uint16(first)), uint16(end-first-1))
		first = w.next(end, true)
	}
	le.PutUint16(dst[header:], uint16((len(dst)-header-2)/4))
	return dst
}

// next returns the first position at or after from whose bit is set (or
// clear), or blockSize if there is none.
func (w *words) next(from int, set bool) int {
	for from < blockSize {
		word := w[from>>6]
		if !set {
			word = ^word
		}
		if word >>= from & 63; word != 0 {
			return from + bits.TrailingZeros64(word)
		}
		from = (from | 63) + 1
	}
	return blockSize
}

func (w *words) setRange(from, to int) {
	for from < to {
		n := min(64-from&63, to-from)
		w[from>>6] |= (1<<n - 1) << (from & 63)
		from += n
	}
}

func arrayBytes(array []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), 2*len(array))
}

// storedBlock is one block of an encoded shard.
type storedBlock struct {
	index, count int
	asRuns       bool
	body         []byte
}

// Decode copies a shard out of its encoding. It checks the structure and
// trusts the contents, which the store checksums; see [Shard.Validate].
func Decode(data []byte) (*Shard, error) {
	var space [shardBlocks]storedBlock
	stored, ok := splitBlocks(space[:0], data)
	if !ok {
		return nil, ErrMalformed
	}
	// One allocation of each kind keeps the words aligned and in scan order.
	denseBlocks, arrayValues := 0, 0
	for _, b := range stored {
		if b.count <= maxArray && !b.asRuns {
			arrayValues += b.count
		} else if b.count < blockSize {
			denseBlocks++
		}
	}
	dense, arrays := make([]words, denseBlocks), make([]uint16, arrayValues)

	s := &Shard{blocks: make([]block, 0, len(stored))}
	for _, from := range stored {
		b := block{count: int32(from.count)}
		switch {
		case from.count == blockSize:
			b.words = fullWords
		case from.asRuns:
			b.words, dense = &dense[0], dense[1:]
			for run := range slices.Chunk(from.body, 4) {
				first := int(le.Uint16(run))
				b.words.setRange(first, min(first+int(le.Uint16(run[2:]))+1, blockSize))
			}
		case from.count > maxArray:
			b.words, dense = &dense[0], dense[1:]
			copy(b.words.bytes(), from.body)
		default:
			b.array, arrays = arrays[:from.count:from.count], arrays[from.count:]
			copy(arrayBytes(b.array), from.body)
		}
		s.push(from.index, b)
	}
	return s, nil
}

// splitBlocks reads the header and cuts out each block's body.
func splitBlocks(dst []storedBlock, data []byte) (_ []storedBlock, ok bool) {
	if len(data) < 8 {
		return nil, false
	}
	var n, headers, bodies int
	var asRuns blockMask
	switch cookie := le.Uint32(data); {
	case cookie == cookieNoRuns:
		n, headers = int(le.Uint32(data[4:])), 8
		bodies = headers + 8*n
	case uint16(cookie) == cookieRuns:
		n, asRuns = int(cookie>>16)+1, blockMask(le.Uint16(data[4:]))
		headers = 4 + (n+7)/8
		if bodies = headers + 4*n; n >= minOffsetBlocks {
			bodies += 4 * n
		}
	default:
		return nil, false
	}
	if n > shardBlocks || bodies > len(data) {
		return nil, false
	}
	rest, previous := data[bodies:], -1
	for at := range n {
		header := data[headers+4*at:]
		b := storedBlock{index: int(le.Uint16(header)), count: int(le.Uint16(header[2:])) + 1, asRuns: asRuns.has(at)}
		size := min(2*b.count, blockBytes)
		if b.asRuns {
			if len(rest) < 2 {
				return nil, false
			}
			size, rest = 4*int(le.Uint16(rest)), rest[2:]
		}
		if b.index <= previous || b.index >= shardBlocks || size > len(rest) {
			return nil, false
		}
		b.body, rest, previous = rest[:size], rest[size:], b.index
		dst = append(dst, b)
	}
	return dst, len(rest) == 0
}

// Validate checks what [Decode] trusts: that counts are true and arrays ascend.
func (s *Shard) Validate() error {
	for _, b := range s.blocks {
		if b.words != nil && countWords(b.words) != b.count {
			return ErrMalformed
		}
		for i := 1; i < len(b.array); i++ {
			if b.array[i-1] >= b.array[i] {
				return ErrMalformed
			}
		}
	}
	return nil
}
