package local

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

// TestPowerLoss cuts the power before a random write to the disk, whatever
// that write is part of. The transaction in flight is whole or absent, and
// every earlier one is there.
func TestPowerLoss(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	disk, model := vfs.NewCrashableMem(), storetest.Model{}
	for round := range 120 {
		var (
			crashed   atomic.Pointer[vfs.MemFS]
			countdown atomic.Int64
			running   = disk
			crash     = vfs.CrashCloneCfg{UnsyncedDataPercent: r.IntN(3) * 50, RNG: rand.New(rand.NewPCG(r.Uint64(), 0))}
		)
		countdown.Store(1 + r.Int64N(150))
		s := open(t, "/db", Options{Memory: tinyMemory, FS: errorfs.Wrap(running, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && countdown.Add(-1) == 0 {
				crashed.Store(running.CrashClone(crash))
			}
			return nil
		}))})
		// Transactions run on while the disk is copied, so any from the last safe one on may be the survivor.
		possible := []storetest.Model{model}
		for crashed.Load() == nil {
			model = model.Step(t, r, s)
			if possible = append(possible, model); countdown.Load() > 0 {
				possible = possible[len(possible)-1:]
			}
		}
		must(t, s.Close())

		disk = crashed.Load()
		s = open(t, "/db", Options{Memory: tinyMemory, FS: disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: r})})
		var err error
		for _, model = range possible {
			if err = model.Diff(s); err == nil {
				break
			}
		}
		if err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		storetest.RequireSound(t, s)
		must(t, s.Close())
	}
}

func TestStagedTablesSurviveOrVanish(t *testing.T) {
	disk := vfs.NewCrashableMem()
	s := open(t, "/db", Options{Memory: 64 << 20, FS: disk})
	writeBigKey(t, s, rand.New(rand.NewPCG(7, 8)))
	offsets := make([]uint64, 1000)
	for i := range offsets {
		offsets[i] = uint64(i) * 7
	}
	unpublished := s.NewStage()
	_, err := storetest.Build(unpublished.NewBuilder(), offsets)
	must(t, errors.Join(err, unpublished.Flush()))
	must(t, s.Update(func(tx store.Writer) error { tx.PutBytes(bigKey.Space.Key("sync"), store.Bytes, nil); return nil }))

	for range 2 { // From the log, then from a checkpoint.
		recovered := open(t, "/db", Options{Memory: 64 << 20, FS: disk.CrashClone(vfs.CrashCloneCfg{})})
		must(t, readBigKey(recovered))
		storetest.RequireSound(t, recovered)
		must(t, errors.Join(recovered.Close(), s.checkpoint()))
	}
	unpublished.Close()
	must(t, s.Close())
}

func TestConcurrentWritesAreDurableWhenAcknowledged(t *testing.T) {
	const writers = 8
	disk := vfs.NewCrashableMem()
	s := open(t, "/db", Options{Memory: tinyMemory, FS: disk})
	var acknowledged [writers]atomic.Uint64
	var stop atomic.Bool
	var running sync.WaitGroup
	key := func(writer int) store.Key { return store.Database(0).Key(fmt.Sprint(writer)) }
	for writer := range writers {
		running.Go(func() {
			for n := uint64(0); !stop.Load(); n++ {
				if err := s.Update(func(tx store.Writer) error { tx.SetBits(key(writer), []uint64{n * 300}, true); return nil }); err != nil {
					t.Error(err)
					return
				}
				acknowledged[writer].Store(n + 1)
			}
		})
	}
	for range 20 {
		var want [writers]uint64
		for writer := range want {
			want[writer] = acknowledged[writer].Load()
		}
		recovered := open(t, "/db", Options{Memory: tinyMemory, FS: disk.CrashClone(vfs.CrashCloneCfg{})})
		must(t, recovered.View(func(tx store.Reader) error {
			for writer, n := range want {
				if got := tx.Info(key(writer)).Count; got < n {
					t.Errorf("writer %d has %d bits after a crash, but %d were acknowledged", writer, got, n)
				}
			}
			return nil
		}))
		must(t, recovered.Close())
	}
	stop.Store(true)
	running.Wait()
	must(t, s.Close())
}

// smallDisk reports the free space that a test sets.
type smallDisk struct {
	vfs.FS
	free atomic.Uint64
}

func (d *smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: d.free.Load(), TotalBytes: 1 << 40}, nil
}

func TestLowDiskRefusesGrowthOnly(t *testing.T) {
	disk := &smallDisk{FS: vfs.NewMem()}
	disk.free.Store(1 << 30)
	s := open(t, "/db", Options{Memory: 64 << 20, FS: disk})
	put := func(tx store.Writer) error { tx.PutBytes(bigKey, store.Bytes, []byte("x")); return nil }
	must(t, s.Update(put))

	disk.free.Store(1 << 20)
	s.checkDisk()
	if err := s.Update(put); !errors.Is(err, store.ErrDiskFull) {
		t.Errorf("got error %v, want %v", err, store.ErrDiskFull)
	}
	must(t, s.Update(func(tx store.Writer) error { tx.Delete(bigKey); return nil }))

	disk.free.Store(1 << 30)
	s.checkDisk()
	must(t, errors.Join(s.Update(put), s.Close()))
}
