package local

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/cockroachdb/pebble/v2"
	"github.com/tidwall/btree"

	"github.com/rollcall/rollcall/internal/store"
)

// entry is a key in memory. It may say that the key is missing.
type entry struct {
	key store.Key
	record

	storedBlobs []blobID // those that the record on disk lists
	weight      int64    // what the table has counted for this entry
	onDisk      bool
	dirty       bool // differs from the disk, so it cannot be evicted
	changed     bool // since the running checkpoint froze it
	used        bool // since eviction last considered it
}

// entryOverhead includes the entry's place in the map.
const entryOverhead = int64(unsafe.Sizeof(entry{})) + 48

// keyTable is every key: those in memory laid over those on disk. The store's
// lock guards it.
type keyTable struct {
	disk  *disk
	blobs *blobCache
	limit int64 // the cache budget that records and blobs share

	entries    [store.Spaces]map[string]*entry
	cleanBytes int64
	evictFrom  int // the space to evict from next

	dirty      []*entry
	dirtyBytes int64
	// ordered indexes dirty[:indexed]. It is filled by the next scan, so that
	// writers do not pay for an order that nobody asks for.
	ordered *btree.BTreeG[*entry]
	indexed int

	keyBuffer []byte
}

func compareKeys(a, b store.Key) int {
	return cmp.Or(cmp.Compare(a.Space, b.Space), strings.Compare(a.Name, b.Name))
}

func newKeyTable(d *disk, blobs *blobCache, limit int64) *keyTable {
	t := &keyTable{disk: d, blobs: blobs, limit: limit}
	for space := range t.entries {
		t.entries[space] = make(map[string]*entry)
	}
	t.ordered = btree.NewBTreeGOptions(
		func(a, b *entry) bool { return compareKeys(a.key, b.key) < 0 },
		btree.Options{NoLocks: true})
	blobs.limit.Store(limit)
	return t
}

// get returns a key's entry, from the disk if need be. It stays valid until the next trim.
func (t *keyTable) get(key store.Key) (*entry, error) {
	if e := t.entries[key.Space][key.Name]; e != nil {
		e.used = true
		return e, nil
	}
	// The name may point into a buffer that the caller reuses.
	e := &entry{key: key.Space.Key(strings.Clone(key.Name))}
	t.keyBuffer = appendRecordKey(t.keyBuffer[:0], key)
	var err error
	e.onDisk, err = t.disk.get(t.keyBuffer, func(value []byte) (err error) {
		e.record, err = decodeRecord(value, t.blobs)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading key %q: %w", key.Name, err)
	}
	e.storedBlobs = e.blobIDs()
	t.entries[key.Space][e.key.Name] = e
	t.reweigh(e)
	return e, nil
}

// reweigh counts an entry's memory anew.
func (t *keyTable) reweigh(e *entry) {
	weight := entryOverhead + int64(len(e.key.Name)) + e.memSize()
	if e.dirty {
		t.dirtyBytes += weight - e.weight
	} else {
		t.cleanBytes += weight - e.weight
	}
	e.weight = weight
}

func (t *keyTable) markChanged(e *entry) {
	if e.changed = true; !e.dirty {
		e.dirty = true
		t.dirty = append(t.dirty, e)
		t.cleanBytes -= e.weight
		t.dirtyBytes += e.weight
	}
}

// markSaved makes clean the entries that a checkpoint wrote and that have not changed since.
func (t *keyTable) markSaved() {
	var stillDirty []*entry
	for _, e := range t.dirty {
		if e.changed {
			stillDirty = append(stillDirty, e)
			continue
		}
		e.dirty = false
		t.dirtyBytes -= e.weight
		t.cleanBytes += e.weight
	}
	t.dirty, t.indexed = stillDirty, 0
	t.ordered.Clear()
}

// trim evicts clean entries down to the budget, and leaves the rest of that to
// blobs. A map's random order stands in for a clock hand.
func (t *keyTable) trim() {
	// visit bounds the work in one space, so that a small one is not emptied for a large one.
	const visit = 64
	for t.cleanBytes > t.limit/2 {
		t.evictFrom = (t.evictFrom + 1) % store.Spaces
		entries := t.entries[t.evictFrom]
		left := min(visit, 1+len(entries)/visit)
		for name, e := range entries {
			if !e.dirty && !e.used {
				delete(entries, name)
				t.cleanBytes -= e.weight
			}
			e.used = false
			if left--; left == 0 {
				break
			}
		}
	}
	if limit := t.limit - t.cleanBytes; limit != t.blobs.limit.Load() {
		t.blobs.limit.Store(limit)
	}
}

// scan implements [store.Reader.Scan] by merging the dirty entries into the disk's records.
func (t *keyTable) scan(space store.Space, from, to string, visit func(string, store.Info) bool) error {
	first, end := space.Key(from), space.Key(to)
	if to == "" {
		end = (space + 1).Key("")
	}
	if compareKeys(first, end) >= 0 {
		return nil
	}
	for ; t.indexed < len(t.dirty); t.indexed++ {
		t.ordered.Set(t.dirty[t.indexed])
	}
	dirty := t.ordered.Iter()
	defer dirty.Release()
	inRange := func(valid bool) bool { return valid && compareKeys(dirty.Item().key, end) < 0 }

	return t.disk.iterate(appendRecordKey(nil, first), appendRecordKey(nil, end), func(stored *pebble.Iterator) error {
		hasDirty, hasStored := inRange(dirty.Seek(&entry{key: first})), stored.First()
		for more := true; more && (hasDirty || hasStored); {
			if hasDirty && (!hasStored || dirty.Item().key.Name <= string(stored.Key()[2:])) {
				e := dirty.Item()
				if hasStored && e.key.Name == string(stored.Key()[2:]) {
					hasStored = stored.Next()
				}
				more, hasDirty = e.kind == store.None || visit(e.key.Name, e.info()), inRange(dirty.Next())
				continue
			}
			value, err := stored.ValueAndErr()
			d := decoder{rest: value}
			name, info := parseRecordKey(stored.Key()).Name, d.info()
			if err = cmp.Or(err, d.err); err != nil {
				return fmt.Errorf("reading key %q: %w", name, err)
			}
			more, hasStored = visit(name, info), stored.Next()
		}
		return nil
	})
}
