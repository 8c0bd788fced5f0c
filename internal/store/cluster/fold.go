package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

// maxInlineValue keeps a day of 100 million users, or a page of the dictionary, inside its leaf.
const maxInlineValue = 4 << 10

// A folding turns the log up to one position into a new tree.
type folding struct {
	view
	stage *stage
	// garbage is the blobs that the old tree or the log had, and that the new tree has not.
	garbage map[blobID]struct{}
	written int64
}

// fold reports whether it ran, which it does not while another process folds.
func (s *Store) fold() (ran bool, err error) {
	claim, err := s.log.call(hinted, "claim")
	if err != nil || claim.IsNil() {
		return false, err
	}
	s.busy.Add(1)
	defer s.busy.Add(-1)
	if err = s.foldClaimed(); err != nil && !s.rounds.failing.Load() {
		_ = s.log.do(hinted, "unclaim") // Another process may fare better.
	}
	return err == nil, err
}

func (s *Store) foldClaimed() error {
	f := &folding{stage: s.newStage(), garbage: make(map[blobID]struct{})}
	defer f.stage.Close()
	var (
		old     manifest
		entries []entry
		at      position
	)
	release := func() {}
	// This returns once the replicas have the entries, so nothing is folded that a failover could undo.
	err := s.transact(false, func(t *tx) error {
		old, entries, at, release = s.manifest, s.entries, s.position, t.Hold()
		f.view = s.newView(old)
		return nil
	})
	defer release()
	if err == nil {
		err = f.replay(entries)
	}
	if err != nil {
		return err
	}
	next := manifest{folds: old.folds + 1, base: at.entries}
	if next.root, err = f.write(); err != nil {
		return err
	}
	next.summary = f.summary
	args := []string{old.name, f.stage.run.String(), number(at.entries), string(at.token), string(next.encode()), string(f.encodeGarbage())}
	if err := s.log.do(replicated, "fold", args...); err != nil {
		return err
	}
	f.stage.handOver()
	s.paceFolds(f.written)
	return nil
}

// write stores the view's changes, and returns the new root.
func (f *folding) write() (root blobID, err error) {
	if err := f.findSoonest(); err != nil {
		return root, err
	}
	edits, ids, err := f.edits()
	if err != nil {
		return root, err
	}
	drop := func(id blobID) { f.garbage[id] = struct{}{} }
	for _, adopted := range f.adopted {
		for _, id := range adopted.ids() {
			drop(id)
		}
	}
	var kept []blobID
	for i := range edits {
		if edits[i].record, err = f.stored(edits[i].record, func(id blobID) { kept = append(kept, id) }); err != nil {
			return root, err
		}
	}
	if root, err = (treeWriter{f.blobs, f.stage, drop}).write(f.root, edits); err != nil {
		return root, err
	}
	for _, id := range kept {
		delete(f.garbage, id)
	}
	if err := f.ids.write(f.version, ids); err != nil {
		return root, err
	}
	return root, f.stage.reserveAndFlush()
}

// edits lists what changes in the tree, in order, and what changes among the ids.
func (f *folding) edits() (tree, ids []edit, err error) {
	f.changed.Scan(func(p path, r *record) bool {
		if p.key().Space.IsUnordered() {
			ids = append(ids, edit{p, r})
		} else {
			tree = append(tree, edit{p, r})
		}
		return true
	})
	for space := range deadlines {
		if !f.cleared[space] {
			continue
		}
		first, end := pathRange(space, "", "")
		_, err := f.blobs.scan(f.root, first, end, func(p path, _ *record) bool {
			if _, changed := f.changed.Get(p); !changed {
				tree = append(tree, edit{p, missing})
			}
			return true
		})
		if err != nil {
			return nil, nil, err
		}
	}
	slices.SortFunc(tree, func(a, b edit) int { return cmp.Compare(a.path, b.path) })
	return tree, ids, nil
}

// stored returns a record as the tree keeps it, and passes the blobs that it has to keep.
func (f *folding) stored(r *record, keep func(blobID)) (*record, error) {
	next := *r
	if r.value != nil && r.Kind == store.Bits {
		shards, err := f.merged(r.value.shards)
		if err != nil {
			return nil, err
		}
		next.value, next.Size = &value{shards: shards}, shards.size()
	}
	if err := f.blobs.eachBlob(&next, keep); err != nil || r.value == nil {
		return &next, err
	}
	data := next.value.encode()
	body, err := f.stage.parcel(data, maxInlineValue)
	if f.written += int64(len(data)); body.pieces.count > 0 {
		next.value, next.pieces = nil, body.pieces
	}
	return &next, err
}

// merged returns the set with its flips written into blobs.
func (f *folding) merged(set *shardSet) (*shardSet, error) {
	next := &shardSet{blobs: f.blobs}
	for i, s := range set.shards {
		if s.hasFlips() {
			contents, err := set.Shard(set.numbers[i])
			if err == nil {
				s, err = f.stage.shard(contents)
			}
			// A shard whose blob is damaged keeps its flips, and goes on failing without holding up the rest.
			if err = unlessCorrupt(err); err != nil {
				return nil, err
			}
			if contents != nil && s.blob.exists() {
				f.blobs.shards.Set(s.blob, contents.Packed())
				f.written += int64(s.blobSize)
			}
		}
		next.add(set.numbers[i], s)
	}
	return next, nil
}

func (f *folding) encodeGarbage() (data []byte) {
	ids := slices.SortedFunc(maps.Keys(f.garbage), func(a, b blobID) int {
		return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.index, b.index))
	})
	for len(ids) > 0 {
		r := blobRange{first: ids[0]}
		for int(r.count) < len(ids) && ids[r.count] == (blobID{r.first.run, r.first.index + r.count}) {
			r.count++
		}
		data, ids = r.appendTo(data), ids[r.count:]
	}
	return sealed(data)
}

// collect deletes the garbage of each fold that no process reads from before.
func (s *Store) collect() error {
	for done := uint64(0); ; {
		// The wait for the replicas covers the fold too, so no failover brings back a root that needs these blobs.
		reply, err := s.log.call(replicated, "collect", number(done))
		if err != nil || reply.IsNil() {
			return err
		}
		done = uint64(redisnet.Number(redisnet.Element(reply, 0)))
		data, intact := unsealed(redisnet.Bytes(redisnet.Element(reply, 1)))
		var ids []blobID
		for d := (&store.Decoder{Rest: data}); intact && d.More(); {
			ids = append(ids, decodeBlobRange(d).ids()...)
		}
		if err := s.blobs.delete(ids); err != nil {
			return err
		}
	}
}

// sweep deletes the blobs that nobody will publish. It stores nothing, so it works on nodes that are out of memory.
func (s *Store) sweep() error {
	for done := ""; ; {
		reply, err := s.log.call(replicated, "sweep", done)
		if err != nil || reply.IsNil() {
			return err
		}
		done = redisnet.Text(redisnet.Element(reply, 0))
		id, _ := strconv.ParseUint(done, 36, 64)
		abandoned := blobRange{blobID{run: run(id)}, uint32(redisnet.Number(redisnet.Element(reply, 1)))}
		if err := s.blobs.delete(abandoned.ids()); err != nil {
			return err
		}
	}
}
