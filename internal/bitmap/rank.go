package bitmap

import "math/bits"

// Rank returns how many of the shard's places are below a place, which may be [ShardSize].
func (s *Shard) Rank(place uint32) (rank int) {
	for i := range s.mask().all() {
		switch b, v := s.block(i), uint16(place); {
		case i > int(place>>blockBits):
		case i < int(place>>blockBits):
			rank += int(b.count)
		case b.words == nil:
			at, _ := searchArray(b.array, v)
			rank += at
		default:
			for _, word := range b.words[:v>>6] {
				rank += bits.OnesCount64(word)
			}
			rank += bits.OnesCount64(b.words[v>>6] & (1<<(v&63) - 1))
		}
	}
	return rank
}

// Next returns the first place from the given one on that the shard holds (or
// lacks), or [ShardSize] if there is none.
func (s *Shard) Next(from uint32, held bool) uint32 {
	for ; from < ShardSize; from = from&^(blockSize-1) + blockSize {
		b, v := s.block(int(from>>blockBits)), int(uint16(from))
		switch {
		case b == nil && held:
			continue
		case b == nil:
		case b.words != nil:
			v = b.words.next(v, held)
		default:
			v = nextInArray(b.array, v, held)
		}
		if v < blockSize {
			return from&^(blockSize-1) + uint32(v)
		}
	}
	return ShardSize
}

func (w *words) next(from int, set bool) int {
	for ; from < blockSize; from = (from | 63) + 1 {
		word := w[from>>6]
		if !set {
			word = ^word
		}
		if word >>= from & 63; word != 0 {
			return from + bits.TrailingZeros64(word)
		}
	}
	return blockSize
}

func nextInArray(array []uint16, from int, held bool) int {
	at, _ := searchArray(array, uint16(from))
	switch {
	case held && at == len(array):
		return blockSize
	case held:
		return int(array[at])
	}
	for ; at < len(array) && int(array[at]) == from; at++ {
		from++
	}
	return from
}
