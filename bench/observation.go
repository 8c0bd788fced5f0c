package main

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/workload"
)

// An observation is a count of a window that ends today, made during or after
// traffic. Writes in flight leave it with bounds rather than one right answer.
type observation struct {
	side    string
	traffic traffic
	window  window
	count   uint64
	elapsed time.Duration

	acknowledged []int // batches that the count must include
	begun        int   // it may include the batches before this one
}

func elapsedTimes(observations []observation) []time.Duration {
	times := make([]time.Duration, len(observations))
	for i, o := range observations {
		times[i] = o.elapsed
	}
	return times
}

// checkObservations reports a count that is outside its bounds. It takes them
// from plain bitmaps of the population, and trusts neither side.
func checkObservations(p workload.Population, observations []observation) error {
	shortestFirst := slices.SortedFunc(slices.Values(observations), func(a, b observation) int {
		return cmp.Compare(a.window.days(), b.window.days())
	})
	history := make(userSet, (p.Users+63)/64) // the union of the days from oldest on
	oldest := p.Days
	var scratch []uint64
	for _, o := range shortestFirst {
		for ; oldest > o.window.First; oldest-- {
			scratch = p.Day(oldest-1, scratch)
			history.union(scratch)
		}
		scratch = append(scratch[:0], history...)
		if least, most := o.bounds(scratch); o.count < least || o.count > most {
			return fmt.Errorf("%s: %s counts %d, but the writes allow only %d to %d",
				question{}.text(o.window), o.side, o.count, least, most)
		}
	}
	return nil
}

// bounds adds today's traffic to the users of the window's earlier days.
func (o observation) bounds(users userSet) (least, most uint64) {
	var batch []uint64
	added := make(map[int]bool, len(o.acknowledged))
	for _, n := range o.acknowledged {
		batch = o.traffic.batch(n, batch)
		users.add(batch)
		added[n] = true
	}
	least = users.count()
	for n := range o.begun {
		if !added[n] {
			batch = o.traffic.batch(n, batch)
			users.add(batch)
		}
	}
	return least, users.count()
}

// A userSet is a bitmap in which bit k of word w is user 64w+k.
type userSet []uint64

func (s userSet) add(users []uint64) {
	for _, user := range users {
		s[user/64] |= 1 << (user % 64)
	}
}

func (s userSet) union(other userSet) {
	for w, word := range other {
		s[w] |= word
	}
}

func (s userSet) count() (n uint64) {
	for _, word := range s {
		n += uint64(bits.OnesCount64(word))
	}
	return n
}
