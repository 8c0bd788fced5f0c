package bitmap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// requireNumbers compares both ways of reading n with the number of each place.
func requireNumbers(t *testing.T, r *rand.Rand, n *Numbers, want []int) {
	t.Helper()
	highest := slices.Max(want)
	got, histogram := make([]uint64, highest+1), make([]uint64, highest+1)
	least := 1 + r.IntN(highest+1)
	var reaching []uint32
	for place, number := range want {
		if histogram[number]++; number >= least {
			reaching = append(reaching, uint32(place))
		}
	}
	if n.Histogram(got); !slices.Equal(got[1:], histogram[1:]) {
		t.Fatalf("histogram is %v, want %v", got[1:], histogram[1:])
	}
	var a Accumulator
	if n.AtLeast(&a, least); !slices.Equal(a.Shard().AppendPlaces(nil), reaching) {
		t.Fatalf("%d places reach %d, want %d, or they differ", a.Shard().Count(), least, len(reaching))
	}
}

func TestNumbersSetAndCopy(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var numbers [2]Numbers
	want := [2][]int{make([]int, ShardSize), make([]int, ShardSize)}
	for step := range 40 {
		s, to, number := shardOf(t, r, randomSet(r)), r.IntN(2), r.IntN(2+step)
		copied := r.IntN(2) == 0
		if copied {
			numbers[to].Copy(s, &numbers[1-to])
		} else {
			numbers[to].Set(s, number)
		}
		for _, place := range s.AppendPlaces(nil) {
			if want[to][place] = number; copied {
				want[to][place] = want[1-to][place]
			}
		}
		requireNumbers(t, r, &numbers[to], want[to])
	}
}

func TestTallyAddsBatches(t *testing.T) {
	eachKernel(t, func(t *testing.T, r *rand.Rand) {
		var tally Tally
		want := make([]int, ShardSize)
		for _, size := range []int{3, TallyBatch, 1, TallyBatch - 1} {
			batch := make([]*Shard, size)
			for i := range batch {
				batch[i] = shardOf(t, r, randomSet(r))
				for _, place := range batch[i].AppendPlaces(nil) {
					want[place]++
				}
			}
			tally.Add(batch...)
			requireNumbers(t, r, &tally.Numbers, want)
		}
	})
}
