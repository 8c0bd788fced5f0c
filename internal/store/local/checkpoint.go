package local

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// checkpoint is one cut through all changed keys, on its way to the disk.
type checkpoint struct {
	manifest
	spaces    []frozenSpace
	published []publishedRun
	backlog   backlog

	blobs   runWriter
	garbage map[blobID]struct{}
}

// frozenSpace is the changes to one space as they were at the cut.
type frozenSpace struct {
	table   *spaceTable
	cleared bool
	keys    []frozenKey
}

type frozenKey struct {
	entry  *entry    // only its name, and what it says of the disk, may be read without the lock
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
	if s.refusal != nil {
		return s.unreadable // The log has all that counts.
	}
	if err := s.disk.awaitCompactions(); err != nil {
		return err
	}
	c := s.cut()
	if c == nil {
		return s.garbage.sweep()
	}
	// The records must not show a transaction whose log write could still fail.
	err := s.log.wait(c.seq)
	if err == nil {
		err = c.findGarbage(s.disk)
	}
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
	c := &checkpoint{backlog: s.backlog, garbage: make(map[blobID]struct{})}
	for space, table := range s.keys.spaces {
		if c.counts[space] = table.count; len(table.dirty) == 0 && !table.cleared {
			continue
		}
		frozen := frozenSpace{table: table, cleared: table.cleared, keys: make([]frozenKey, len(table.dirty))}
		for i, e := range table.dirty {
			frozen.keys[i], e.changed = frozenKey{e, e.freeze(), e.shards}, false
		}
		c.spaces = append(c.spaces, frozen)
	}
	if len(c.spaces) == 0 && c.backlog == (backlog{}) {
		return nil
	}
	c.seq, c.blobs = s.seq, runWriter{run: s.garbage.openRun(), out: sortedWriter{disk: s.disk}}
	c.nextRun, c.openRuns, c.published = s.garbage.cut(c.blobs.run)
	return c
}

// finish brings memory into line with a checkpoint's outcome.
func (s *Store) finish(c *checkpoint, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.roomMade.Broadcast()
	if s.checkpointErr = err; err != nil {
		for k := range c.allKeys() {
			k.entry.onDisk = true // It may be, so a deletion must be written.
		}
		return
	}
	for k := range c.allKeys() {
		e := k.entry
		e.storedBlobs, e.storedDeadline, e.onDisk = k.blobIDs(), k.deadline, k.kind != store.None
		if k.shards != k.cut {
			e.useBlobs(k.cut, k.shards)
		}
	}
	for _, space := range c.spaces {
		space.table.markSaved()
	}
	s.keys.trim()
	s.backlog.add(c.backlog, -1)
	s.garbage.retire(c.blobs.run, len(c.published), c.garbage)
}

// useBlobs swaps each resident shard that has not changed since the cut for its stored form.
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
	e.reweigh()
}
