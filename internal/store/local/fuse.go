package local

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// fuse hides failed writes from Pebble, which would answer them by ending the
// process or by trying again for ever. The first one blows it. From then on the
// files stay as a crash at that instant would have left them, and Pebble writes
// to memory until it is closed. So no write counts until err has been checked.
type fuse struct {
	vfs.FS
	blown func()

	cause  atomic.Pointer[error]
	mu     sync.Mutex // guards memory
	memory *vfs.MemFS // by base name
}

// compactionOutput is the one kind of file that Pebble can do without, and the one that may not fit in memory.
const compactionOutput vfs.DiskWriteCategory = "pebble-compaction"

// err returns what blew the fuse, if anything has.
func (f *fuse) err() error {
	if cause := f.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// try makes a change to the disk unless the fuse has blown, and reports whether it did.
func (f *fuse) try(change func() error) bool {
	if f.err() != nil {
		return false
	}
	err := change()
	if err == nil {
		return true
	}
	if cause := error(diskError{err}); f.cause.CompareAndSwap(nil, &cause) {
		f.blown()
	}
	return false
}

func (f *fuse) inMemory() *vfs.MemFS {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.memory == nil {
		f.memory = vfs.NewMem()
	}
	return f.memory
}

func (f *fuse) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if category != compactionOutput {
		return f.create(name, func() (vfs.File, error) { return f.FS.Create(name, category) })
	}
	if err := f.err(); err != nil {
		return nil, err
	}
	return f.FS.Create(name, category)
}

func (f *fuse) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(name, func() (vfs.File, error) { return f.FS.ReuseForWrite(old, name, category) })
}

func (f *fuse) create(name string, onDisk func() (vfs.File, error)) (_ vfs.File, err error) {
	file := &fusedFile{fuse: f, name: name}
	if !f.try(func() error { file.File, err = onDisk(); return err }) {
		file.File, err = f.inMemory().Create(f.PathBase(name), vfs.WriteCategoryUnspecified)
		file.moved = true
	}
	return file, err
}

func (f *fuse) OpenDir(name string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &fusedFile{File: dir, fuse: f, name: name}, nil
}

func (f *fuse) Open(name string, opts ...vfs.OpenOption) (vfs.File, error) {
	if f.err() != nil {
		if file, err := f.inMemory().Open(f.PathBase(name)); err == nil {
			return file, nil
		}
	}
	return f.FS.Open(name, opts...)
}

func (f *fuse) Stat(name string) (vfs.FileInfo, error) {
	if f.err() != nil {
		if info, err := f.inMemory().Stat(f.PathBase(name)); err == nil {
			return info, nil
		}
	}
	return f.FS.Stat(name)
}

// Link may fail, since Pebble then makes a copy.
func (f *fuse) Link(old, name string) error {
	if f.err() != nil {
		return errors.ErrUnsupported
	}
	return f.FS.Link(old, name)
}

func (f *fuse) MkdirAll(dir string, perm fs.FileMode) error {
	f.try(func() error { return f.FS.MkdirAll(dir, perm) })
	return nil
}

func (f *fuse) Rename(old, name string) error {
	f.try(func() error { return f.FS.Rename(old, name) })
	return nil
}

// Remove must stop with the rest: the files on the disk may still need what Pebble has done with.
func (f *fuse) Remove(name string) error {
	if f.err() != nil {
		return nil //nolint:nilerr // Hiding it is the point.
	}
	return f.FS.Remove(name)
}

// fusedFile is a file that is being written, or a directory.
type fusedFile struct {
	vfs.File
	fuse    *fuse
	name    string
	written int64
	moved   bool // to memory
}

func (f *fusedFile) Write(p []byte) (int, error) {
	if !f.moved && f.fuse.try(func() error { _, err := f.File.Write(p); return err }) {
		f.written += int64(len(p))
		return len(p), nil
	}
	if !strings.HasSuffix(f.name, ".sst") {
		return len(p), nil // Only tables are read back.
	}
	if !f.moved {
		if err := f.moveToMemory(); err != nil {
			return 0, err
		}
	}
	return f.File.Write(p)
}

func (f *fusedFile) moveToMemory() error {
	moved, err := f.fuse.inMemory().Create(f.fuse.PathBase(f.name), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_ = f.File.Close()
	f.File, f.moved = moved, true
	return readFile(f.fuse.FS, f.name, func(start io.Reader) error {
		_, err := io.CopyN(moved, start, f.written)
		return err
	})
}

func (f *fusedFile) Sync() error {
	f.fuse.try(f.File.Sync)
	return nil
}

func (f *fusedFile) SyncData() error {
	f.fuse.try(f.File.SyncData)
	return nil
}

func (f *fusedFile) SyncTo(length int64) (fullSync bool, _ error) {
	f.fuse.try(func() (err error) { fullSync, err = f.File.SyncTo(length); return err })
	return fullSync, nil
}

func (f *fusedFile) Close() error {
	err := f.File.Close()
	f.fuse.try(func() error { return err })
	return nil
}
