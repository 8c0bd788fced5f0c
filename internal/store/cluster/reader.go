package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// tx is the running transaction. It works on the store's view.
type tx struct {
	s      *Store
	locked bool
	now    time.Time
	err    error

	expiring []store.Key // their observers are running, and may read them

	logged, private batch
	shared          batch          // private ops of earlier transactions, which go to the log
	before          *view          // nil until the first write
	told            []store.Change // what undoing must tell the observers
}

func (t *tx) Err() error { return t.err }

func (t *tx) Now() time.Time { return t.now }

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// record looks a key up, and deletes it first if its deadline has passed.
func (t *tx) record(key store.Key) *record {
	if t.err != nil {
		return missing
	}
	r, err := t.s.view.get(key)
	if t.fail(err); err != nil {
		return missing
	}
	if !r.Expired(t.now) || slices.Contains(t.expiring, key) {
		return r
	}
	t.expiring = append(t.expiring, key)
	for _, observer := range t.s.observers {
		t.fail(observer.Expiring(t, key))
	}
	t.write(op{code: opDelete, key: key})
	t.expiring = t.expiring[:len(t.expiring)-1]
	return missing
}

func (t *tx) value(r *record) *value {
	v, err := t.s.blobs.value(r)
	if t.fail(err); err != nil {
		return missing.value
	}
	return v
}

func (t *tx) shards(key store.Key) *shardSet {
	r := t.record(key)
	if r.Kind != store.Bits {
		r = missing
	}
	return t.s.view.shardsOf(t.value(r))
}

func (t *tx) Info(key store.Key) store.Info { return t.record(key).Info }

func (t *tx) Bytes(key store.Key) []byte { return t.value(t.record(key)).bytes }

func (t *tx) Bitmap(key store.Key) store.Bitmap { return t.shards(key) }

func (t *tx) HasBit(key store.Key, offset uint64) bool {
	set, err := t.shards(key).differing([]uint64{offset}, false)
	t.fail(err)
	return len(set) == 1
}

// Expect fetches ids, or records and the shards of their bits, together. Damage is left for their use to report.
func (t *tx) Expect(space store.Space, hints []store.Hint) {
	if t.err != nil {
		return
	}
	v := &t.s.view
	var (
		names []string
		paths []path
	)
	for i, hint := range hints {
		if i > 0 && hint.Name == hints[i-1].Name {
			continue
		}
		p := pathOf(space.Key(hint.Name))
		if _, changed := v.changed.Get(p); !changed {
			names, paths = append(names, hint.Name), append(paths, p)
		}
	}
	if space.IsUnordered() {
		t.fail(v.ids.fetch(names))
		return
	}
	var err error
	if v.expected, err = v.blobs.findAll(v.root, paths); err != nil {
		t.fail(unlessCorrupt(err))
		return
	}
	wanted := make(map[blobID]struct{})
	for _, hint := range hints {
		if r, err := v.get(space.Key(hint.Name)); err == nil && r.value != nil && r.Kind == store.Bits {
			number, _ := bitmap.Locate(hint.Offset)
			wanted[r.value.shards.find(number).blob] = struct{}{}
		}
	}
	_, err = v.blobs.loadShards(slices.Collect(maps.Keys(wanted)))
	t.fail(unlessCorrupt(err))
}

var errUnordered = fmt.Errorf("a cluster cannot list the dictionary by id: %w", errors.ErrUnsupported)

func (t *tx) Count(space store.Space) store.KeyCount { return t.s.view.counts[space] }

func (t *tx) Hold() (release func()) { return t.s.holds.add(t.s.manifest.folds) }

func (t *tx) Scan(space store.Space, from, to string, visit func(string, store.Info) bool) {
	if space.IsUnordered() {
		t.fail(errUnordered)
	}
	if t.err == nil {
		t.fail(t.s.view.scan(space, from, to, func(p path, r *record) bool { return visit(p.key().Name, r.Info) }))
	}
}
