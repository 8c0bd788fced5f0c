package bitmap

import "math/bits"

// A Tally counts, for each place, how many shards hold it. The zero value is
// empty and ready for one goroutine to use.
type Tally struct {
	// digits[k] holds the places whose count has binary digit k set.
	digits  []*Accumulator
	used    int
	carries [2]Accumulator
}

// Reset sets every count to zero and keeps the buffers.
func (t *Tally) Reset() { t.used = 0 }

// Add adds one to the count of each place of s.
func (t *Tally) Add(s *Shard) {
	for k := 0; s.Count() > 0; k++ {
		if k == len(t.digits) {
			t.digits = append(t.digits, new(Accumulator))
		}
		if k == t.used {
			t.digits[k].Load(s)
			t.used++
			return
		}
		carry := &t.carries[k%2]
		carry.Load(s)
		carry.And(t.digits[k].Shard())
		t.digits[k].Xor(s)
		s = carry.Shard()
	}
}

// AtLeast sets dst to the places counted n times or more, for a positive n.
func (t *Tally) AtLeast(dst *Accumulator, n int) {
	if bits.Len(uint(n)) > t.used {
		dst.Reset()
		return
	}
	// dst holds the places whose count, cut to the digits so far, reaches n cut likewise.
	lowest := bits.TrailingZeros(uint(n))
	dst.Load(t.digits[lowest].Shard())
	for k := lowest + 1; k < t.used; k++ {
		if digit := t.digits[k].Shard(); n>>k&1 == 1 {
			dst.And(digit)
		} else {
			dst.Or(digit)
		}
	}
}
