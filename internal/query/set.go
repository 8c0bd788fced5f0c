package query

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// A Set describes a set of users as an operation on stored bitmaps and other sets.
type Set struct {
	op      operator
	bitmaps []store.Bitmap
	sets    []*Set
	without []*Set // of an intersection
	times   int    // of atLeast
	// bound is at least the number of users. Small operands of an intersection go first.
	bound uint64
}

type operator uint8

const (
	union operator = iota
	intersection
	oddOnesOut
	atLeast
)

// Of returns the union of bitmaps.
func Of(bitmaps ...store.Bitmap) *Set {
	s := &Set{op: union}
	for _, b := range bitmaps {
		if b.Count() > 0 {
			s.bitmaps, s.bound = append(s.bitmaps, b), s.bound+b.Count()
		}
	}
	return s
}

// Or returns the users who are in any of the sets.
func Or(sets ...*Set) *Set {
	s := &Set{op: union}
	for _, operand := range sets {
		if s.bound += operand.bound; operand.op == union {
			s.bitmaps, s.sets = append(s.bitmaps, operand.bitmaps...), append(s.sets, operand.sets...)
		} else {
			s.sets = append(s.sets, operand)
		}
	}
	return s
}

// And returns the users who are in all of one or more sets, and in none of without.
func And(sets []*Set, without ...*Set) *Set {
	s := &Set{op: intersection, without: without, bound: sets[0].bound}
	for _, operand := range sets {
		if s.bound = min(s.bound, operand.bound); operand.isBitmap() {
			s.bitmaps = append(s.bitmaps, operand.bitmaps[0])
		} else {
			s.sets = append(s.sets, operand)
		}
	}
	if s.bound == 0 {
		return Of()
	}
	slices.SortFunc(s.bitmaps, func(a, b store.Bitmap) int { return cmp.Compare(a.Count(), b.Count()) })
	slices.SortFunc(s.sets, func(a, b *Set) int { return cmp.Compare(a.bound, b.bound) })
	return s
}

// Xor returns the users who are in an odd number of the sets.
func Xor(sets ...*Set) *Set { return &Set{op: oddOnesOut, sets: sets, bound: totalBound(sets)} }

// AtLeast returns the users who are in that many of the sets, or more.
func AtLeast(times int, sets []*Set) *Set {
	switch {
	case times > len(sets):
		return Of()
	case times == len(sets):
		return And(sets)
	}
	return &Set{op: atLeast, sets: sets, times: times, bound: totalBound(sets) / uint64(times)}
}

func totalBound(sets []*Set) (bound uint64) {
	for _, s := range sets {
		bound += s.bound
	}
	return bound
}

func (s *Set) isBitmap() bool { return s.op == union && len(s.bitmaps) == 1 && len(s.sets) == 0 }

// Shards lists in order the shards in which the set may have users.
func (s *Set) Shards() (numbers []uint32) {
	first := true
	add := func(operand []uint32) {
		if s.op != intersection {
			numbers = store.MergeShards(numbers, operand)
		} else if first || len(operand) < len(numbers) {
			numbers, first = operand, false
		}
	}
	for _, b := range s.bitmaps {
		add(b.Shards())
	}
	for _, operand := range s.sets {
		add(operand.Shards())
	}
	return numbers
}
