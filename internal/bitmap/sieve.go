package bitmap

import "slices"

// searchCost is about how many array values can be spread into words in the
// time of one binary search.
const searchCost = 8

// A Sieve tests many sorted places against a shard at once. The zero value is
// ready for one goroutine to use.
type Sieve struct {
	spread words // all zero between calls
}

// Split moves the places that s holds from the ascending list to the end of
// hits. Both results stay in order, and misses reuses the list's memory.
func (sv *Sieve) Split(s *Shard, places, hits []uint32) (_, misses []uint32) {
	if s.Count() == 0 {
		return hits, places
	}
	hit, missed := len(hits), 0
	hits = slices.Grow(hits, len(places))[:hit+len(places)]
	for start := 0; start < len(places); {
		i := places[start] >> blockBits
		end := start + 1
		for end < len(places) && places[end]>>blockBits == i {
			end++
		}
		found := sift(sv, s.block(int(i)), places[start:end], hits[hit:], places[missed:])
		hit, missed, start = hit+found, missed+end-start-found, end
	}
	return hits[:hit], places[:missed]
}

// sift writes the values that b holds to hits and the others to misses, and
// returns the number of hits. Both have room for all values, and either may be
// the memory of values itself. Only a value's low 16 bits are tested.
func sift[T uint16 | uint32](sv *Sieve, b *block, values, hits, misses []T) (found int) {
	switch {
	case b == nil:
		copy(misses, values)
	case b.words != nil:
		found = siftWords(b.words, values, hits, misses)
	case len(values)*searchCost < len(b.array):
		for i, v := range values {
			hits[found], misses[i-found] = v, v
			if _, ok := searchArray(b.array, uint16(v)); ok {
				found++
			}
		}
	default:
		sv.spread.setAll(b.array)
		found = siftWords(&sv.spread, values, hits, misses)
		for _, v := range b.array {
			sv.spread[v>>6] = 0
		}
	}
	return found
}

// siftWords never branches on a bit, so that its cache misses overlap.
func siftWords[T uint16 | uint32](w *words, values, hits, misses []T) (found int) {
	for i, v := range values {
		hits[found], misses[i-found] = v, v
		found += w.bit(uint16(v))
	}
	return found
}
