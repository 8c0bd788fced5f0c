package bulk

import (
	"context"
	"slices"
	"sync"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/store"
)

// sorter is one goroutine's space for cutting offsets into shards.
type sorter struct {
	shard   bitmap.Accumulator
	places  []uint32
	ends    []int
	offsets []uint64
}

var sorterPool = sync.Pool{New: func() any { return new(sorter) }}

func takeSorters(ctx context.Context, tasks int) []*sorter {
	sorters := make([]*sorter, parallel.Workers(ctx, tasks))
	for i := range sorters {
		sorters[i] = sorterPool.Get().(*sorter)
	}
	return sorters
}

func returnSorters(sorters []*sorter) {
	for _, s := range sorters {
		sorterPool.Put(s)
	}
}

// gather returns all the buffered offsets of a target.
func (s *sorter) gather(t *Target, a *assigner) []uint64 {
	if len(t.texts) == 0 {
		return t.offsets
	}
	s.offsets = append(slices.Grow(s.offsets[:0], len(t.offsets)+len(t.texts)), t.offsets...)
	for _, number := range t.texts {
		s.offsets = append(s.offsets, a.offsets[number])
	}
	return s.offsets
}

// build puts the offsets, of which there is at least one, into out. It may reorder them.
func (s *sorter) build(out store.Builder, offsets []uint64) error {
	first, _ := bitmap.Locate(slices.Min(offsets))
	last, _ := bitmap.Locate(slices.Max(offsets))
	if int(last-first) > len(offsets) {
		return s.buildScattered(out, offsets)
	}
	// A counting sort by shard. Inside a shard, order does not matter.
	s.ends = append(s.ends[:0], make([]int, last-first+2)...)
	for _, offset := range offsets {
		number, _ := bitmap.Locate(offset)
		s.ends[number-first+1]++
	}
	for i := 1; i < len(s.ends); i++ {
		s.ends[i] += s.ends[i-1]
	}
	s.places = slices.Grow(s.places[:0], len(offsets))[:len(offsets)]
	for _, offset := range offsets {
		number, place := bitmap.Locate(offset)
		s.places[s.ends[number-first]] = place
		s.ends[number-first]++
	}
	start := 0
	for i, end := range s.ends {
		if end > start {
			if err := s.put(out, first+uint32(i), s.places[start:end]); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}

// buildScattered is for offsets that span more shards than they number.
func (s *sorter) buildScattered(out store.Builder, offsets []uint64) error {
	slices.Sort(offsets)
	s.places = s.places[:0]
	for i, offset := range offsets {
		number, place := bitmap.Locate(offset)
		s.places = append(s.places, place)
		if i+1 == len(offsets) || offsets[i+1] >= bitmap.Offset(number+1, 0) {
			if err := s.put(out, number, s.places); err != nil {
				return err
			}
			s.places = s.places[:0]
		}
	}
	return nil
}

func (s *sorter) put(out store.Builder, number uint32, places []uint32) error {
	s.shard.Reset()
	s.shard.AddPlaces(places)
	return out.Put(number, s.shard.Shard())
}
