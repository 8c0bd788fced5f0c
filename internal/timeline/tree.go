package timeline

import (
	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// node is a day, or a run with more than one part, in upkeep's snapshot of an event.
type node struct {
	from, to int // positions of its days
	run      run
	children []*node // none for a day
	// bitmaps are a day's keys, or a run's AnyDay rollup if that is stored and unchanged.
	bitmaps  []store.Bitmap
	everyDay store.Bitmap // that run's other rollup

	flips    []flip                     // of a day, sorted
	builders [rollupKinds]store.Builder // of a run whose rollups are to be built
}

func (n *node) isDay() bool { return n.children == nil }

// shards lists the shards in which the node's days from that position on have users.
func (n *node) shards(from int) (numbers []uint32) {
	if n.to <= from {
		return nil
	}
	if n.from >= from && n.bitmaps != nil {
		for _, b := range n.bitmaps {
			numbers = store.MergeShards(numbers, b.Shards())
		}
		return numbers
	}
	for _, child := range n.children {
		numbers = store.MergeShards(numbers, child.shards(from))
	}
	return numbers
}

// shardView reads one shard of the snapshot at a time. Its first failure sticks.
type shardView struct {
	number uint32
	err    error
	// made holds the shards that had to be computed, because a search may come back to them.
	made  map[viewKey]*bitmap.Shard
	union bitmap.Accumulator
}

type viewKey struct {
	node        *node
	beforeFlips bool
}

func (v *shardView) moveTo(number uint32) {
	v.number = number
	clear(v.made)
}

func (v *shardView) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

// shard returns the users of a node that has bitmaps: now, or as the indexes last saw them.
func (v *shardView) shard(n *node, beforeFlips bool) *bitmap.Shard {
	var flips []flip
	if beforeFlips {
		flips = flipsIn(n.flips, v.number)
	}
	if len(n.bitmaps) == 1 && len(flips) == 0 {
		shard, err := n.bitmaps[0].Shard(v.number)
		v.fail(err)
		return shard
	}
	key := viewKey{n, len(flips) > 0}
	if v.made[key] == nil {
		v.union.Reset()
		v.fail(store.OrShards(&v.union, v.number, n.bitmaps))
		shard := v.union.Shard().Clone()
		for _, f := range flips {
			_, place := bitmap.Locate(f.offset())
			shard.Flip(place)
		}
		if v.made == nil {
			v.made = make(map[viewKey]*bitmap.Shard)
		}
		v.made[key] = shard
	}
	return v.made[key]
}

// search finds, for many users at once, the nearest day on which each was
// active. It asks a rollup first, and looks inside only for those who are in it.
type search struct {
	view *shardView
	// It looks at the positions from up to to, from the end if backward.
	from, to    int
	backward    bool
	beforeFlips bool
	found       func(position int, places []uint32)

	sieve bitmap.Sieve
	hits  [levels + 2][]uint32 // a list for each depth of the tree
}

// among reports the users that it finds in the nodes, and returns the others in the same memory.
func (s *search) among(nodes []*node, places []uint32, depth int) (notFound []uint32) {
	for i := 0; i < len(nodes) && len(places) > 0; i++ {
		n := nodes[i]
		if s.backward {
			n = nodes[len(nodes)-1-i]
		}
		switch {
		case n.to <= s.from || n.from >= s.to:
		case n.bitmaps == nil || n.from < s.from || n.to > s.to:
			places = s.among(n.children, places, depth)
		default:
			s.hits[depth], places = s.sieve.Split(s.view.shard(n, s.beforeFlips), places, s.hits[depth][:0])
			if hits := s.hits[depth]; n.isDay() && len(hits) > 0 {
				s.found(n.from, hits)
			} else {
				s.among(n.children, hits, depth+1)
			}
		}
	}
	return places
}
