package rollcall

import (
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

func TestFullDiskServesReadsAndRecovers(t *testing.T) {
	t.Parallel()
	var full atomic.Bool
	files := vfs.NewMem()
	disk := errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if full.Load() && (op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpCreate) {
			return syscall.ENOSPC
		}
		return nil
	}))
	f := &fixture{t: t}
	open := func() {
		var err error
		f.db, err = Open("/db", Options{Memory: 64 << 20, Logger: slog.New(slog.DiscardHandler), fs: disk})
		must(t, err)
	}
	open()
	f.fillDays(40)
	queries := []string{"login[..]", "first(login[2019-02])", "login[2019-01] and login[2019-02]"}
	var want []uint64
	for _, q := range queries {
		want = append(want, f.count(q))
	}
	track := func() error { _, err := f.db.Track(t.Context(), "login", newYear+35, "ada"); return err }

	full.Store(true)
	for range 2 { // Without a restart, and after one.
		if err := track(); !errors.Is(err, ErrDiskFull) {
			t.Fatalf("got error %v, want %v", err, ErrDiskFull)
		}
		for i, q := range queries {
			if got := f.count(q); got != want[i] {
				t.Errorf("%s has %d users, want %d", q, got, want[i])
			}
		}
		must(t, f.db.Close())
		open()
	}

	full.Store(false)
	for track() != nil {
		time.Sleep(10 * time.Millisecond)
	}
	if got := f.count(queries[0]); got != want[0]+1 {
		t.Errorf("got %d users, want %d", got, want[0]+1)
	}
	f.requireSound()
	must(t, f.db.Close())
}

func TestRepairMendsADamagedFileOfIndexes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 64<<20)
	r, loader := rand.New(rand.NewPCG(2, 2)), f.db.NewLoader()
	for day := range Day(40) {
		for range 40_000 {
			must(t, loader.AddIDs(EventDay("login", newYear+day), r.Uint64N(16<<20)))
		}
	}
	_, err := loader.Commit(t.Context())
	must(t, errors.Join(err, f.db.UpdateIndexes(t.Context(), "login")))
	const query = "login[..] and not login[2019-01-09]"
	want := f.count(query)
	must(t, f.db.Close())

	// The rollups are the last large table to have been written.
	names, err := f.disk.List("/db/store")
	must(t, err)
	var last string
	for _, name := range names {
		if info, _ := f.disk.Stat("/db/store/" + name); strings.HasSuffix(name, ".sst") && info.Size() > 1<<20 {
			last = max(last, name)
		}
	}
	file, err := f.disk.OpenReadWrite("/db/store/"+last, vfs.WriteCategoryUnspecified)
	must(t, err)
	data, err := io.ReadAll(file)
	must(t, err)
	_, err = file.WriteAt([]byte{data[100] ^ 1}, 100)
	must(t, errors.Join(err, file.Close()))

	f.db, err = Open("/db", Options{Memory: f.memory, Logger: slog.New(slog.DiscardHandler), fs: f.disk})
	must(t, err)
	if faults, err := f.db.Check(t.Context()); err != nil || len(faults) == 0 {
		t.Fatalf("check found %q (error %v)", faults, err)
	}
	must(t, f.db.Repair(t.Context()))
	if current, operands := f.indexed("login"); !current || operands > 15 || f.count(query) != want {
		t.Errorf("the table is current: %v; 40 days take %d bitmaps; %d users, want %d", current, operands, f.count(query), want)
	}
}
