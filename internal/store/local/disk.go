package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// disk is the Pebble database. It turns Pebble's panics, on a failed commit
// and on use after Close, into errors.
type disk struct {
	fs      vfs.FS
	dir     string
	options *pebble.Options
	logs    logRecycling
	tables  atomic.Uint64 // numbers the files in stagingDir

	open sync.RWMutex // held for reading by every use of db
	db   *pebble.DB   // nil once closed

	committing sync.Mutex // one commit at a time, so that none follows a failed one
	failed     error      // guarded by committing
	unflushed  int        // bytes committed since opening; guarded by committing
}

func openDisk(dir string, opts Options, limits budget) (*disk, error) {
	path := opts.FS.PathJoin(dir, pebbleDir)
	if err := errors.Join(opts.FS.MkdirAll(path, 0o700), syncDirectory(opts.FS, dir)); err != nil {
		return nil, err
	}
	lock, err := lockDirectory(opts.FS, path, opts.LockWait)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", dir, err)
	}
	d := &disk{fs: opts.FS, dir: dir, options: pebbleOptions(opts, limits, lock)}
	d.logs.FS, d.options.FS = d.options.FS, &d.logs
	staging := opts.FS.PathJoin(dir, stagingDir)
	if err = errors.Join(opts.FS.RemoveAll(staging), opts.FS.MkdirAll(staging, 0o700)); err == nil {
		d.db, err = pebble.Open(path, d.options)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", dir, markCorrupt(err)), lock.Close())
	}
	return d, nil
}

func lockDirectory(fsys vfs.FS, path string, wait time.Duration) (*pebble.Lock, error) {
	for deadline := time.Now().Add(wait); ; time.Sleep(10 * time.Millisecond) {
		lock, err := pebble.LockDirectory(path, fsys)
		// Failing to make the lock file names its path; failing to lock it does not.
		if _, unusable := errors.AsType[*fs.PathError](err); unusable {
			return nil, fmt.Errorf("not writable: %w", err)
		}
		if err == nil {
			return lock, nil
		}
		if time.Now().After(deadline) {
			return nil, ErrLocked
		}
	}
}

func markCorrupt(err error) error {
	if pebble.IsCorruptionError(err) {
		return fmt.Errorf("%w: %w", store.ErrCorrupt, err)
	}
	return err
}

// use runs f unless the disk is closed.
func (d *disk) use(f func(*pebble.DB) error) (err error) {
	d.open.RLock()
	defer d.open.RUnlock()
	if d.db == nil {
		return store.ErrClosed
	}
	defer func() {
		if cause := recover(); cause != nil {
			fatal, ok := cause.(fatalError)
			if !ok {
				panic(cause)
			}
			err = fatal
		}
	}()
	return markCorrupt(f(d.db))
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

// write commits the batch that fill makes. Adding to a batch cannot fail.
// Commits become durable in order, so a synced one covers those before it.
func (d *disk) write(durability *pebble.WriteOptions, fill func(*pebble.Batch)) error {
	d.committing.Lock()
	defer d.committing.Unlock()
	if d.failed == nil {
		d.failed = d.use(func(db *pebble.DB) error {
			batch := db.NewBatch()
			fill(batch)
			d.unflushed += batch.Len()
			if err := batch.Commit(durability); err != nil {
				return err
			}
			return batch.Close()
		})
	}
	return d.failed
}

// freeBytes returns the free space, if the file system tells.
func (d *disk) freeBytes() (free int64, known bool) {
	usage, err := d.fs.GetDiskUsage(d.dir)
	return int64(usage.AvailBytes), err == nil
}

func (d *disk) compact(ctx context.Context) error {
	if err := d.use((*pebble.DB).Flush); err != nil {
		return err
	}
	// Pebble moves a table that overlaps no other as it is, with the names of its
	// deleted keys. Deleting two keys that never exist makes one that overlaps every record.
	err := d.write(pebble.NoSync, func(b *pebble.Batch) {
		_ = b.Delete([]byte{recordPrefix}, nil)
		_ = b.Delete([]byte{recordPrefix + 1}, nil)
	})
	if err != nil {
		return err
	}
	return d.use(func(db *pebble.DB) error {
		if err := errors.Join(db.Flush(), db.Compact(ctx, []byte{0}, []byte{0xff}, true), d.logs.renew(db, d.options)); err != nil {
			return err
		}
		// Replaced files are deleted in the background, and the caller wants the space now.
		// Pebble's own readers let go of them in a moment. A long one of ours is not waited for.
		for deadline := time.Now().Add(time.Second); db.Metrics().Table.ZombieCount > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		db.TestOnlyWaitForCleaning()
		return nil
	})
}

func (d *disk) close() error {
	// maxReplayed is how much of Pebble's own log is quicker to replay than to flush.
	const maxReplayed = 256 << 10
	d.committing.Lock()
	defer d.committing.Unlock()
	d.open.Lock()
	defer d.open.Unlock()
	var err error
	if d.failed == nil && d.unflushed > maxReplayed {
		err = d.db.Flush()
	}
	err = errors.Join(err, d.db.Close(), d.options.Lock.Close())
	d.db = nil
	return err
}
