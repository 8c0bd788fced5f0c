package rollcall

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/rollcall/rollcall/internal/store"
)

func simulated(disk vfs.FS) Options {
	return Options{Memory: tinyMemory, MustExist: true, Logger: slog.New(slog.DiscardHandler), fs: disk, allowTinyDB: true}
}

// countIn opens a directory for one query.
func countIn(t *testing.T, dir string, opts Options, query string) (uint64, error) {
	t.Helper()
	db, err := Open(dir, opts)
	if err != nil {
		return 0, err
	}
	defer func() { must(t, db.Close()) }()
	n, err := db.Count(t.Context(), query)
	must(t, err)
	return n, nil
}

// loadPair adds 1,000 more users to two days at once.
func loadPair(ctx context.Context, db *DB, round uint64) error {
	ids := make([]uint64, 1000)
	for i := range ids {
		ids[i] = 997 * (round*1000 + uint64(i))
	}
	loader := db.NewLoader()
	defer loader.Discard()
	err := errors.Join(loader.AddIDs(EventDay("login", 17897), ids...), loader.AddIDs(EventDay("login", 17898), ids...))
	if err == nil {
		_, err = loader.Commit(ctx)
	}
	return err
}

func TestBackupIsOneStateWhileWritesGoOn(t *testing.T) {
	f := newFixture(t, tinyMemory)
	var transactions, imports atomic.Uint64
	trackPair := func(_ context.Context, db *DB, round uint64) error {
		return db.store.Update(func(tx store.Writer) error {
			offset := []uint64{store.AssignID(tx, fmt.Sprint("user-", round))}
			tx.SetBits(db.space.Key("left"), offset, true)
			tx.SetBits(db.space.Key("right"), offset, true)
			return nil
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	// Each backup lets every writer loose for a bounded stretch.
	stretch := func(write func(context.Context, *DB, uint64) error, done *atomic.Uint64, rounds int) {
		for ; rounds > 0 && ctx.Err() == nil; rounds-- {
			if err := write(t.Context(), f.db, done.Load()); err != nil {
				t.Error(err)
			}
			done.Add(1)
		}
	}
	stretch(trackPair, &transactions, 1)
	stretch(loadPair, &imports, 1)
	type taken struct{ transactions, imports uint64 }
	var backups []taken
	for range 3 {
		writers.Go(func() { stretch(trackPair, &transactions, 1000) })
		writers.Go(func() { stretch(loadPair, &imports, 8) })
		writers.Go(func() {
			stretch(func(ctx context.Context, db *DB, _ uint64) error { return db.Compact(ctx) }, new(atomic.Uint64), 2)
		})
		for range 4 {
			backups = append(backups, taken{transactions.Load(), imports.Load()})
			_, err := f.db.Backup(ctx, fmt.Sprint("/backup", len(backups)-1))
			must(t, err)
		}
		writers.Wait()
	}

	disk := f.disk.CrashClone(vfs.CrashCloneCfg{})
	must(t, disk.RemoveAll("/db"))
	for i, before := range backups {
		dir := fmt.Sprint("/restored", i)
		_, err := Restore(ctx, fmt.Sprint("/backup", i), dir, simulated(disk))
		must(t, err)
		count := func(query string) uint64 {
			n, err := countIn(t, dir, simulated(disk), query)
			must(t, err)
			return n
		}
		if torn := count("(left xor right) or (login[2019-01-01] xor login[2019-01-02])"); torn > 0 {
			t.Errorf("backup %d has half of a write for %d users", i, torn)
		}
		if tracked, loaded := count("left"), count("login[2019]"); tracked < before.transactions || loaded < 1000*before.imports || loaded%1000 != 0 {
			t.Errorf("backup %d has %d and %d users, and began after %+v", i, tracked, loaded, before)
		}
	}
}

// beforeEachWrite returns a disk that calls step ahead of each change.
func beforeEachWrite(disk vfs.FS, step func(path string)) vfs.FS {
	var mu sync.Mutex
	return errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() != errorfs.OpIsWrite {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		step(op.Path)
		return nil
	}))
}

func TestPowerLossLeavesAWholeCopyOrNone(t *testing.T) {
	disk, rng := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 2))
	var crashes []*vfs.MemFS
	opts := simulated(beforeEachWrite(disk, func(path string) {
		if strings.HasPrefix(path, "/backup") || strings.HasPrefix(path, "/restored") {
			crashes = append(crashes, disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: rng.IntN(101), RNG: rng}))
		}
	}))
	opts.MustExist = false
	db, err := Open("/db", opts)
	must(t, err)
	must(t, loadPair(t.Context(), db, 0))
	_, err = db.Backup(t.Context(), "/backup")
	must(t, errors.Join(err, db.Close()))
	duringBackup := len(crashes)
	_, err = Restore(t.Context(), "/backup", "/restored", opts)
	must(t, err)

	whole := 0
	for i, crashed := range append(crashes, disk.CrashClone(vfs.CrashCloneCfg{})) {
		if i < duringBackup {
			if _, err := Restore(t.Context(), "/backup", "/restored", simulated(crashed)); err != nil && !errors.Is(err, ErrNoBackup) {
				t.Fatalf("crash %d: %v", i, err)
			}
		}
		switch n, err := countIn(t, "/restored", simulated(crashed), "login[2019]"); {
		case err == nil && n == 1000:
			whole++
		case !errors.Is(err, ErrNoDatabase) || i == len(crashes):
			t.Fatalf("crash %d left %d users (error %v)", i, n, err)
		}
	}
	if whole > len(crashes)/2 {
		t.Errorf("%d of %d crashes interrupted nothing", whole, len(crashes))
	}
}

// backedUp returns a real data directory and a backup of it.
func backedUp(t *testing.T) (db *DB, data, backup string) {
	data, backup = filepath.Join(t.TempDir(), "data"), t.TempDir()
	db, err := Open(data, Options{})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	must(t, loadPair(t.Context(), db, 0))
	must(t, os.Chmod(backup, 0o755))
	_, err = db.Backup(t.Context(), backup)
	must(t, err)
	return db, data, backup
}

func requireMissing(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s was left behind (error %v)", path, err)
	}
}

func TestRestoreRefusesABadBackup(t *testing.T) {
	_, _, backup := backedUp(t)
	for name, c := range map[string]struct {
		file string
		harm func([]byte) []byte // nil removes the file
		want error
	}{
		"flipped bit":  {"data", func(b []byte) []byte { b[len(b)/2] ^= 1; return b }, ErrCorrupt},
		"cut short":    {"data", func(b []byte) []byte { return b[:len(b)-1] }, ErrCorrupt},
		"no data":      {"data", nil, ErrCorrupt},
		"no summary":   {"BACKUP", nil, ErrNoBackup},
		"bad summary":  {"BACKUP", func(b []byte) []byte { return b[:20] }, ErrCorrupt},
		"newer format": {"BACKUP", func(b []byte) []byte { return bytes.Replace(b, []byte(`"format":`), []byte(`"format":9`), 1) }, ErrNewerFormat},
	} {
		t.Run(name, func(t *testing.T) {
			harmed, dir := t.TempDir(), filepath.Join(t.TempDir(), "restored")
			must(t, os.CopyFS(harmed, os.DirFS(backup)))
			path := filepath.Join(harmed, c.file)
			data, err := os.ReadFile(path)
			must(t, errors.Join(err, os.Remove(path)))
			if c.harm != nil {
				must(t, os.WriteFile(path, c.harm(data), 0o600))
			}
			if _, err := Restore(t.Context(), harmed, dir, Options{}); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			requireMissing(t, dir)
		})
	}
}

func TestRestoreChecksWhatTheChecksumCannot(t *testing.T) {
	db, _, _ := backedUp(t)
	must(t, db.store.Update(func(tx store.Writer) error {
		tx.PutBytes(store.Settings.Key("dictionary-size"), store.Bytes, []byte{5})
		return nil
	}))
	backup, dir := t.TempDir(), filepath.Join(t.TempDir(), "restored")
	_, err := db.Backup(t.Context(), backup)
	must(t, err)
	if _, err := Restore(t.Context(), backup, dir, Options{}); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
	requireMissing(t, dir)
}

func TestCancelledCopiesLeaveNothing(t *testing.T) {
	db, _, backup := backedUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := filepath.Join(t.TempDir(), "new")
	_, backupErr := db.Backup(ctx, dir)
	_, restoreErr := Restore(ctx, backup, dir, Options{})
	if !errors.Is(backupErr, context.Canceled) || !errors.Is(restoreErr, context.Canceled) {
		t.Errorf("got %v and %v", backupErr, restoreErr)
	}
	requireMissing(t, dir)
}

func TestCopiesArePrivateAndOverwriteNothing(t *testing.T) {
	db, data, backup := backedUp(t)
	for _, dir := range []string{data, backup, filepath.Dir(data)} {
		if _, err := Restore(t.Context(), backup, dir, Options{}); !errors.Is(err, ErrNotEmpty) {
			t.Errorf("restoring into %s: %v", dir, err)
		}
	}
	for _, dir := range []string{backup, filepath.Join(data, "staging", "inside"), ""} {
		if _, err := db.Backup(t.Context(), dir); err == nil {
			t.Errorf("backed up into %q", dir)
		}
	}
	restored := filepath.Join(t.TempDir(), "restored")
	_, err := Restore(t.Context(), backup, restored, Options{})
	must(t, err)
	for _, path := range []string{filepath.Join(backup, "data"), filepath.Join(backup, "BACKUP"), restored, filepath.Join(restored, "store")} {
		info, err := os.Stat(path)
		if must(t, err); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}
