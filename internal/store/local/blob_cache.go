package local

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// blob is a shard on disk. Every version of a bitmap that has the shard points
// to the same blob, so a cache hit is two loads and takes no lock.
type blob struct {
	id    blobID
	size  uint32 // encoded bytes
	count uint32

	cached atomic.Pointer[bitmap.Shard]
	used   atomic.Bool // since the clock hand last passed
}

// blobCache keeps decoded blobs within a budget, by the CLOCK rule. An evicted
// shard stays valid for whoever still has it.
type blobCache struct {
	disk  *disk
	limit atomic.Int64
	// damaged maps a blob's id to its error, which takes Pebble seconds: it looks for the bit that flipped.
	damaged sync.Map

	mu    sync.Mutex // guards the fields below, and storing to a blob's cached
	clock []*blob
	hand  int
	size  int64
}

func (c *blobCache) shard(b *blob) (*bitmap.Shard, error) {
	if shard := b.cached.Load(); shard != nil {
		if !b.used.Load() { // Storing every time would bounce the cache line between cores.
			b.used.Store(true)
		}
		return shard, nil
	}
	shard, err := c.read(b)
	if err == nil {
		c.add(b, shard)
	}
	return shard, err
}

// read loads a blob without caching it.
func (c *blobCache) read(b *blob) (shard *bitmap.Shard, err error) {
	if known, ok := c.damaged.Load(b.id); ok {
		return nil, known.(error)
	}
	found, err := c.disk.get(b.id.key(), func(value []byte) error {
		shard, _ = bitmap.Decode(value)
		return nil
	})
	if err == nil && (!found || shard.Count() != int(b.count)) {
		err = fmt.Errorf("%w: shard %d.%d is missing or malformed", store.ErrCorrupt, b.id.run, b.id.index)
	}
	if errors.Is(err, store.ErrCorrupt) {
		c.damaged.Store(b.id, err)
	}
	return shard, err
}

func (c *blobCache) add(b *blob, shard *bitmap.Shard) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !b.cached.CompareAndSwap(nil, shard) {
		return
	}
	c.size += int64(shard.MemSize())
	for limit := c.limit.Load(); c.size > limit && len(c.clock) > 0; c.hand++ {
		c.hand %= len(c.clock)
		if victim := c.clock[c.hand]; !victim.used.Swap(false) {
			c.evict(victim)
			last := len(c.clock) - 1
			c.clock[c.hand], c.clock[last] = c.clock[last], nil
			c.clock = c.clock[:last]
		}
	}
	c.clock = append(c.clock, b)
}

func (c *blobCache) evict(b *blob) { c.size -= int64(b.cached.Swap(nil).MemSize()) }

// drop frees the memory of blobs that were deleted.
func (c *blobCache) drop(deleted map[blobID]struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.clock[:0]
	for _, b := range c.clock {
		if _, gone := deleted[b.id]; gone {
			c.evict(b)
		} else {
			kept = append(kept, b)
		}
	}
	clear(c.clock[len(kept):])
	c.clock = kept
}
