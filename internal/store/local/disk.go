package local

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// disk is one opening of the Pebble database.
type disk struct {
	home    *home
	options *pebble.Options
	fuse    fuse
	logs    logRecycling

	open      sync.RWMutex          // held for reading by every use of db
	db        *pebble.DB            // nil once closed
	whyClosed atomic.Pointer[error] // set first

	unflushed   atomic.Int64 // bytes committed since opening
	compactions compactions
}

func markCorrupt(err error) error {
	if pebble.IsCorruptionError(err) && !errors.Is(err, store.ErrCorrupt) {
		return fmt.Errorf("%w: %w", store.ErrCorrupt, err)
	}
	return err
}

// use runs f unless the disk is closed, where Pebble would panic.
func (d *disk) use(f func(*pebble.DB) error) error {
	d.open.RLock()
	defer d.open.RUnlock()
	if d.db == nil {
		return *d.whyClosed.Load()
	}
	return markCorrupt(f(d.db))
}

// change is use for writing, whose failure only the fuse may know of.
func (d *disk) change(f func(*pebble.DB) error) error {
	if err := d.fuse.err(); err != nil {
		return err
	}
	err := d.use(f)
	return cmp.Or(d.fuse.err(), markFull(err))
}

// get passes a key's value to read, if there is one. The value is valid only during the call.
func (d *disk) get(key []byte, read func(value []byte) error) (found bool, err error) {
	err = d.use(func(db *pebble.DB) error {
		value, closer, err := db.Get(key)
		if errors.Is(err, pebble.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		found = true
		return errors.Join(read(value), closer.Close())
	})
	return found, err
}

// iterate passes an iterator over [from, to) to walk.
func (d *disk) iterate(from, to []byte, walk func(*pebble.Iterator) error) error {
	return d.use(func(db *pebble.DB) error {
		it, err := db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
		if err != nil {
			return err
		}
		return errors.Join(walk(it), it.Close())
	})
}

// each visits every key in [from, to).
func (d *disk) each(from, to []byte, visit func(key, value []byte) error) error {
	return d.iterate(from, to, func(it *pebble.Iterator) error {
		for it.First(); it.Valid(); it.Next() {
			if err := d.ending(); err != nil {
				return err
			}
			value, err := it.ValueAndErr()
			if err == nil {
				err = visit(it.Key(), value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ending tells a long read to give up, since transactions wait for the next session.
func (d *disk) ending() error {
	if why := d.whyClosed.Load(); why != nil {
		return *why
	}
	if d.options.ReadOnly {
		return nil
	}
	return d.fuse.err()
}

// write commits the batch that fill makes. Adding to a batch cannot fail.
// Commits become durable in order, so a synced one covers those before it.
func (d *disk) write(durability *pebble.WriteOptions, fill func(*pebble.Batch)) error {
	return d.change(func(db *pebble.DB) error {
		batch := db.NewBatch()
		fill(batch)
		d.unflushed.Add(int64(batch.Len()))
		if err := batch.Commit(durability); err != nil {
			return err
		}
		return batch.Close()
	})
}

// close makes later calls fail with why.
func (d *disk) close(why error) error {
	// maxReplayed is how much of Pebble's own log is quicker to replay than to flush.
	const maxReplayed = 256 << 10
	d.whyClosed.Store(&why)
	d.compactions.cancel(why)
	d.open.Lock()
	defer d.open.Unlock()
	if d.db == nil {
		return nil
	}
	var err error
	if d.fuse.err() == nil && d.unflushed.Load() > maxReplayed {
		err = d.db.Flush()
	}
	err = errors.Join(err, d.db.Close())
	d.db = nil
	return err
}
