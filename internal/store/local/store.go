package local

import (
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// Options configure [Open].
type Options struct {
	// Memory is the number of bytes that the store aims to stay within.
	Memory int64
	// MustExist refuses to make a new database.
	MustExist bool
	// LockWait is how long to wait for another process to close the directory.
	LockWait time.Duration
	// Logger receives the failures of background work. The default is [slog.Default].
	Logger *slog.Logger
	// Redo carries out, when the log is replayed, a command that was given to [store.Writer.Redoable].
	Redo func(tx store.Writer, command []byte) error
	// FS and Clock default to the real ones.
	FS    vfs.FS
	Clock func() time.Time
}

// Store is the embedded [store.Store].
type Store struct {
	budget budget
	clock  func() time.Time
	logger *slog.Logger
	redo   func(store.Writer, []byte) error

	home      *home
	log       *commitLog
	shared    atomic.Pointer[session] // the session, for those who hold neither lock
	diskIsLow atomic.Bool

	mu            sync.Mutex // held for each transaction; guards this group of fields
	tx            tx
	seq           uint64 // of the last logged transaction
	backlog       backlog
	observers     []store.Observer
	roomMade      sync.Cond
	checkpointErr error
	closed        bool

	// These change only under both locks.
	*session
	refusal    error // why writes are refused, after one has failed
	unreadable error // why reads are too

	checkpointing    sync.Mutex // held for each checkpoint; taken before mu
	checkpointWanted chan struct{}
	closing          chan struct{}
	background       sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open opens the database in dir, and recovers from a crash if there was one.
func Open(dir string, opts Options) (*Store, error) {
	opts.FS, opts.Logger = cmp.Or(opts.FS, vfs.Default), cmp.Or(opts.Logger, slog.Default())
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	if err := prepareDirectory(opts.FS, dir, opts.MustExist); err != nil {
		return nil, err
	}
	h, err := claim(dir, opts)
	if err != nil {
		return nil, err
	}
	s := &Store{
		budget: h.budget, clock: opts.Clock, logger: opts.Logger, redo: opts.Redo, home: h,
		checkpointWanted: make(chan struct{}, 1), closing: make(chan struct{}),
	}
	s.tx.s, s.roomMade.L = s, &s.mu
	if err := s.start(); err != nil {
		return nil, errors.Join(err, h.lock.Close())
	}
	s.checkDisk()
	s.background.Go(s.maintain)
	s.background.Go(s.watchDisk)
	return s, nil
}

// Observe implements [store.Store].
func (s *Store) Observe(o store.Observer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers = append(s.observers, o)
}

// Close implements [store.Store]. Bitmaps that are still held fail to load afterwards.
func (s *Store) Close() error {
	s.mu.Lock()
	wasClosed := s.closed
	s.closed = true
	s.roomMade.Broadcast()
	s.mu.Unlock()
	if wasClosed {
		return store.ErrClosed
	}
	close(s.closing)
	s.background.Wait()
	return errors.Join(s.checkpoint(), s.disk.close(store.ErrClosed), s.home.lock.Close())
}
