//go:build redis

package cluster

import (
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
