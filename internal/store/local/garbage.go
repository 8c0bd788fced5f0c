package local

import (
	"maps"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

// collector deletes blobs that nothing can read any more.
//
// A run is open from its first blob until a transaction publishes it or a
// checkpoint commits it. An open run is deleted whole if it is abandoned, or
// found after a crash. Any other blob is deleted when a checkpoint has retired
// it and every reader from before that checkpoint has finished.
type collector struct {
	disk  *disk
	blobs *blobCache

	mu        sync.Mutex // guards the fields below
	nextRun   run
	open      map[run]struct{}
	published []publishedRun // since the last checkpoint
	// readers counts holds by era: the run of the last checkpoint when they began.
	era     run
	readers map[run]int
	retired []retiredBlobs // oldest first
}

// publishedRun is a stage's run, of which the keys may use only a part.
type publishedRun struct {
	run   run
	blobs uint32
}

type retiredBlobs struct {
	by  run // the checkpoint
	ids map[blobID]struct{}
}

func newCollector(d *disk, blobs *blobCache, m manifest) *collector {
	c := &collector{disk: d, blobs: blobs, nextRun: m.nextRun, open: map[run]struct{}{}, readers: map[run]int{}}
	for _, r := range m.openRuns {
		c.open[r] = struct{}{}
	}
	return c
}

func (c *collector) openRun() run {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.nextRun
	c.nextRun++
	c.open[r] = struct{}{}
	return r
}

func (c *collector) publish(r run, blobs uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, r)
	c.nextRun = max(c.nextRun, r+1) // When replaying.
	c.published = append(c.published, publishedRun{r, blobs})
}

// abandon deletes a run unless it was published. If that fails, the run stays
// open, and is deleted when the store next opens.
func (c *collector) abandon(r run) {
	c.mu.Lock()
	_, open := c.open[r]
	c.mu.Unlock()
	if open && c.deleteRun(r) == nil {
		c.mu.Lock()
		delete(c.open, r)
		c.mu.Unlock()
	}
}

func (c *collector) deleteRun(r run) error {
	return c.disk.write(pebble.NoSync, func(b *pebble.Batch) { _ = b.DeleteRange(r.firstKey(), (r + 1).firstKey(), nil) })
}

func (c *collector) hold() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	era := c.era
	c.readers[era]++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.readers[era]--; c.readers[era] == 0 {
			delete(c.readers, era)
		}
	}
}

// cut returns what a checkpoint that writes run r needs to know about runs.
func (c *collector) cut(r run) (next run, open []run, published []publishedRun) {
	c.mu.Lock()
	defer c.mu.Unlock()
	open = slices.DeleteFunc(slices.Sorted(maps.Keys(c.open)), func(other run) bool { return other == r })
	return c.nextRun, open, slices.Clone(c.published)
}

// retire records a committed checkpoint, which dealt with the first published runs.
func (c *collector) retire(r run, published int, ids map[blobID]struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, r)
	c.published, c.era = c.published[published:], r
	if len(ids) > 0 {
		c.retired = append(c.retired, retiredBlobs{r, ids})
	}
}

// sweep deletes the retired blobs that no reader can reach.
func (c *collector) sweep() error {
	for {
		retired, ok := c.takeUnreachable()
		if !ok {
			return nil
		}
		c.blobs.drop(retired.ids)
		err := c.disk.write(pebble.NoSync, func(b *pebble.Batch) {
			for id := range retired.ids {
				_ = b.Delete(id.key(), nil)
			}
			_ = b.Delete(numberedKey(garbagePrefix, uint64(retired.by)), nil)
		})
		if err != nil {
			return err
		}
	}
}

func (c *collector) takeUnreachable() (_ retiredBlobs, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.retired) == 0 {
		return retiredBlobs{}, false
	}
	oldest := c.retired[0]
	for era := range c.readers {
		if era < oldest.by {
			return retiredBlobs{}, false
		}
	}
	c.retired = slices.Delete(c.retired, 0, 1)
	return oldest, true
}

// recover finishes what the last process left undone. The log has been
// replayed, and firstUnknown is the first run that its checkpoint knew nothing of.
func (c *collector) recover(firstUnknown run) error {
	err := c.disk.iterate(firstUnknown.firstKey(), []byte{blobPrefix + 1}, func(it *pebble.Iterator) error {
		for valid := it.First(); valid; {
			r := run(keyNumber(it.Key()))
			if !c.isPublished(r) {
				c.open[r] = struct{}{}
			}
			c.nextRun = max(c.nextRun, r+1)
			valid = it.SeekGE((r + 1).firstKey())
		}
		return nil
	})
	if err != nil {
		return err
	}
	for r := range c.open {
		c.abandon(r)
	}
	return c.disk.each([]byte{garbagePrefix}, []byte{garbagePrefix + 1}, func(key, value []byte) error {
		retired := retiredBlobs{by: run(keyNumber(key)), ids: make(map[blobID]struct{})}
		in := newDecoder(value)
		for in.More() {
			retired.ids[in.blobID()] = struct{}{}
		}
		c.retired = append(c.retired, retired)
		return in.Err
	})
}

// knows reports whether a blob's fate is still to be decided or carried out.
func (c *collector) knows(id blobID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, open := c.open[id.run]
	return open || c.isPublished(id.run) || slices.ContainsFunc(c.retired, func(r retiredBlobs) bool {
		_, retired := r.ids[id]
		return retired
	})
}

func (c *collector) isPublished(r run) bool {
	return slices.ContainsFunc(c.published, func(p publishedRun) bool { return p.run == r })
}
