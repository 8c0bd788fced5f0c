package local

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// home is a data directory that this process has locked. Pebble may be opened in it many times.
type home struct {
	Options
	dir    string
	budget budget
	lock   *pebble.Lock
	tables atomic.Uint64 // numbers the files in stagingDir
	// failed gets a signal when a write to the disk fails.
	failed chan struct{}
}

func claim(dir string, opts Options) (*home, error) {
	h := &home{Options: opts, dir: dir, budget: divideMemory(opts.Memory), failed: make(chan struct{}, 1)}
	if _, err := h.FS.Stat(h.path(pebbleDir)); errors.Is(err, fs.ErrNotExist) {
		if err := h.FS.MkdirAll(h.path(pebbleDir), 0o700); err != nil {
			return nil, err
		}
	}
	for deadline := time.Now().Add(opts.LockWait); ; time.Sleep(10 * time.Millisecond) {
		var err error
		if h.lock, err = pebble.LockDirectory(h.path(pebbleDir), h.FS); err == nil {
			return h, nil
		}
		// Failing to make the lock file names its path; failing to lock it does not.
		if _, unusable := errors.AsType[*fs.PathError](err); unusable {
			return nil, fmt.Errorf("%s is not writable: %w", dir, err)
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s is %w", dir, ErrLocked)
		}
	}
}

func (h *home) path(names ...string) string {
	return h.FS.PathJoin(append([]string{h.dir}, names...)...)
}

// openDisk opens Pebble. If refusal is set, nothing is written and that is the error of every write.
func (h *home) openDisk(refusal error) (*disk, error) {
	if err := h.checkNothingIsMissing(); err != nil {
		return nil, fmt.Errorf("opening %s: %w", h.dir, err)
	}
	d := &disk{home: h, logs: logRecycling{FS: pebbleFS{h.FS}}}
	d.fuse.FS, d.fuse.blown = &d.logs, func() { signal(h.failed) }
	if refusal != nil {
		d.fuse.cause.Store(&refusal)
	}
	d.fuse.try(func() error {
		return errors.Join(h.FS.RemoveAll(h.path(stagingDir)), h.FS.MkdirAll(h.path(stagingDir), 0o700), syncDirectory(h.FS, h.dir))
	})
	d.options = pebbleOptions(d)
	d.options.ReadOnly = refusal != nil
	var err error
	if d.db, err = pebble.Open(h.path(pebbleDir), d.options); err != nil {
		err = fmt.Errorf("opening %s: %w", h.dir, markCorrupt(err))
	}
	if failure := d.fuse.err(); failure != nil && refusal == nil {
		if err == nil {
			_ = d.close(failure)
		}
		return nil, failure
	}
	if err != nil {
		return nil, err
	}
	d.logs.removeReplayed()
	return d, nil
}

// checkNothingIsMissing looks for the files whose loss Pebble would take for a
// database that has fewer writes, or none. It makes its options file after those.
func (h *home) checkNothingIsMissing() error {
	names, err := h.FS.List(h.path(pebbleDir))
	has := func(prefix, suffix string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) })
	}
	switch {
	case err != nil || !has("OPTIONS-", ""):
		return err
	case !has("marker.manifest.", ""):
		return fmt.Errorf("%w: the file %s/marker.manifest.* is missing", store.ErrCorrupt, pebbleDir)
	case !has("", ".log"):
		return fmt.Errorf("%w: the file %s/*.log, which holds the latest writes, is missing", store.ErrCorrupt, pebbleDir)
	}
	return nil
}

// freeBytes returns the free space, if the file system tells.
func (h *home) freeBytes() (free int64, known bool) {
	usage, err := h.FS.GetDiskUsage(h.dir)
	return int64(usage.AvailBytes), err == nil
}

// seemsWritable tries the disk out, which is far cheaper than opening Pebble in vain.
func (h *home) seemsWritable() bool {
	if free, known := h.freeBytes(); known && free < spaceToResume {
		return false
	}
	if h.FS.MkdirAll(h.path(stagingDir), 0o700) != nil {
		return false
	}
	path := h.path(stagingDir, "trial")
	file, err := h.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return false
	}
	_, err = file.Write(make([]byte, logPadding))
	return errors.Join(err, file.Sync(), file.Close(), h.FS.Remove(path)) == nil
}

// signal wakes the receiver of a channel that has room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
