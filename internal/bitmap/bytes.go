package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// ShardBytes is the length of a shard as a string. As in Redis, place 0 is the
// highest bit of the first byte.
const ShardBytes = ShardSize / 8

// wordOf reads up to eight bytes of a string as a word, whose lowest bit is the first.
func wordOf(data []byte) uint64 {
	if len(data) < 8 {
		var padded [8]byte
		copy(padded[:], data)
		return bits.Reverse64(binary.BigEndian.Uint64(padded[:]))
	}
	return bits.Reverse64(binary.BigEndian.Uint64(data))
}

// CountBytes returns the number of set bits in a string.
func CountBytes(data []byte) (count int) {
	for ; len(data) >= 8; data = data[8:] {
		count += bits.OnesCount64(binary.LittleEndian.Uint64(data))
	}
	return count + bits.OnesCount64(wordOf(data))
}

// FromBytes returns the shard of a string of at most [ShardBytes].
func FromBytes(data []byte) *Shard {
	s := new(Shard)
	piece := func(i int) []byte { return data[i*blockBytes : min((i+1)*blockBytes, len(data))] }
	for i := 0; i*blockBytes < len(data); i++ {
		if count := CountBytes(piece(i)); count > 0 {
			s.present |= 1 << i
			s.blocks = append(s.blocks, block{count: int32(count)})
		}
	}
	s.allocate()
	for i := range s.present.all() {
		b, from, n := s.block(i), piece(i), 0
		for at := 0; at < len(from) && b.count < blockSize; at += 8 {
			word := wordOf(from[at:])
			if b.words != nil {
				b.words[at/8] = word
				continue
			}
			for ; word != 0; word &= word - 1 {
				b.array[n] = uint16(at*8 + bits.TrailingZeros64(word))
				n++
			}
		}
	}
	return s
}

// PutBytes writes the shard's string, from a byte offset on, into the zeroed dst.
func (s *Shard) PutBytes(dst []byte, from int) {
	end := from + len(dst)
	for i := range s.mask().all() {
		b, base := s.block(i), i*blockBytes
		first, last := max(from, base), min(end, base+blockBytes)
		if first >= last {
			continue
		}
		out := dst[first-from : last-from]
		if first -= base; b.words != nil {
			putWordBytes(out, b.words.bytes()[first:])
			continue
		}
		at, _ := searchArray(b.array, uint16(first*8))
		for ; at < len(b.array) && int(b.array[at]/8)-first < len(out); at++ {
			out[int(b.array[at]/8)-first] |= 0x80 >> (b.array[at] % 8)
		}
	}
}

func putWordBytes(dst, src []byte) {
	for ; len(dst) >= 8; dst, src = dst[8:], src[8:] {
		binary.BigEndian.PutUint64(dst, bits.Reverse64(binary.LittleEndian.Uint64(src)))
	}
	for i := range dst {
		dst[i] = bits.Reverse8(src[i])
	}
}

// Below returns the shard of all places below n, which is at most [ShardSize].
func Below(n int) *Shard {
	s := new(Shard)
	for i := 0; n > 0; i, n = i+1, n-blockSize {
		b := block{words: fullWords, count: int32(min(n, blockSize))}
		if n < blockSize {
			b.words = new(words)
			copy(b.words[:n/64], fullWords[:])
			b.words[n/64] = 1<<(n%64) - 1
		}
		s.push(i, b)
	}
	return s
}
