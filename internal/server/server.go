// Package server speaks the Redis protocol. It is a thin layer: one table
// drives dispatch, arity and COMMAND, and each handler reads its arguments,
// calls the keyspace or the public API, and writes a reply.
//
// A connection runs the commands that have arrived
// together in one transaction, and waits for the disk once, just before it
// replies. So no reply shows what a crash could undo, and clients share syncs.
// Whatever is long, such as a query or a large BITOP, continues outside that
// transaction, where it holds nobody up.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/link"
	"github.com/rollcall/rollcall/internal/script"
	"github.com/rollcall/rollcall/internal/store"
)

// Options configure a [Server]. A limit that is zero has its default.
type Options struct {
	Access access.Policy
	// SyncLater replies before the disk has a write, which a crash may then lose for up to a second.
	SyncLater bool
	// Version is shown by INFO.
	Version string
	Logger  *slog.Logger

	MaxClients int
	// MaxClientBytes limits what one client may have buffered in each direction,
	// and MaxBufferedBytes what all clients may have together.
	MaxClientBytes, MaxBufferedBytes int64
	// ScriptMemory is how much memory one script may take, with its writes.
	ScriptMemory int64
	// BusyAfter is how long a script runs before other clients are told BUSY.
	BusyAfter time.Duration
	// StallTimeout is how long a client may take to authenticate, or to read any of its replies.
	StallTimeout time.Duration
}

// The default limits.
const (
	DefaultMaxClients       = 10_000
	DefaultMaxClientBytes   = 1 << 30
	DefaultMaxBufferedBytes = 2 << 30
	DefaultScriptMemory     = 512 << 20
	DefaultBusyAfter        = 5 * time.Second
	DefaultStallTimeout     = time.Minute
)

const (
	// lateSyncInterval keeps well inside the second that SyncLater promises.
	lateSyncInterval = 200 * time.Millisecond
	// patience is how long the long part of a command may hold up the clients that share its thread.
	patience = 250 * time.Microsecond
	// shutdownGrace is how long clients have to take their last replies.
	shutdownGrace = 3 * time.Second
)

// A Server serves one data directory.
type Server struct {
	Options
	db       *rollcall.DB
	keyspace *keyspace.Keyspace
	store    store.Store
	shared   bool // the store is a cluster
	commands commandTable
	started  time.Time
	port     int
	// ctx ends when the server begins to shut down.
	ctx context.Context

	gate    gate
	scripts *script.Cache
	runner  *script.Runner // guarded by the store
	pusher  *client        // whose transaction is running; guarded by the store

	buffered atomic.Int64
	blocked  atomic.Int64

	mu           sync.Mutex // guards the fields below
	clients      map[*client]struct{}
	lastClientID int64
	rejected     int64
	pastCommands int64 // of clients that have left
}

// New returns a server for the database's directory.
func New(db *rollcall.DB, opts Options) *Server {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.MaxClients = cmp.Or(opts.MaxClients, DefaultMaxClients)
	opts.MaxClientBytes = cmp.Or(opts.MaxClientBytes, DefaultMaxClientBytes)
	opts.MaxBufferedBytes = cmp.Or(opts.MaxBufferedBytes, DefaultMaxBufferedBytes)
	opts.ScriptMemory = cmp.Or(opts.ScriptMemory, DefaultScriptMemory)
	opts.BusyAfter = cmp.Or(opts.BusyAfter, DefaultBusyAfter)
	opts.StallTimeout = cmp.Or(opts.StallTimeout, DefaultStallTimeout)
	return &Server{
		Options: opts, db: db, keyspace: db.Keyspace(), store: db.Keyspace().Store, shared: db.OnCluster(),
		commands: newCommandTable(), scripts: script.NewCache(), runner: script.NewRunner(opts.ScriptMemory),
		clients: make(map[*client]struct{}),
	}
}

// Serve answers the listener's clients until ctx ends. It then lets running
// commands finish, stops scripts and queries, and closes every connection.
// It may be called once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	var stop context.CancelFunc
	s.ctx, stop = context.WithCancel(ctx)
	s.started = time.Now()
	s.keyspace.OnArrival(s.serveArrivals)
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		s.port = address.Port
	}
	context.AfterFunc(s.ctx, func() { _ = listener.Close() })
	var syncer sync.WaitGroup
	if s.SyncLater {
		syncer.Go(s.syncRegularly)
	}
	links := link.NewRunner(link.Options{
		Sync:         func(ticket uint64) error { return s.store.Wait(store.Ticket(ticket)) },
		StallTimeout: s.StallTimeout,
		Blocking:     s.shared,
	})
	err := s.accept(listener, links)

	stop()
	s.gate.stopScript.Store(true)
	s.eachClient(func(c *client) { c.link.Interrupt() })
	force := time.AfterFunc(shutdownGrace, func() { s.eachClient(func(c *client) { c.link.Abort() }) })
	defer force.Stop()
	links.Close()
	syncer.Wait()
	return err
}

func (s *Server) accept(listener net.Listener, links *link.Runner) error {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			local, remote := conn.LocalAddr(), conn.RemoteAddr()
			links.Start(conn, func(l link.Link) {
				if c := newClient(s, l, local, remote); s.admit(c) {
					c.serve()
				} else {
					c.turnAway()
				}
			})
		case s.ctx.Err() != nil:
			return nil //nolint:nilerr // Closing the listener is how accepting is ended.
		case errors.Is(err, net.ErrClosed):
			return err
		default: // Most likely out of file descriptors, until a client leaves.
			s.Logger.Warn("accepting a client", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func (s *Server) admit(c *client) (admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastClientID++
	c.id = s.lastClientID
	if admitted = len(s.clients) < s.MaxClients; admitted {
		s.clients[c] = struct{}{}
	} else {
		s.rejected++
	}
	return admitted
}

func (s *Server) forget(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c)
	s.pastCommands += c.commands.Load()
}

func (s *Server) eachClient(visit func(*client)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.clients {
		visit(c)
	}
}

func (s *Server) syncRegularly() {
	tick := time.NewTicker(lateSyncInterval)
	defer tick.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
		}
		if err := s.store.Wait(s.store.Latest()); err != nil {
			s.Logger.Error("syncing", "error", err)
		}
	}
}
