package cli

import (
	"context"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/server"
	"github.com/rollcall/rollcall/internal/web"
)

// A hosting is the ports on which a process offers its database. Either may be nil.
type hosting struct {
	resp, http net.Listener
	webOptions web.Options
	syncLater  bool
	tell       func(message string)
}

func (h *hosting) close() {
	for _, listener := range []net.Listener{h.resp, h.http} {
		if listener != nil {
			_ = listener.Close() // A server may have closed it already.
		}
	}
}

// host serves the ports, and other commands on the same directory, until ctx ends or a port fails.
func (a *app) host(ctx context.Context, db *rollcall.DB, h hosting) error {
	opts := h.webOptions
	opts.Version, opts.Memory = buildVersion(), int64(a.memory)
	var redis *server.Server
	if h.resp != nil {
		redis = server.New(db, server.Options{
			Access: opts.Access, SyncLater: h.syncLater, Version: opts.Version, MaxClients: opts.MaxClients,
			ScriptMemory: min(opts.Memory/2, server.DefaultScriptMemory),
		})
		opts.RedisActivity = redis.Activity
	}
	site := web.New(db, opts)
	// The work of clients draws no progress bars here.
	servers, ctx := errgroup.WithContext(rollcall.WithProgress(ctx, func(rollcall.Progress) {}))
	if a.isDirectory() {
		// A full disk must not keep a server from starting, since it can still read and delete.
		if owner, err := access.ListenOwner(ctx, a.dir); err != nil {
			h.tell(fmt.Sprintf("Other commands will need --server to reach this one: %v", err))
		} else {
			servers.Go(func() error { return site.ServeOwner(ctx, owner) })
		}
	}
	if h.http != nil {
		scheme := "http"
		if opts.Access.TLS != nil {
			scheme = "https"
		}
		h.tell(fmt.Sprintf("Serving the dashboard and the API on %s://%s", scheme, h.http.Addr()))
		servers.Go(func() error { return site.Serve(ctx, h.http) })
	}
	if h.resp != nil {
		h.tell(fmt.Sprintf("Serving the Redis protocol on %s", h.resp.Addr()))
		servers.Go(func() error { return redis.Serve(ctx, h.resp) })
	}
	return servers.Wait()
}
