package local

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// manifest describes the last checkpoint.
type manifest struct {
	seq      uint64 // the last transaction that the records include
	nextRun  run
	openRuns []run
}

func (m manifest) encode() []byte {
	data := appendNumbers(nil, m.seq, uint64(m.nextRun), uint64(len(m.openRuns)))
	for _, r := range m.openRuns {
		data = appendNumbers(data, uint64(r))
	}
	return data
}

func readManifest(d *disk) (manifest, error) {
	m := manifest{nextRun: 1}
	_, err := d.get([]byte{manifestPrefix}, func(value []byte) error {
		in := decoder{rest: value}
		m.seq, m.nextRun = in.number(), run(in.number())
		for range in.length() {
			m.openRuns = append(m.openRuns, run(in.number()))
		}
		return in.err
	})
	return m, err
}

// checkpoint is one cut through all changed keys, on its way to the disk.
type checkpoint struct {
	manifest
	keys      []frozenKey
	published []publishedRun
	logBytes  int64

	blobs   runWriter
	garbage map[blobID]struct{}
}

// frozenKey is an entry as it was at the cut.
type frozenKey struct {
	entry  *entry    // only its key, storedBlobs and onDisk may be read without the lock
	record           // as it is written, with blobs for its large shards
	cut    *shardSet // as it was in memory
}

// checkpoint writes every changed key to the disk and drops the log that led
// there. If it fails, the keys stay dirty and the log stays whole.
func (s *Store) checkpoint() error {
	s.checkpointing.Lock()
	defer s.checkpointing.Unlock()
	return s.checkpointLocked()
}

func (s *Store) checkpointLocked() error {
	c := s.cut()
	if c == nil {
		return s.garbage.sweep()
	}
	// The records must not show a transaction whose log write could still fail.
	err := s.log.wait(c.seq)
	if err == nil {
		err = c.writeBlobs(s.blobs)
	}
	if err != nil {
		c.blobs.out.discard()
		s.garbage.abandon(c.blobs.run)
	} else {
		// Should this fail, it may have reached the disk all the same, so the blobs are kept.
		err = c.writeRecords(s.disk)
	}
	if s.finish(c, err); err != nil {
		return fmt.Errorf("checkpoint: %w", err)
	}
	err = s.disk.write(pebble.NoSync, func(b *pebble.Batch) {
		_ = b.DeleteRange(numberedKey(logPrefix, 0), numberedKey(logPrefix, c.seq+1), nil)
	})
	return errors.Join(err, s.garbage.sweep())
}

// cut freezes the changed keys, or returns nil if there are none.
func (s *Store) cut() *checkpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.keys.dirty) == 0 {
		return nil
	}
	c := &checkpoint{
		keys:     make([]frozenKey, len(s.keys.dirty)),
		logBytes: s.logBytes,
		blobs:    runWriter{run: s.garbage.openRun(), out: sortedWriter{disk: s.disk}},
		garbage:  make(map[blobID]struct{}),
	}
	c.seq = s.seq
	c.nextRun, c.openRuns, c.published = s.garbage.cut(c.blobs.run)
	for i, e := range s.keys.dirty {
		c.keys[i], e.changed = frozenKey{e, e.freeze(), e.shards}, false
	}
	return c
}

// writeBlobs moves large resident shards to blobs, and works out which older
// blobs are garbage: any that a changed key listed or a stage wrote, and that
// no changed key lists now.
func (c *checkpoint) writeBlobs(cache *blobCache) error {
	for _, p := range c.published {
		for index := range p.blobs {
			c.garbage[blobID{p.run, index}] = struct{}{}
		}
	}
	for _, k := range c.keys {
		for _, id := range k.entry.storedBlobs {
			c.garbage[id] = struct{}{}
		}
	}
	var encoded []byte
	for i := range c.keys {
		k := &c.keys[i]
		if k.cut == nil {
			continue
		}
		for at, sl := range k.cut.slots {
			if sl.blob != nil {
				delete(c.garbage, sl.blob.id)
				continue
			}
			if fitsInRecord(sl.resident) {
				continue
			}
			shard := sl.resident.Packed()
			encoded = shard.AppendEncoded(encoded[:0])
			packed, err := c.blobs.write(shard, encoded)
			if err != nil {
				return err
			}
			cache.add(packed.blob, shard) // What was just written is likely to be read.
			k.shards = k.shards.thawed()
			k.shards.put(k.cut.numbers[at], packed)
		}
	}
	return c.blobs.flush()
}

func (c *checkpoint) writeRecords(d *disk) error {
	out := sortedWriter{disk: d}
	var key, value []byte
	for id := range c.garbage {
		value = id.appendTo(value)
	}
	if len(value) > 0 {
		out.set(numberedKey(garbagePrefix, uint64(c.blobs.run)), value)
	}
	order := make([]*frozenKey, len(c.keys))
	for i := range c.keys {
		order[i] = &c.keys[i]
	}
	slices.SortFunc(order, func(a, b *frozenKey) int { return compareKeys(a.entry.key, b.entry.key) })
	for _, k := range order {
		if key = appendRecordKey(key[:0], k.entry.key); k.kind != store.None {
			value = k.appendTo(value[:0])
			out.set(key, value)
		} else if k.entry.onDisk {
			out.delete(key)
		}
	}
	out.set([]byte{manifestPrefix}, c.encode())
	return out.commit(pebble.Sync)
}

// finish brings memory into line with a checkpoint's outcome.
func (s *Store) finish(c *checkpoint, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.roomMade.Broadcast()
	if s.checkpointErr = err; err != nil {
		for _, k := range c.keys {
			k.entry.onDisk = true // It may be, so a deletion must be written.
		}
		return
	}
	for i := range c.keys {
		k := &c.keys[i]
		e := k.entry
		e.storedBlobs, e.onDisk = k.blobIDs(), k.kind != store.None
		if k.shards != k.cut {
			e.useBlobs(k.cut, k.shards)
			s.keys.reweigh(e)
		}
	}
	s.keys.markSaved()
	s.keys.trim()
	s.logBytes -= c.logBytes
	s.garbage.retire(c.blobs.run, len(c.published), c.garbage)
}

// useBlobs swaps each resident shard that has not changed since the cut for its blob.
func (e *entry) useBlobs(cut, written *shardSet) {
	if e.shards == nil {
		return
	}
	e.shards = e.shards.thawed()
	for at, number := range cut.numbers {
		now, found := e.shards.find(number)
		if was := cut.slots[at].resident; found && was != nil && e.shards.slots[now].resident == was {
			e.shards.put(number, written.slots[at])
		}
	}
}
