package local

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

// tinyMemory makes checkpoints, eviction and back-pressure happen all the time.
const tinyMemory = 256 << 10

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, opts Options) *Store {
	t.Helper()
	opts.Logger = slog.New(slog.DiscardHandler)
	opts.Redo = storetest.Redo
	s, err := Open(dir, opts)
	must(t, err)
	return s
}

func TestConformance(t *testing.T) {
	for name, memory := range map[string]int64{"roomy": 1 << 30, "tiny": tinyMemory} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Run(t, func(t *testing.T, clock func() time.Time) func() store.Store {
				opts := Options{Memory: memory, FS: vfs.NewMem(), Clock: clock}
				return func() store.Store { return open(t, "db", opts) }
			})
		})
	}
}

func listFiles(t *testing.T, dir string) (files string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			files += path + " " + info.ModTime().String() + "\n"
		}
		return err
	}))
	return files
}

func TestOpenRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		mustExist  bool
		want       error
	}{
		"a newer format":  {file: formatFile, text: "rollcall format 2\n", want: store.ErrNewerFormat},
		"other files":     {file: "thesis.tex", want: store.ErrNoDatabase},
		"to make a first": {file: ".keep", mustExist: true, want: store.ErrNoDatabase},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o600))
			before := listFiles(t, dir)
			if _, err := Open(dir, Options{Memory: tinyMemory, MustExist: c.mustExist}); !errors.Is(err, c.want) {
				t.Errorf("got error %v, want %v", err, c.want)
			}
			if after := listFiles(t, dir); after != before {
				t.Errorf("the directory changed from\n%sto\n%s", before, after)
			}
		})
	}
}

func TestOneOpenerAtATime(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, Options{Memory: tinyMemory})
	if _, err := Open(dir, Options{Memory: tinyMemory}); !errors.Is(err, ErrLocked) {
		t.Fatalf("got error %v, want %v", err, ErrLocked)
	}
	time.AfterFunc(20*time.Millisecond, func() { _ = first.Close() })
	must(t, open(t, dir, Options{Memory: tinyMemory, LockWait: time.Minute}).Close())
	if err := first.View(func(store.Reader) error { return nil }); !errors.Is(err, store.ErrClosed) {
		t.Fatalf("got error %v, want %v", err, store.ErrClosed)
	}
}

var bigKey = store.Database(0).Key("big")

// writeBigKey stores more than a megabyte, which goes to Pebble as a table.
func writeBigKey(t *testing.T, s *Store, r *rand.Rand) {
	t.Helper()
	offsets := make([]uint64, 2_000_000)
	for i := range offsets {
		offsets[i] = r.Uint64N(30 << 20)
	}
	stage := s.NewStage()
	defer stage.Close()
	staged, err := storetest.Build(stage.NewBuilder(), offsets)
	must(t, errors.Join(err, stage.Flush()))
	must(t, s.Update(func(tx store.Writer) error { tx.PutShards(bigKey, staged); return nil }))
}

func readBigKey(s *Store) error {
	return s.View(func(tx store.Reader) error {
		_, err := storetest.Offsets(tx.Bitmap(bigKey))
		return err
	})
}

func TestMemoryAndDiskStayBounded(t *testing.T) {
	const memory = 2 << 20
	s := open(t, t.TempDir(), Options{Memory: memory})
	r := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		writeBigKey(t, s, r)
		must(t, readBigKey(s))
	}
	must(t, s.Compact(t.Context()))
	if s.blobs.size+s.keys.usage.clean+s.keys.usage.dirty > memory/2 {
		t.Errorf("holding %d bytes of blobs and %d of records", s.blobs.size, s.keys.usage.clean+s.keys.usage.dirty)
	}
	if tables := s.disk.db.Metrics().Total().TablesSize; tables > 2<<20 {
		t.Errorf("one key of 1.4 MB takes %d bytes", tables)
	}
	must(t, s.Close())
}
