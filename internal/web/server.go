// Package web serves HTTP: the API, its OpenAPI document, metrics and the dashboard.
//
// It is a thin layer. Each request becomes an [exchange], passes the guard, and
// reaches an [endpoint], which says who may call it and how much it may cost.
// Huma reads the parameters and writes the document. Replies are written here,
// as JSON, CSV or a stream, or in frames for the command line.
package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/web/dashboard"
)

// Options configure a [Server]. A limit that is zero has its default.
type Options struct {
	Access access.Policy
	// Hosts are the names, besides this machine's own, that a server without a password answers to.
	Hosts   []string
	Version string
	Logger  *slog.Logger
	// Memory is as in [rollcall.Options], for dry runs of imports.
	Memory int64
	// RedisActivity, if set, gives the Redis port's clients and commands to the metrics.
	RedisActivity func() (clients, commands int64)

	MaxClients int
	// MaxQueries limits the heavy queries that run at once, and MaxTransfers the
	// downloads, imports and other long calls. Others wait for up to QueueTimeout.
	MaxQueries, MaxTransfers int
	QueueTimeout             time.Duration
	QueryTimeout             time.Duration
	// MaxUploadBytes limits an imported file, as it is sent.
	MaxUploadBytes int64
	// StallTimeout is how long a client may take to send a request, or to send or take any of a stream.
	StallTimeout time.Duration
}

// The default limits.
const (
	DefaultMaxClients     = 10_000
	DefaultMaxTransfers   = 4
	DefaultQueueTimeout   = 10 * time.Second
	DefaultQueryTimeout   = 30 * time.Second
	DefaultMaxUploadBytes = 16 << 30
	DefaultStallTimeout   = time.Minute
)

// DefaultMaxQueries is small, since each query uses every core.
func DefaultMaxQueries() int { return max(4, runtime.GOMAXPROCS(0)) }

const (
	// headerTimeout is short, since the client may not have a password.
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// maxOwnerHeaderBytes fits the longest query with every byte escaped.
	maxHeaderBytes, maxOwnerHeaderBytes = 256 << 10, 8 << 20
	// shutdownGrace is how long clients have to take their last replies.
	shutdownGrace = 3 * time.Second
)

// A Server answers HTTP requests for all databases of a directory.
type Server struct {
	Options
	databases [rollcall.Databases]*rollcall.DB
	mux       *http.ServeMux
	api       huma.API
	metrics   *metrics

	queries, transfers, bodies *gate
}

// New returns a server for the database's directory.
func New(db *rollcall.DB, opts Options) *Server {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.MaxClients = cmp.Or(opts.MaxClients, DefaultMaxClients)
	opts.MaxQueries = cmp.Or(opts.MaxQueries, DefaultMaxQueries())
	opts.MaxTransfers = cmp.Or(opts.MaxTransfers, DefaultMaxTransfers)
	opts.QueueTimeout = cmp.Or(opts.QueueTimeout, DefaultQueueTimeout)
	opts.QueryTimeout = cmp.Or(opts.QueryTimeout, DefaultQueryTimeout)
	opts.MaxUploadBytes = cmp.Or(opts.MaxUploadBytes, DefaultMaxUploadBytes)
	opts.StallTimeout = cmp.Or(opts.StallTimeout, DefaultStallTimeout)
	s := &Server{
		Options: opts, mux: http.NewServeMux(),
		queries:   newGate("heavy queries", int64(opts.MaxQueries), opts.QueueTimeout),
		transfers: newGate("long calls", int64(opts.MaxTransfers), opts.QueueTimeout),
		bodies:    newGate("large requests", maxBufferedBytes, opts.QueueTimeout),
	}
	for n := range s.databases {
		s.databases[n], _ = db.Select(n) // Every n is in range.
	}
	s.metrics = newMetrics(s)
	s.api = newAPI(s.mux, opts.Version)
	s.addQueries()
	s.addReports()
	s.addWrites()
	s.addTransfers()
	s.addAdministration()
	s.page("GET /openapi.json", "openapi", s.document())
	s.page("GET /metrics", "metrics", s.metrics.handler())
	s.page("GET "+healthPath, "healthz", http.HandlerFunc(s.health))
	s.page("GET /{$}", "dashboard", dashboard.Handler())
	s.page("GET /assets/", "dashboard", dashboard.Handler())
	s.mux.HandleFunc(anyRequest, s.notFound)
	return s
}

// ServeHTTP answers a request from anyone.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.answer(w, r, false) }

// Serve answers the listener's clients until ctx ends. It then stops their
// queries, and returns once no request is running.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	return s.serve(ctx, listener, &http.Server{Handler: s, ReadTimeout: s.StallTimeout, MaxHeaderBytes: maxHeaderBytes})
}

// ServeOwner is [Server.Serve] for a listener that admits only those who can read
// the data directory. They could open it themselves, so no password or limit applies.
func (s *Server) ServeOwner(ctx context.Context, listener net.Listener) error {
	owner := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, true) })
	return s.serve(ctx, listener, &http.Server{Handler: owner, MaxHeaderBytes: maxOwnerHeaderBytes})
}

func (s *Server) serve(ctx context.Context, listener net.Listener, server *http.Server) error {
	requests, stopRequests := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopRequests(nil)
	var (
		clients atomic.Int64
		running sync.WaitGroup
	)
	server.BaseContext = func(net.Listener) context.Context { return requests }
	server.ReadHeaderTimeout, server.IdleTimeout = min(headerTimeout, s.StallTimeout), idleTimeout
	server.ErrorLog = slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn)
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			running.Add(1)
			if s.metrics.connections.Inc(); clients.Add(1) > int64(s.MaxClients) {
				_ = conn.Close() // Nothing was written.
			}
		case http.StateClosed:
			s.metrics.connections.Dec()
			clients.Add(-1)
			running.Done()
		}
	}
	running.Go(func() {
		select {
		case <-ctx.Done():
		case <-requests.Done():
		}
		stopRequests(errStopping)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close() // It could only fail to close the listener again.
		}
	})
	err := server.Serve(listener)
	stopRequests(errStopping)
	running.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
