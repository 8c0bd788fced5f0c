package local

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// Check implements [store.Store]. It takes a checkpoint and holds off the next,
// so that the records on disk stand still while it reads them.
func (s *Store) Check(ctx context.Context, report func(fault string)) error {
	s.checkpointing.Lock()
	defer s.checkpointing.Unlock()
	if err := s.checkpointLocked(); err != nil {
		return err
	}
	m, err := readManifest(s.disk)
	if err != nil {
		return err
	}
	listed := make(map[blobID]struct{})
	err = s.disk.each([]byte{recordPrefix}, []byte{recordPrefix + 1}, func(key, value []byte) error {
		m.counts[min(int(key[1]), store.Spaces-1)].Keys--
		if err := s.checkRecord(ctx, value, listed); err != nil && ctx.Err() == nil {
			k := parseRecordKey(key)
			report(fmt.Sprintf("key %q in space %d: %v", k.Name, k.Space, err))
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	for space, missing := range m.counts {
		if missing.Keys != 0 {
			report(fmt.Sprintf("the count of keys in space %d is off by %d", space, missing.Keys))
		}
	}
	return s.checkForLeaks(listed, report)
}

func (s *Store) checkRecord(ctx context.Context, value []byte, listed map[blobID]struct{}) error {
	r, err := decodeRecord(value, s.blobs)
	if err != nil || r.shards == nil {
		return err
	}
	for _, id := range r.blobIDs() {
		if _, twice := listed[id]; twice {
			err = fmt.Errorf("shard %d.%d belongs to another key too", id.run, id.index)
		}
		listed[id] = struct{}{}
	}
	for _, sl := range r.shards.slots {
		var shard *bitmap.Shard
		if err == nil && sl.blob != nil {
			shard, err = s.blobs.read(sl.blob)
		} else if err == nil {
			shard, err = sl.inline()
		}
		if err != nil || ctx.Err() != nil {
			return err
		}
		err = shard.Validate()
	}
	return err
}

// checkForLeaks reports blobs that no key lists and that nothing will delete.
func (s *Store) checkForLeaks(listed map[blobID]struct{}, report func(string)) error {
	var unlisted []blobID
	err := s.disk.iterate([]byte{blobPrefix}, []byte{blobPrefix + 1}, func(it *pebble.Iterator) error {
		for it.First(); it.Valid(); it.Next() {
			id := blobID{run(keyNumber(it.Key())), binary.BigEndian.Uint32(it.Key()[9:])}
			if _, ok := listed[id]; !ok && !s.garbage.knows(id) {
				unlisted = append(unlisted, id)
			}
		}
		return nil
	})
	for _, id := range unlisted {
		// A stage may have been abandoned since the iterator was made.
		if found, _ := s.disk.get(id.key(), func([]byte) error { return nil }); found {
			report(fmt.Sprintf("shard %d.%d belongs to no key", id.run, id.index))
		}
	}
	return err
}
