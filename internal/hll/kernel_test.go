package hll

import (
	"math/rand/v2"
	"testing"
)

func TestKernelsAgreeWithOneRegisterAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, k := range supportedKernels() {
		// The narrow ranges fill the tally's byte counters, and end it early or late.
		for _, ranks := range []struct{ low, n int }{{0, 64}, {0, 1}, {63, 1}, {5, 3}} {
			var got, source, want registers
			var gotTally, wantTally histogram
			for i := range got {
				got[i] = uint8(ranks.low + random.IntN(ranks.n))
				source[i] = uint8(ranks.low + random.IntN(ranks.n))
				want[i] = max(got[i], source[i])
				wantTally[want[i]]++
			}
			dense := makeDense(New(), &source)
			for i, rank := range &source {
				if packed := groupOf(dense, i).rank(i); packed != rank {
					t.Fatalf("register %d was packed as %d, want %d", i, packed, rank)
				}
			}
			if k.merge(&got, bodyOf(dense)); got != want {
				t.Errorf("%s: wrong merge of ranks %+v", k, ranks)
			}
			if k.tally(&gotTally, &want); gotTally != wantTally {
				t.Errorf("%s: tally is %v, want %v", k, gotTally, wantTally)
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	var r registers
	body := bodyOf(filled(b, 0, 1_000_000))
	for _, k := range supportedKernels() {
		b.Run("merge/"+string(k), func(b *testing.B) {
			for b.Loop() {
				k.merge(&r, body)
			}
		})
		b.Run("tally/"+string(k), func(b *testing.B) {
			for b.Loop() {
				k.tally(new(histogram), &r)
			}
		})
	}
}
