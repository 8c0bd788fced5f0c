package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// DefaultPrefix begins the name of every key, before a colon.
	DefaultPrefix = "rollcall"
	// DefaultTimeout outlasts a failover under Redis's default settings.
	DefaultTimeout = 30 * time.Second
)

// Options configure [Open].
type Options struct {
	Prefix string
	// Memory is about how many bytes the caches may take.
	Memory int64
	// MustExist makes Open fail with [store.ErrNoDatabase] rather than make a new store.
	MustExist bool
	// Timeout is how long a call waits for a node that has failed to be replaced.
	Timeout time.Duration
	Logger  *slog.Logger
	// Clock tells transactions the time.
	Clock func() time.Time
}

// A Store is one process's connection to a store on a cluster. It implements [store.Store].
type Store struct {
	Options
	router *redisnet.Router
	log    log
	blobs  *blobs
	holds  holds
	rounds rounds

	mu        sync.Mutex // runs transactions one at a time, and guards the fields below
	observers []store.Observer
	ids       *idTable
	manifest  manifest
	entries   []entry // since the manifest
	position  position
	view      view    // of those, and then of pending and private
	pending   batch   // what the running round has written
	private   private // indexes that only this process has
	stale     bool    // the view may have what the log does not
	chores    chores

	// backlog is the bytes of entries, for writers to look at before they wait their turn.
	backlog atomic.Int64
	// busy counts the rights that this process holds, and must renew.
	busy atomic.Int32

	tidying     sync.Mutex              // lets one goroutine fold and collect
	foldAt      atomic.Int64            // bytes of backlog
	foldFailure atomic.Pointer[failure] // nil once a fold has succeeded
	wantsFold   chan struct{}
	stop        context.CancelFunc
	background  sync.WaitGroup
}

// Open connects to the store on a cluster or a single server, and makes it if need be.
func Open(endpoint redisnet.Endpoint, opts Options) (*Store, error) {
	opts.Prefix, opts.Timeout, opts.Logger = cmp.Or(opts.Prefix, DefaultPrefix), cmp.Or(opts.Timeout, DefaultTimeout), cmp.Or(opts.Logger, slog.Default())
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	if strings.ContainsAny(opts.Prefix, "{}") {
		return nil, fmt.Errorf("the prefix %q has a brace, which would put every key on one node", opts.Prefix)
	}
	if strings.ContainsAny(opts.Prefix, "?&#@") { // It is not quoted, since it may hold a password.
		return nil, errors.New("the prefix must end the URL, which has no other parameter, and cannot hold ? & # or @")
	}
	router, err := redisnet.NewRouter(endpoint, opts.Timeout)
	if err != nil {
		return nil, err
	}
	s := &Store{
		Options: opts, router: router, log: log{router, opts.Prefix + ":log", newToken()},
		blobs: newBlobs(router, opts.Prefix, opts.Memory), stale: true, wantsFold: make(chan struct{}, 1),
	}
	s.paceFolds(0)
	if err = refuseEviction(router); err == nil && !opts.MustExist {
		err = s.log.do(replicated, "create", string(newToken())[:8], string(newToken()))
	}
	if err == nil {
		_, err = s.follow(false)
	}
	if err != nil {
		router.Close()
		return nil, err
	}
	s.rounds.start(s)
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.background.Go(func() { s.maintain(ctx) })
	s.background.Go(func() { s.renewRights(ctx) })
	return s, nil
}

// refuseEviction allows the volatile policies, since no key of ours has a time to live.
func refuseEviction(router *redisnet.Router) error {
	policies, err := router.Info("memory", "maxmemory_policy")
	for address, policy := range policies {
		if strings.HasPrefix(policy, "allkeys") {
			return fmt.Errorf("%s has maxmemory-policy %s, which could drop Rollcall's keys: set noeviction, or a volatile policy", address, policy)
		}
	}
	if len(policies) == 0 && err == nil {
		return errors.New("no node tells its maxmemory-policy, so it could drop Rollcall's keys")
	}
	return err
}

// Observe implements [store.Store].
func (s *Store) Observe(observer store.Observer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers = append(s.observers, observer)
}

func (s *Store) tell(change store.Change) {
	for _, observer := range s.observers {
		observer.Changed(change)
	}
}

// Close implements [store.Store]. A process that lives for one command does its share of the upkeep here.
func (s *Store) Close() error {
	defer s.router.Close()
	if s.stop(); s.rounds.failing.Load() { // Waiting for the cluster once more would help nobody.
		s.router.Close()
	}
	if s.background.Wait(); s.rounds.failing.Load() {
		s.rounds.stop()
		return nil
	}
	err := s.tidy(leaving)
	if s.rounds.stop(); !errors.Is(err, store.ErrClosed) && !s.rounds.failing.Load() {
		err = errors.Join(err, s.log.do(hinted, "leave"))
	}
	// Every write is safe already, and another process will do what is left.
	if err != nil && !errors.Is(err, store.ErrClosed) {
		s.Logger.Warn("leaving the store's upkeep to others", "error", err)
	}
	return nil
}
