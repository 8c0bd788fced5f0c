package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// Salvage removes damage from the files, if it is only in indexes or deleted data.
// Deleting those is not enough, since Pebble reads what it drops. So it copies
// everything else, and replaces all tables with the copy, while transactions wait.
// It changes nothing if the files are sound, or if a key itself is damaged.
func (s *Store) Salvage(ctx context.Context) error {
	err := s.shared.Load().disk.each(nil, nil, func(_, _ []byte) error { return ctx.Err() })
	if !errors.Is(err, store.ErrCorrupt) {
		return err
	}
	// A damaged key that has been deleted since is then out of the way.
	if err := s.checkpoint(); err != nil && !errors.Is(err, store.ErrCorrupt) {
		return err
	}
	s.paused(func() {
		if err = errors.Join(s.refusal, s.log.wait(s.seq)); err != nil {
			return
		}
		// The first new session ends the stages, whose blobs the copy would miss.
		if err = s.reloadToWrite(); err == nil {
			err = s.replaceTables(ctx)
			err = errors.Join(err, s.reloadToWrite())
		}
	})
	return err
}

func (s *Store) replaceTables(ctx context.Context) error {
	c := &tableCopy{disk: s.disk, out: sortedWriter{disk: s.disk}}
	defer c.discard()
	blobs, err := s.primaryBlobs()
	for _, id := range blobs {
		if err == nil {
			_, err = s.disk.get(id.key(), func(value []byte) error { return errors.Join(c.add(id.key(), value), ctx.Err()) })
		}
	}
	if err == nil {
		err = c.addAllButBlobs()
	}
	if err != nil {
		return fmt.Errorf("copying what cannot be built again: %w", err)
	}
	return s.disk.change(func(db *pebble.DB) error {
		_, err := db.IngestAndExcise(ctx, c.paths, nil, nil, pebble.KeyRange{Start: []byte{blobPrefix}, End: []byte{logPrefix + 1}})
		return err
	})
}

// primaryBlobs lists in order the blobs that the log publishes, and those of records that are not derived.
func (s *Store) primaryBlobs() ([]blobID, error) {
	ids := make(map[blobID]struct{})
	for _, p := range s.garbage.published {
		for index := range p.blobs {
			ids[blobID{p.run, index}] = struct{}{}
		}
	}
	err := s.disk.eachPrimary(recordPrefix, func(_, value []byte) error {
		r, err := decodeRecord(value, nil)
		for _, id := range r.blobIDs() {
			ids[id] = struct{}{}
		}
		return err
	})
	return slices.SortedFunc(maps.Keys(ids), blobID.compare), err
}

// eachPrimary visits the records or the deadlines of all spaces but the derived ones.
func (d *disk) eachPrimary(prefix byte, visit func(key, value []byte) error) error {
	first, last := store.Database(0).Derived(), store.Database(store.Databases-1).Derived()
	if err := d.each([]byte{prefix}, []byte{prefix, byte(first)}, visit); err != nil {
		return err
	}
	return d.each([]byte{prefix, byte(last) + 1}, []byte{prefix + 1}, visit)
}

// tableCopy writes ascending keys to tables that Pebble can take all at once.
type tableCopy struct {
	disk  *disk
	out   sortedWriter
	paths []string
}

func (c *tableCopy) add(key, value []byte) error {
	if c.out.table == nil {
		if err := c.out.startTable(); err != nil {
			return markFull(err)
		}
	}
	if c.out.add(pebble.InternalKeyKindSet, key, value); c.out.size > maxTableBytes {
		return c.endTable()
	}
	return c.out.err
}

func (c *tableCopy) endTable() error {
	if c.out.table == nil {
		return nil
	}
	err := errors.Join(c.out.err, markFull(c.out.table.Close()))
	c.paths, c.out = append(c.paths, c.out.path), sortedWriter{disk: c.disk}
	return err
}

func (c *tableCopy) addAllButBlobs() error {
	m, err := readManifest(c.disk)
	if err != nil {
		return err
	}
	for n := range store.Databases {
		m.counts[store.Database(n).Derived()] = store.KeyCount{}
	}
	return errors.Join(
		c.disk.eachPrimary(recordPrefix, c.add),
		c.add([]byte{manifestPrefix}, m.encode()),
		c.disk.eachPrimary(deadlinePrefix, c.add),
		c.disk.each(numberedKey(logPrefix, m.seq+1), []byte{logPrefix + 1}, c.add),
		c.endTable(),
	)
}

func (c *tableCopy) discard() {
	c.out.discard()
	for _, path := range c.paths {
		_ = c.disk.home.FS.Remove(path) // Gone already if Pebble took it.
	}
}
