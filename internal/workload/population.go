// Package workload generates the reference population of the demo and the
// benchmark: who was active on which day, as a pure function of a seed.
//
// Ids are sequential, and the number of users who have signed up grows evenly
// from 60% on the first day to all of them on the last. Each user has one habit
// for life:
//
//	1/16 of the users are active on 3 days in 4
//	3/16                            1 day in 4
//	1/4                             1 day in 32
//	1/2                             1 day in 256
//
// Sets of users are bitmaps in which bit k of word w is user 64w+k.
package workload

import (
	"math"
	"math/bits"
	"slices"
)

// A Population is a history of activity. Equal values give equal histories.
type Population struct {
	Users  uint64 // ids run from 0 to Users-1
	Days   int
	Sparse bool // keep a random 1/32 of the user-days, as for a purchase event
	Seed   uint64
}

// UsersOn returns how many users have signed up by day i, counting days from 0.
func (p Population) UsersOn(i int) uint64 {
	if i >= p.Days-1 {
		return p.Users
	}
	latecomers := p.Users * 2 / 5
	return p.Users - latecomers*uint64(p.Days-1-i)/uint64(p.Days-1)
}

// Day returns the users who are active on day i, counting days from 0.
// It overwrites and reuses buf, which may be nil.
func (p Population) Day(i int, buf []uint64) []uint64 {
	users := p.UsersOn(i)
	words := p.resize(buf, users)

	// Each AND of random words halves the chance of a bit, for 64 users at once.
	// The habits are drawn again each day, which is cheaper than keeping them.
	habits := newStream(p.Seed, "habit", 0)
	activity := newStream(p.Seed, "activity", i)
	for w := range words {
		rare := habits.half()
		occasional := habits.half() &^ rare
		frequent := ^(rare | occasional)
		devoted := frequent & habits.quarter()

		a, b := activity.half(), activity.half()
		oneIn4 := a & b
		oneIn32 := oneIn4 & activity.eighth()
		oneIn256 := oneIn32 & activity.eighth()
		words[w] = devoted&(a|b) | frequent&oneIn4 | occasional&oneIn32 | rare&oneIn256
	}
	if p.Sparse {
		kept := newStream(p.Seed, "sparse", i)
		for w := range words {
			words[w] &= kept.quarter() & kept.eighth()
		}
	}
	return clearFrom(words, users)
}

// Segment returns a random share, from 0 to 1, of all the users. Segments with
// different names are independent of each other and of the users' habits.
// It overwrites and reuses buf, which may be nil.
func (p Population) Segment(name string, share float64, buf []uint64) []uint64 {
	words := p.resize(buf, p.Users)

	// Read the share's binary digits from the last: OR with a random word turns
	// a chance c into (1+c)/2, and AND turns it into c/2.
	const digits = 16
	fraction := uint(math.Round(min(max(share, 0), 1) * (1 << digits)))
	members := newStream(p.Seed, "segment "+name, 0)
	for w := range words {
		word := -uint64(fraction >> digits) // everyone, if the share is 1
		for digit := bits.TrailingZeros(fraction); digit < digits; digit++ {
			if fraction>>digit&1 == 1 {
				word |= members.half()
			} else {
				word &= members.half()
			}
		}
		words[w] = word
	}
	return clearFrom(words, p.Users)
}

// resize returns a bitmap of the given number of users, with room for all of
// them so that a reused buffer is allocated only once.
func (p Population) resize(buf []uint64, users uint64) []uint64 {
	return slices.Grow(buf[:0], wordsFor(p.Users))[:wordsFor(users)]
}

func wordsFor(users uint64) int {
	return int((users + 63) / 64)
}

// clearFrom removes the ids from end upwards, which are all in the last word.
func clearFrom(words []uint64, end uint64) []uint64 {
	if used := end % 64; used != 0 {
		words[len(words)-1] &= 1<<used - 1
	}
	return words
}
