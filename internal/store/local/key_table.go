package local

import (
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/internal/store"
)

// keyTable is the keys of all spaces, and the cache of their records. The
// store's lock guards it.
type keyTable struct {
	disk  *disk
	blobs *blobCache
	limit int64 // the cache budget that records and blobs share

	spaces      [store.Spaces]*spaceTable
	usage       usage
	filterBytes int64
	evictFrom   int // the space to evict from next

	keyBuffer []byte
}

func newKeyTable(d *disk, blobs *blobCache, limit int64, counts [store.Spaces]store.KeyCount) *keyTable {
	t := &keyTable{disk: d, blobs: blobs, limit: limit}
	for space, count := range counts {
		t.spaces[space] = newSpaceTable(store.Space(space), count, &t.usage)
	}
	blobs.limit.Store(limit)
	return t
}

// get returns a key's entry, from the disk if need be. It stays valid until the next trim.
func (t *keyTable) get(key store.Key) (*entry, error) {
	table := t.spaces[key.Space]
	if e := table.entries[key.Name]; e != nil {
		e.used = true
		return e, nil
	}
	// The name may point into a buffer that the caller reuses.
	e := &entry{name: strings.Clone(key.Name), table: table}
	if !table.complete && !table.filter.excludes(key.Name) {
		t.keyBuffer = appendRecordKey(t.keyBuffer[:0], key)
		var err error
		e.onDisk, err = t.disk.get(t.keyBuffer, func(value []byte) (err error) {
			e.record, err = decodeRecord(value, t.blobs)
			return err
		})
		if err == nil && !e.onDisk && key.Space.IsUnordered() {
			err = table.noteMiss(t.disk, t.limit/filterShare)
			t.filterBytes = 8 * int64(len(table.filter.words))
		}
		if err != nil {
			return nil, fmt.Errorf("reading key %q: %w", e.name, err)
		}
		e.storedBlobs, e.storedDeadline, e.counted = e.blobIDs(), e.deadline, e.keyCount()
	}
	table.entries[e.name] = e
	e.reweigh()
	return e, nil
}

// swap makes a table the current one of its space, and returns the one that was.
func (t *keyTable) swap(table *spaceTable) *spaceTable {
	old := t.spaces[table.space]
	t.usage.add(old.usage, -1)
	t.usage.add(table.usage, +1)
	t.spaces[table.space], table.total = table, &t.usage
	old.total = new(usage) // A running checkpoint may still settle its entries.
	return old
}

// isOverBudget lets a few large records, which are the bitmaps of scattered ids, take most of the cache.
func (t *keyTable) isOverBudget() bool {
	const largeRecord = 64 << 10
	if t.usage.clean <= t.limit/recordShare {
		return false
	}
	if t.usage.clean > t.limit-t.limit/recordShare {
		return true
	}
	entries := 0
	for _, table := range t.spaces {
		entries += len(table.entries)
	}
	return t.usage.clean < int64(entries)*largeRecord
}

// trim evicts clean entries down to the budget, and leaves the rest of that to
// blobs. A map's random order stands in for a clock hand.
func (t *keyTable) trim() {
	// visit bounds the work in one space, so that a small one is not emptied for a large one.
	const visit = 256
	for t.isOverBudget() {
		t.evictFrom = (t.evictFrom + 1) % store.Spaces
		table := t.spaces[t.evictFrom]
		if table.usage.clean == 0 {
			continue
		}
		left := min(visit, 1+len(table.entries)/visit)
		for _, e := range table.entries {
			if !e.dirty && !e.used {
				e.evict()
			}
			e.used = false
			if left--; left == 0 {
				break
			}
		}
	}
	if limit := t.limit - t.usage.clean - t.filterBytes; limit != t.blobs.limit.Load() {
		t.blobs.limit.Store(limit)
	}
}
