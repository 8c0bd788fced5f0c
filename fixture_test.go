package rollcall

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// tinyMemory makes checkpoints, eviction and spills happen all the time.
const tinyMemory = 256 << 10

// fixture is a database on a simulated disk and clock. Every test that uses one ends with a check.
type fixture struct {
	t      *testing.T
	db     *DB
	disk   *vfs.MemFS
	url    string // of a cluster, instead
	memory int64
	now    atomic.Int64 // Unix nanoseconds
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, memory int64) *fixture { return newFixtureAt(t, "", memory) }

func newFixtureAt(t *testing.T, url string, memory int64) *fixture {
	f := &fixture{t: t, disk: vfs.NewCrashableMem(), url: url, memory: memory}
	f.now.Store(time.Date(2019, 3, 10, 20, 0, 0, 0, time.UTC).UnixNano())
	f.open()
	must(t, f.db.SetConfig(Config{TimeZone: time.UTC, WeekStart: time.Monday}))
	t.Cleanup(func() {
		f.requireSound()
		must(t, f.db.Close())
	})
	return f
}

func (f *fixture) options() Options {
	return Options{
		Memory: f.memory, Logger: slog.New(slog.NewTextHandler(failOnWrite{f.t}, nil)),
		fs: f.disk, allowTinyDB: true, clock: func() time.Time { return time.Unix(0, f.now.Load()) },
	}
}

func (f *fixture) open() {
	var err error
	if f.url == "" {
		f.db, err = Open("/db", f.options())
	} else {
		f.db, err = Connect(context.Background(), f.url, f.options())
	}
	must(f.t, err)
}

// failOnWrite makes a failure in the background fail the test.
type failOnWrite struct{ t *testing.T }

func (w failOnWrite) Write(line []byte) (int, error) {
	w.t.Errorf("logged: %s", line)
	return len(line), nil
}

func (f *fixture) reopen() {
	must(f.t, f.db.Close())
	f.open()
}

// crash goes on from what was synced.
func (f *fixture) crash() {
	f.disk = f.disk.CrashClone(vfs.CrashCloneCfg{})
	f.reopen()
}

func (f *fixture) requireSound() {
	f.t.Helper()
	if faults, err := f.db.Check(context.Background()); err != nil || len(faults) > 0 {
		f.t.Fatalf("check found %q (error %v)", faults, err)
	}
}

func (f *fixture) count(query string) uint64 {
	f.t.Helper()
	n, err := f.db.Count(f.t.Context(), query)
	must(f.t, err)
	return n
}

func (f *fixture) users(query string) (ids []string) {
	f.t.Helper()
	for id, err := range f.db.Users(f.t.Context(), query) {
		must(f.t, err)
		ids = append(ids, id)
	}
	return ids
}
