//go:build redis

package cluster

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T, args ...string) *redisproc.Server {
	server, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir(), Args: args})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

func startCluster(t *testing.T, replicated bool) *redisproc.Cluster {
	opts := redisproc.Options{TempDir: t.TempDir(), Args: []string{"--cluster-node-timeout", "1000"}}
	c, err := redisproc.StartCluster(t.Context(), 3, replicated, opts)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func tryOpen(t *testing.T, address string, opts Options) (*Store, error) {
	endpoint, err := redisnet.Parse("redis://"+address, "", nil)
	must(t, err)
	opts.Memory = 16 << 20
	return Open(endpoint, opts)
}

// open returns a store that is closed at the end of the test.
func open(t *testing.T, address string, opts Options) *Store {
	t.Helper()
	s, err := tryOpen(t, address, opts)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestConformance(t *testing.T) {
	t.Parallel()
	address := startCluster(t, true).Nodes[0].Addr()
	storetest.Run(t, func(t *testing.T, clock func() time.Time) func() store.Store {
		return func() store.Store {
			s, err := tryOpen(t, address, Options{Prefix: t.Name(), Clock: clock})
			must(t, err)
			return s
		}
	})
}

func TestExpectedRecordsAreFetchedTogether(t *testing.T) {
	t.Parallel()
	s, space := open(t, startServer(t).Addr(), Options{}), store.Database(0)
	var hints []store.Hint
	must(t, s.Update(func(tx store.Writer) error {
		for i := range 3000 {
			name := fmt.Sprintf("%0200d", i) // Long names make a deep tree.
			tx.PutBytes(space.Key(name), store.Bytes, []byte(name))
			if i%7 == 0 {
				hints = append(hints, store.Hint{Name: name})
			}
		}
		return nil
	}))
	must(t, s.Compact(t.Context()))
	must(t, s.Update(func(tx store.Writer) error {
		s.blobs.nodes.InvalidateAll()
		tx.Expect(space, append(hints, store.Hint{Name: "absent"}))
		s.blobs.nodes.InvalidateAll()
		for _, hint := range hints {
			if got := tx.Bytes(space.Key(hint.Name)); string(got) != hint.Name {
				t.Errorf("key %q holds %q", hint.Name, got)
			}
		}
		if tx.Delete(space.Key("absent")) || !tx.Delete(space.Key(hints[0].Name)) || tx.Delete(space.Key(hints[0].Name)) {
			t.Error("a missing key was found, or the reverse")
		}
		for range s.blobs.nodes.All() {
			return errors.New("a node was fetched again")
		}
		return nil
	}))
}
