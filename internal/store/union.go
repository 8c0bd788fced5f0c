package store

import (
	"context"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/parallel"
)

// MergeShards returns the union of two ascending lists of shard numbers, which may be one of them.
func MergeShards(a, b []uint32) []uint32 {
	if len(a) < len(b) {
		a, b = b, a
	}
	// With sequential ids, one list begins with the other.
	if slices.Equal(a[:len(b)], b) {
		return a
	}
	merged := make([]uint32, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		next := min(a[0], b[0])
		merged = append(merged, next)
		if a[0] == next {
			a = a[1:]
		}
		if b[0] == next {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// OrShards adds one shard of each bitmap to dst.
func OrShards(dst *bitmap.Accumulator, number uint32, bitmaps []Bitmap) error {
	return foldShards(number, bitmaps, func(shards []*bitmap.Shard) bool {
		dst.Or(shards...)
		return true
	})
}

// AndShards keeps in dst what one shard of each bitmap holds. It stops reading once dst is empty.
func AndShards(dst *bitmap.Accumulator, number uint32, bitmaps []Bitmap) error {
	return foldShards(number, bitmaps, func(shards []*bitmap.Shard) bool {
		dst.And(shards...)
		return !dst.Empty()
	})
}

func foldShards(number uint32, bitmaps []Bitmap, fold func([]*bitmap.Shard) (more bool)) error {
	// Reading this many shards in step keeps memory busy. More would only pin more of them.
	const batch = 8
	var shards [batch]*bitmap.Shard
	for group := range slices.Chunk(bitmaps, batch) {
		for i, b := range group {
			var err error
			if shards[i], err = b.Shard(number); err != nil {
				return err
			}
		}
		if !fold(shards[:len(group)]) {
			break
		}
	}
	return nil
}

// Grow builds the shards of base that gain offsets from the added bitmaps, as
// they are afterwards. [Writer.PutShards] of the result completes the union.
func Grow(ctx context.Context, out Builder, base Bitmap, added []Bitmap) (Bitmap, error) {
	var numbers []uint32
	for _, b := range added {
		numbers = MergeShards(numbers, b.Shards())
	}
	unions := make([]bitmap.Accumulator, parallel.Workers(ctx, len(numbers)))
	err := parallel.For(ctx, len(unions), len(numbers), func(worker, i int) error {
		old, err := base.Shard(numbers[i])
		if err != nil {
			return err
		}
		union := &unions[worker]
		union.Load(old)
		if err := OrShards(union, numbers[i], added); err != nil || union.Shard().Count() == old.Count() {
			return err
		}
		return out.Put(numbers[i], union.Shard())
	})
	return out.Finish(), err
}

// AddBitmaps adds the offsets of the bitmaps to a key, all inside the transaction.
func AddBitmaps(tx Writer, key Key, added []Bitmap) error {
	grown, err := Grow(context.Background(), new(MemoryBitmap), tx.Bitmap(key), added)
	if err == nil && grown.Count() > 0 {
		tx.PutShards(key, grown)
	}
	return err
}
