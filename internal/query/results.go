package query

import (
	"context"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/store"
)

// EachShard passes every shard of the set to visit, from all cores at once.
func (s *Set) EachShard(ctx context.Context, visit func(number uint32, shard *bitmap.Shard) error) error {
	numbers := s.Shards()
	workers := make([]*Evaluator, parallel.Workers(ctx, len(numbers)))
	for i := range workers {
		workers[i] = NewEvaluator(ctx)
		defer workers[i].Close()
	}
	return parallel.For(ctx, len(workers), len(numbers), func(worker, i int) error {
		shard, err := workers[worker].Shard(s, numbers[i])
		if err != nil {
			return err
		}
		return visit(numbers[i], shard)
	})
}

// Count returns the number of users.
func (s *Set) Count(ctx context.Context) (uint64, error) {
	if s.isBitmap() || s.bound == 0 {
		return s.bound, nil
	}
	var count atomic.Uint64
	err := s.EachShard(ctx, func(_ uint32, shard *bitmap.Shard) error {
		count.Add(uint64(shard.Count()))
		return nil
	})
	if err != nil {
		return 0, err
	}
	return count.Load(), nil
}

// Build writes the users to a builder and returns its bitmap.
func (s *Set) Build(ctx context.Context, out store.Builder) (store.Bitmap, error) {
	err := s.EachShard(ctx, out.Put)
	return out.Finish(), err
}

// Has reports whether the set holds one user.
func (s *Set) Has(ctx context.Context, offset uint64) (bool, error) {
	ev := NewEvaluator(ctx)
	defer ev.Close()
	number, place := bitmap.Locate(offset)
	var user bitmap.Shard
	user.Flip(place)
	shard, err := ev.among(s, number, &user)
	return err == nil && shard.Has(place), err
}

// List passes the users from an offset on to visit, in ascending batches, until it returns false.
// A batch is valid only during the call.
func (s *Set) List(ctx context.Context, from uint64, visit func(offsets []uint64) bool) error {
	// batchSize keeps a batch, and the ids that are made of it, in the processor's cache.
	const batchSize = 4096
	ev := NewEvaluator(ctx)
	defer ev.Close()
	numbers := s.Shards()
	skipped := sort.Search(len(numbers), func(i int) bool { return bitmap.Offset(numbers[i]+1, 0) > from })
	var places []uint32
	var offsets []uint64
	for _, number := range numbers[skipped:] {
		shard, err := ev.Shard(s, number)
		if err != nil {
			return err
		}
		base := bitmap.Offset(number, 0)
		for place := uint32(max(from, base) - base); place < bitmap.ShardSize; {
			places, place = shard.AppendBlock(places[:0], place)
			for batch := range slices.Chunk(places, batchSize) {
				offsets = offsets[:0]
				for _, place := range batch {
					offsets = append(offsets, bitmap.Offset(number, place))
				}
				if err := ctx.Err(); err != nil || !visit(offsets) {
					return err
				}
			}
		}
	}
	return nil
}
