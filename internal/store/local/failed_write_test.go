package local

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

// beforeWrites calls a function before each change to the disk, which fails with its error.
func beforeWrites(disk vfs.FS, before func() error) vfs.FS {
	return errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsRead || op.Kind == errorfs.OpLock || op.Kind == errorfs.OpFileClose {
			return nil
		}
		return before()
	}))
}

// fillingDisk is full from some write on, until it is emptied.
type fillingDisk struct {
	vfs.FS
	files      *vfs.MemFS
	writesLeft atomic.Int64
}

func newFillingDisk(files *vfs.MemFS) *fillingDisk {
	d := &fillingDisk{files: files}
	d.empty()
	d.FS = beforeWrites(files, func() error {
		if d.writesLeft.Add(-1) < 0 {
			return syscall.ENOSPC
		}
		return nil
	})
	return d
}

func (d *fillingDisk) empty()       { d.writesLeft.Store(1 << 60) }
func (d *fillingDisk) isFull() bool { return d.writesLeft.Load() < 0 }

// resume does now what the store would do within a second.
func resume(t *testing.T, s *Store) {
	t.Helper()
	s.stopWriting()
	must(t, s.resumeWriting())
}

func requireAfterCrash(t *testing.T, files *vfs.MemFS, acknowledged, uncertain uint) {
	t.Helper()
	s, err := openOn(files)
	must(t, err)
	must(t, requireSteps(s, acknowledged, uncertain))
	storetest.RequireSound(t, s)
	must(t, s.Close())
}

func TestDiskFillsAtEachStep(t *testing.T) {
	t.Parallel()
	for writes, filled := 0, true; filled; writes += sample(31) {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			disk := newFillingDisk(vfs.NewCrashableMem())
			s, err := openOn(disk)
			must(t, err)
			disk.writesLeft.Store(int64(writes))
			filled = false
			acknowledged := runScript(s, func(n int, acknowledged uint, err error) {
				if err == nil {
					return
				}
				if !errors.Is(err, store.ErrDiskFull) && !errors.Is(err, errReloaded) {
					t.Fatalf("step %d: %v", n, err)
				}
				must(t, requireSteps(s, acknowledged, 0))
				requireAfterCrash(t, disk.files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(1, 1))}), acknowledged, 1<<n)
				filled = true
				disk.empty()
				resume(t, s)
			})
			filled = filled || disk.isFull()
			disk.empty()
			resume(t, s)
			must(t, requireSteps(s, acknowledged, 0))
			requireAfterCrash(t, disk.files.CrashClone(vfs.CrashCloneCfg{}), acknowledged, 0)
			storetest.RequireSound(t, s)
			must(t, s.Close())
		})
	}
}

// crashedScript returns the files that a crash at the end of the script leaves.
func crashedScript(t *testing.T) (files *vfs.MemFS, acknowledged uint) {
	files = vfs.NewCrashableMem()
	s, err := openOn(files)
	must(t, err)
	acknowledged = runScript(s, func(_ int, _ uint, err error) { must(t, err) })
	defer func() { must(t, s.Close()) }()
	return files.CrashClone(vfs.CrashCloneCfg{}), acknowledged
}

func TestDiskFillsAtEachStepOfRecovery(t *testing.T) {
	t.Parallel()
	crashed, acknowledged := crashedScript(t)
	for writes, filled := 0, true; filled; writes += sample(2) {
		disk := newFillingDisk(crashed.CrashClone(vfs.CrashCloneCfg{}))
		disk.writesLeft.Store(int64(writes))
		s, err := openOn(disk)
		must(t, err)
		must(t, requireSteps(s, acknowledged, 0))
		filled = disk.isFull()
		disk.empty()
		resume(t, s)
		must(t, runStep(s, 0))
		must(t, s.Close())
		requireAfterCrash(t, disk.files, acknowledged, 0)
	}
}

func TestPowerLossAtEachStep(t *testing.T) {
	t.Parallel()
	var (
		mu                      sync.Mutex // guards the rest
		acknowledged, uncertain uint       = 0, 1
		writes                  int
		r                       = rand.New(rand.NewPCG(11, 12))
	)
	openWithOutages := func(files *vfs.MemFS) *Store {
		s, err := openOn(beforeWrites(files, func() error {
			mu.Lock()
			defer mu.Unlock()
			if writes++; writes%sample(31) == 0 {
				crashed := files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * r.IntN(3), RNG: r})
				t.Run(fmt.Sprint(writes), func(t *testing.T) { requireAfterCrash(t, crashed, acknowledged, uncertain) })
			}
			return nil
		}))
		must(t, err)
		return s
	}
	files := vfs.NewCrashableMem()
	s := openWithOutages(files)
	runScript(s, func(n int, done uint, err error) {
		must(t, err)
		mu.Lock()
		defer mu.Unlock()
		acknowledged, uncertain = done, 2<<n
	})
	crashed := files.CrashClone(vfs.CrashCloneCfg{})
	must(t, s.Close())
	must(t, openWithOutages(crashed).Close()) // Recovery writes too.
}

func TestFailedWritesAreUndone(t *testing.T) {
	t.Parallel()
	disk := newFillingDisk(vfs.NewCrashableMem())
	s := open(t, "/db", Options{Memory: tinyMemory, FS: disk})
	r, model := rand.New(rand.NewPCG(9, 10)), storetest.Model{}
	for range 600 / sample(32) {
		disk.writesLeft.Store(r.Int64N(60))
		for {
			next, err := model.TryStep(r, s)
			if err != nil {
				break
			}
			model = next
		}
		s.stopWriting()
		disk.writesLeft.Store(r.Int64N(40)) // The disk may fill again before the store has recovered.
		_ = s.resumeWriting()
		disk.empty()
		resume(t, s)
		must(t, model.Diff(s))
	}
	storetest.RequireSound(t, s)
	must(t, s.Close())
}

type countClears struct {
	store.Observer
	clears int
}

func (c *countClears) Changed(change store.Change) {
	if change.Cleared && change.Key.Space == store.Database(0) {
		c.clears++
	}
}

func (*countClears) Expiring(store.Writer, store.Key) error { return nil }

func TestWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	var now atomic.Int64
	disk, observer := newFillingDisk(vfs.NewCrashableMem()), new(countClears)
	s := open(t, "/db", Options{Memory: 32 << 20, FS: disk, Clock: func() time.Time { return time.UnixMilli(now.Load()) }})
	s.Observe(observer)
	lock := store.Database(0).Key("lock")
	put := func(tx store.Writer) error { tx.PutBytes(bigKey, store.Bytes, nil); return nil }
	describe := func(key store.Key) (info store.Info) {
		must(t, s.View(func(tx store.Reader) error { info = tx.Info(key); return nil }))
		return info
	}
	must(t, s.Update(func(tx store.Writer) error { tx.PutBytes(lock, store.Bytes, nil); tx.SetDeadline(lock, 5); return nil }))
	stage := s.NewStage()
	defer stage.Close()
	staged, err := buildNoise(stage, 1)
	must(t, err)

	disk.writesLeft.Store(0)
	undone, err := s.Apply(true, put)
	if must(t, err); !errors.Is(s.Wait(undone), store.ErrDiskFull) {
		t.Fatal("a write that missed the log was acknowledged")
	}
	if describe(bigKey).Kind != store.None || observer.clears != 1 {
		t.Fatalf("the failed write can be read, or observers heard of %d reloads", observer.clears)
	}
	if _, err := s.Apply(true, put); !errors.Is(err, store.ErrDiskFull) {
		t.Fatalf("a caller that does not wait for the log got %v", err)
	}
	if now.Store(6); describe(lock).Kind != store.None {
		t.Fatal("a key outlived its deadline")
	}
	storetest.RequireSound(t, s)

	disk.empty()
	for s.Update(put) != nil { // The store notices by itself.
		time.Sleep(10 * time.Millisecond)
	}
	if s.Durable(undone) || s.Wait(undone) == nil || describe(bigKey).Version <= uint64(undone) {
		t.Error("the number of an undone transaction was used again")
	}
	if s.Update(func(tx store.Writer) error { tx.PutShards(lock, staged); return nil }) == nil {
		t.Error("a stage outlived its blobs")
	}
	must(t, s.Close())
}
