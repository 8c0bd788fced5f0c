package store

import (
	"maps"
	"slices"
	"sync"

	"github.com/rollcall/rollcall/internal/bitmap"
)

// A Bitmap is a set of offsets that never changes. It is the only way in which
// the counting engine reaches stored users, and is safe for concurrent use.
type Bitmap interface {
	// Count returns the number of offsets.
	Count() uint64
	// Shards lists the numbers of the shards that are not empty, in ascending
	// order. The slice is read-only.
	Shards() []uint32
	// Shard returns one read-only shard, or nil if it is empty.
	Shard(number uint32) (*bitmap.Shard, error)
}

// MemoryBitmap is a [Builder], and after Finish a [Bitmap], that lives in
// memory. The zero value is an empty one.
type MemoryBitmap struct {
	mu      sync.Mutex // guards the other fields until Finish
	shards  map[uint32]*bitmap.Shard
	numbers []uint32
	count   uint64
}

// Put implements [Builder].
func (m *MemoryBitmap) Put(number uint32, shard *bitmap.Shard) error {
	if shard.Count() == 0 {
		return nil
	}
	shard = shard.Clone()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shards == nil {
		m.shards = make(map[uint32]*bitmap.Shard)
	}
	m.shards[number] = shard
	m.count += uint64(shard.Count())
	return nil
}

// Finish implements [Builder].
func (m *MemoryBitmap) Finish() Bitmap {
	m.numbers = slices.Sorted(maps.Keys(m.shards))
	return m
}

// Count implements [Bitmap].
func (m *MemoryBitmap) Count() uint64 { return m.count }

// Shards implements [Bitmap].
func (m *MemoryBitmap) Shards() []uint32 { return m.numbers }

// Shard implements [Bitmap].
func (m *MemoryBitmap) Shard(number uint32) (*bitmap.Shard, error) { return m.shards[number], nil }
