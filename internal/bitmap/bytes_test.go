package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func TestBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 40 {
		set, data := randomSet(r), make([]byte, ShardBytes)
		for _, place := range set.ToArray() {
			data[place/8] |= 0x80 >> (place % 8)
		}
		from := r.IntN(3 * blockBytes)
		got := make([]byte, r.IntN(ShardBytes-from))
		if shardOf(t, r, set).PutBytes(got, from); !bytes.Equal(got, data[from:from+len(got)]) {
			t.Fatalf("%d bytes from %d differ", len(got), from)
		}
		set.RemoveRange(uint64(len(got))*8, ShardSize)
		requireEqual(t, "FromBytes", FromBytes(data[:len(got)]), set)

		n := r.IntN(ShardSize + 1)
		requireEqual(t, "Below", Below(n), roaring.FlipInt(roaring.New(), 0, n))
	}
}

func TestRankAndNext(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for range 40 {
		set := randomSet(r)
		s := shardOf(t, r, set)
		for range 50 {
			place := r.Uint32N(3)<<blockBits | r.Uint32N([]uint32{50, blockSize}[r.IntN(2)])
			if got, want := s.Rank(place+1), int(set.Rank(place)); got != want {
				t.Fatalf("Rank(%d) = %d, want %d", place+1, got, want)
			}
			held, want := r.IntN(2) == 0, place
			for want < ShardSize && set.Contains(want) != held {
				want++
			}
			if got := s.Next(place, held); got != want {
				t.Fatalf("Next(%d, %v) = %d, want %d", place, held, got, want)
			}
		}
	}
}
