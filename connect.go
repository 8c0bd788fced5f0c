package rollcall

import (
	"context"
	"strings"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/cluster"
)

// Connect is [Open] for a database that any number of processes share on a Redis
// or Valkey cluster, or on a single server. The URL names any one of its nodes:
//
//	redis://[[USER]:PASSWORD@]HOST[:PORT][?prefix=NAME]
//
// or rediss://… for TLS. Each prefix is a database of its own, and the default is "rollcall".
// Ctx bounds only the connecting.
func Connect(ctx context.Context, url string, opts Options) (*DB, error) {
	type result struct {
		db  *DB
		err error
	}
	connected := make(chan result)
	go func() {
		db, err := open(url, opts, openCluster)
		select {
		case connected <- result{db, err}:
		case <-ctx.Done():
			if err == nil {
				_ = db.Close()
			}
		}
	}()
	select {
	case r := <-connected:
		return r.db, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func openCluster(url string, opts Options) (store.Store, error) {
	url, prefix, _ := strings.Cut(url, "?prefix=")
	endpoint, err := redisnet.Parse(url, opts.Password, opts.TLS)
	if err != nil {
		return nil, err
	}
	return cluster.Open(endpoint, cluster.Options{
		Prefix: prefix, Memory: opts.Memory, MustExist: opts.MustExist, Logger: opts.Logger, Clock: opts.clock,
	})
}

// OnCluster reports whether the database came from [Connect].
func (db *DB) OnCluster() bool {
	_, shared := db.backend.(*cluster.Store)
	return shared
}
