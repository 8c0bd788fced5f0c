//go:build redis

package rollcall

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/store"
)

func TestOnACluster(t *testing.T) {
	t.Parallel()
	cluster, err := redisproc.StartCluster(t.Context(), 3, false, redisproc.Options{TempDir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	var prefixes atomic.Int64
	newURL := func() string { return fmt.Sprint(cluster.URL(), "?prefix=", prefixes.Add(1)) }
	connect := func(t *testing.T) *fixture { return newFixtureAt(t, newURL(), 64<<20) }

	t.Run("query scripts", func(t *testing.T) { runQueryScripts(t, connect) })
	t.Run("settings", func(t *testing.T) { testSettingsAreShared(t, connect(t)) })
	t.Run("there and back", func(t *testing.T) { testCopyThereAndBack(t, newURL()) })
	t.Run("missing", func(t *testing.T) {
		if _, err := Connect(t.Context(), newURL(), Options{MustExist: true}); !errors.Is(err, ErrNoDatabase) {
			t.Errorf("got %v, want %v", err, ErrNoDatabase)
		}
	})
	seeds, _ := strconv.Atoi(os.Getenv("ROLLCALL_TEST_SEEDS"))
	for seed := range max(seeds, 2) {
		t.Run(fmt.Sprint("two processes match the model, seed ", seed), func(t *testing.T) {
			t.Parallel()
			testTwoProcesses(t, newFixtureAt(t, newURL(), []int64{64 << 20, tinyMemory}[seed%2]), uint64(seed))
		})
	}
}

// second connects to the fixture's cluster as another process would.
func (f *fixture) second() *DB {
	db, err := Connect(f.t.Context(), f.url, f.options())
	must(f.t, err)
	return db
}

// testTwoProcesses takes each step and asks each question in either of two processes.
func testTwoProcesses(t *testing.T, f *fixture, seed uint64) {
	other := f.second()
	defer func() { must(t, other.Close()) }()
	w := walk{f, rand.New(rand.NewPCG(seed, 0)), newModel()}
	choose := func() {
		if w.r.IntN(2) == 0 {
			f.db, other = other, f.db
		}
	}
	w.load()
	for range 150 {
		choose()
		if w.step(); w.r.IntN(10) == 0 {
			must(t, f.db.backend.Compact(t.Context()))
		}
		for range w.r.IntN(4) {
			choose()
			w.ask()
		}
	}
}

func testSettingsAreShared(t *testing.T, f *fixture) {
	other := f.second()
	defer func() { must(t, other.Close()) }()
	must(t, f.db.SetConfig(Config{TimeZone: time.UTC, WeekStart: time.Sunday}))
	for other.Config().WeekStart != time.Sunday {
		time.Sleep(time.Millisecond)
	}
}

func testCopyThereAndBack(t *testing.T, url string) {
	here := walk{newFixture(t, 64<<20), rand.New(rand.NewPCG(7, 0)), newModel()}
	here.load()
	for range 60 {
		here.step()
	}
	must(t, here.db.SetConfig(Config{TimeZone: time.UTC, WeekStart: time.Monday, IgnoreKeys: []string{"sign:*"}}))
	list := func(db *DB) (items []string) {
		must(t, db.store.Update(func(tx store.Writer) error {
			items = []string{string(tx.Bytes(store.Database(3).Key("lock"))), fmt.Sprint(tx.Info(store.Database(3).Key("lock")).Deadline)}
			return nil
		}))
		return append(items, db.Config().IgnoreKeys...)
	}
	must(t, here.db.store.Update(func(tx store.Writer) error {
		tx.PutBytes(store.Database(3).Key("lock"), store.Bytes, []byte("token"))
		tx.SetDeadline(store.Database(3).Key("lock"), 1<<50)
		return nil
	}))
	want, wantUsers := list(here.db), here.users("login[..] or buy[..]")

	copied, err := here.db.CopyTo(t.Context(), url, here.options())
	if err != nil || copied.Plain != 1 || copied.IDs == 0 {
		t.Fatalf("copied %+v (error %v)", copied, err)
	}
	if _, err := here.db.CopyTo(t.Context(), url, here.options()); err == nil || !strings.Contains(err.Error(), "already has data") {
		t.Errorf("a second copy gave %v", err)
	}
	for _, next := range []string{url, ""} {
		if here.url == url {
			must(t, here.disk.RemoveAll("/db"))
			again, err := here.db.CopyTo(t.Context(), "/db", here.options())
			if err != nil || again != copied {
				t.Fatalf("copied %+v back (error %v), want %+v", again, err, copied)
			}
		}
		here.url = next
		here.reopen()
		if got := list(here.db); !slices.Equal(got, want) || !slices.Equal(here.users("login[..] or buy[..]"), wantUsers) {
			t.Errorf("the copy at %q has %q, want %q, or has other users", next, got, want)
		}
		for range 40 {
			here.ask()
		}
		here.requireSound()
	}
}
