package local

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/cockroachdb/pebble/v2"
	"github.com/tidwall/btree"

	"github.com/rollcall/rollcall/internal/store"
)

// entry is a key in memory. It may say that the key is missing.
type entry struct {
	name  string
	table *spaceTable
	record

	// What the disk has for the key.
	storedBlobs    []blobID
	storedDeadline int64
	onDisk         bool

	dirty   bool // differs from the disk, so it cannot be evicted
	changed bool // since the running checkpoint froze it
	used    bool // since eviction last considered it
	inBulk  bool // the running transaction will log all of it

	// What the table has counted for it.
	counted keyCount
	weight  int64
}

// entryOverhead includes the entry's places in the map and the lists.
const entryOverhead = int64(unsafe.Sizeof(entry{})) + 64

func (e *entry) key() store.Key { return e.table.space.Key(e.name) }

// keyCount says whether an entry counts as a key, and as one that expires.
type keyCount struct{ keys, expiring int8 }

// usage is memory, in bytes.
type usage struct{ clean, dirty int64 }

func (u *usage) add(other usage, sign int64) {
	u.clean += sign * other.clean
	u.dirty += sign * other.dirty
}

// spaceTable is the keys of one space: those in memory laid over those on disk.
// Clearing the space replaces its table.
type spaceTable struct {
	space   store.Space
	entries map[string]*entry
	count   store.KeyCount
	// complete means that every key is in memory, so a miss needs no read.
	complete bool
	filter   nameFilter
	// cleared means that the records on disk are void, until a checkpoint deletes them.
	cleared bool

	usage usage
	total *usage // of all current tables

	dirty []*entry
	// ordered indexes dirty[:indexed]. It is filled by the next scan, so that
	// writers do not pay for an order that nobody asks for.
	ordered *btree.Map[string, *entry]
	indexed int

	deadlines deadlines
}

func newSpaceTable(space store.Space, count store.KeyCount, total *usage) *spaceTable {
	return &spaceTable{space: space, entries: make(map[string]*entry), count: count, complete: count.Keys == 0, total: total}
}

func (t *spaceTable) charge(e *entry, bytes int64) {
	u := usage{clean: bytes}
	if e.dirty {
		u = usage{dirty: bytes}
	}
	t.usage.add(u, +1)
	t.total.add(u, +1)
}

// reweigh counts an entry's memory anew.
func (e *entry) reweigh() {
	weight := entryOverhead + int64(len(e.name)) + e.memSize()
	e.table.charge(e, weight-e.weight)
	e.weight = weight
}

func (e *entry) keyCount() (c keyCount) {
	if e.kind != store.None {
		c.keys = 1
	}
	if e.deadline != 0 {
		c.expiring = 1
	}
	return c
}

// recount keeps the number of keys true after a write.
func (e *entry) recount() {
	if now := e.keyCount(); now != e.counted {
		e.table.count.Keys += int64(now.keys - e.counted.keys)
		e.table.count.Expiring += int64(now.expiring - e.counted.expiring)
		e.counted = now
	}
}

func (e *entry) setDirty(dirty bool) {
	e.table.charge(e, -e.weight)
	e.dirty = dirty
	e.table.charge(e, e.weight)
}

func (e *entry) markChanged() {
	if e.changed = true; !e.dirty {
		e.setDirty(true)
		e.table.dirty = append(e.table.dirty, e)
	}
}

func (e *entry) evict() {
	delete(e.table.entries, e.name)
	e.table.charge(e, -e.weight)
	if e.kind != store.None {
		e.table.complete = false
		e.table.filter.add(e.name)
	}
}

// markSaved makes clean the entries that a checkpoint wrote and that have not changed since.
func (t *spaceTable) markSaved() {
	var stillDirty []*entry
	// New ids would only push each other out of a cache that cannot hold them all.
	passing := t.space.IsUnordered() && !t.complete
	for _, e := range t.dirty {
		if e.changed {
			stillDirty = append(stillDirty, e)
		} else if e.setDirty(false); e.kind == store.None || passing {
			e.evict()
		}
	}
	t.dirty, t.ordered, t.indexed, t.cleared = stillDirty, nil, 0, false
	t.deadlines.restart(stillDirty)
}

// scan implements [store.Reader.Scan] by merging the dirty entries into the disk's records.
func (t *spaceTable) scan(d *disk, from, to string, visit func(string, store.Info) bool) error {
	if t.count.Keys == 0 || (to != "" && from >= to) {
		return nil
	}
	if t.ordered == nil {
		t.ordered = new(btree.Map[string, *entry])
	}
	for _, e := range t.dirty[t.indexed:] {
		t.ordered.Set(e.name, e)
	}
	t.indexed = len(t.dirty)
	dirty := t.ordered.Iter()
	inRange := func(valid bool) bool { return valid && (to == "" || dirty.Key() < to) }

	first, end := appendRecordKey(nil, t.space.Key(from)), appendRecordKey(nil, t.space.Key(to))
	if to == "" {
		_, end = spaceRange(recordPrefix, t.space)
	}
	return d.iterate(first, end, func(stored *pebble.Iterator) error {
		hasDirty, hasStored := inRange(dirty.Seek(from)), !t.cleared && stored.First()
		for more := true; more && (hasDirty || hasStored); {
			if hasDirty && (!hasStored || dirty.Key() <= string(stored.Key()[2:])) {
				e := dirty.Value()
				if hasStored && e.name == string(stored.Key()[2:]) {
					hasStored = stored.Next()
				}
				more, hasDirty = e.kind == store.None || visit(e.name, e.info()), inRange(dirty.Next())
				continue
			}
			value, err := stored.ValueAndErr()
			in := newDecoder(value)
			name, info := parseRecordKey(stored.Key()).Name, in.info()
			if err = cmp.Or(err, in.Err); err != nil {
				return fmt.Errorf("reading key %q: %w", name, err)
			}
			more, hasStored = visit(name, info), stored.Next()
		}
		return nil
	})
}
