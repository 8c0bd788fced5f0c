package cluster

import (
	"encoding/binary"

	"github.com/tidwall/btree"

	"github.com/rollcall/rollcall/internal/store"
)

// deadlines is a space of the store's own. It has an empty key for each key that expires, soonest first.
const deadlines = store.Space(store.Spaces)

func deadlineKey(deadline int64, key store.Key) store.Key {
	return deadlines.Key(string(binary.BigEndian.AppendUint64(nil, uint64(deadline))) + string(pathOf(key)))
}

func parseDeadlineKey(name string) (deadline int64, key store.Key) {
	return int64(binary.BigEndian.Uint64([]byte(name[:8]))), path(name[8:]).key()
}

// summary is what is known of all keys without reading any.
type summary struct {
	counts [deadlines + 1]store.KeyCount
	// version is that of the last transaction.
	version uint64
	// soonest is no later than any deadline, and zero if there is none.
	soonest int64
}

// A view is the store's keys: a tree, and what some ops have changed since.
type view struct {
	blobs *blobs
	ids   *idTable
	root  blobID

	summary
	changed *btree.Map[path, *record]
	cleared [deadlines + 1]bool // the tree's keys in these spaces are gone
	adopted []blobRange
	// expected is what the running transaction has fetched ahead from the tree. The cache might not admit it.
	expected map[path]*record
}

func (s *Store) newView(m manifest) view {
	return view{blobs: s.blobs, ids: s.ids, root: m.root, summary: m.summary, changed: new(btree.Map[path, *record])}
}

// fork returns a view that later changes to this one leave alone.
func (v *view) fork() view {
	fork := *v
	fork.changed = v.changed.Copy()
	return fork
}

func (v *view) get(key store.Key) (*record, error) {
	p := pathOf(key)
	switch r, changed := v.changed.Get(p); {
	case changed:
		return r, nil
	case v.cleared[key.Space]:
		return missing, nil
	case key.Space.IsUnordered():
		return v.ids.get(key.Name)
	case v.expected[p] != nil:
		return v.expected[p], nil
	}
	return v.blobs.find(v.root, p)
}

// scan is [store.Reader.Scan].
func (v *view) scan(space store.Space, from, to string, visit func(path, *record) bool) error {
	first, end := pathRange(space, from, to)
	changes := v.changed.Iter()
	left := changes.Seek(first)
	// visitChanges visits those before a path, and reports whether to go on.
	visitChanges := func(before path) bool {
		for ; left && changes.Key() < before; left = changes.Next() {
			if changes.Value().exists() && !visit(changes.Key(), changes.Value()) {
				return false
			}
		}
		return true
	}
	if !v.cleared[space] {
		more, err := v.blobs.scan(v.root, first, end, func(p path, r *record) bool {
			return visitChanges(p) && ((left && changes.Key() == p) || visit(p, r))
		})
		if !more {
			return err
		}
	}
	visitChanges(end)
	return nil
}

// put replaces a key's record, and keeps the summary and the deadlines in step.
func (v *view) put(key store.Key, old, next *record) {
	v.changed.Set(pathOf(key), next)
	count := &v.counts[key.Space]
	count.Keys += oneIf(next.exists()) - oneIf(old.exists())
	if old.Deadline == next.Deadline {
		return
	}
	count.Expiring += oneIf(next.Deadline != 0) - oneIf(old.Deadline != 0)
	if old.Deadline != 0 {
		v.changed.Set(pathOf(deadlineKey(old.Deadline, key)), missing)
	}
	if next.Deadline != 0 {
		v.changed.Set(pathOf(deadlineKey(next.Deadline, key)), marker)
		if v.soonest == 0 || next.Deadline < v.soonest {
			v.soonest = next.Deadline
		}
	}
}

var marker = &record{Info: store.Info{Kind: store.Bytes}, value: new(value)}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// clear leaves the deadlines of the space's keys, which Reap removes in time.
func (v *view) clear(space store.Space) {
	first, end := pathRange(space, "", "")
	for more := true; more; {
		changes := v.changed.Iter()
		if more = changes.Seek(first) && changes.Key() < end; more {
			v.changed.Delete(changes.Key())
		}
	}
	v.cleared[space], v.counts[space] = true, store.KeyCount{}
}

// anyDue reports whether a key may have expired.
func (v *view) anyDue(unixMilli int64) bool { return v.soonest != 0 && v.soonest < unixMilli }
