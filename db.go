package rollcall

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/local"
	"github.com/rollcall/rollcall/internal/timeline"
)

const (
	// Databases is the number of databases in a directory. See [DB.Select].
	Databases = store.Databases
	// FormatVersion is the version of the data directories that this release writes.
	FormatVersion = local.FormatVersion
	// MinMemory is the smallest [Options.Memory].
	MinMemory = 16 << 20
)

// Options configure [Open] and [Connect]. The zero value is a good choice.
type Options struct {
	// Memory is how many bytes the database aims to stay within. The default is
	// [DefaultMemory]. Data may be far larger, since memory is only a cache. The Go
	// runtime may let garbage grow past it unless GOMEMLIMIT is set as well.
	Memory int64
	// MustExist makes Open fail with [ErrNoDatabase] rather than make a new database.
	MustExist bool
	// LockWait is how long Open waits for another process to close the directory
	// before it fails with [ErrLocked].
	LockWait time.Duration
	// Logger receives the failures of background work. The default is [slog.Default].
	Logger *slog.Logger
	// Password logs Connect in, unless its URL has one.
	Password string
	// TLS configures a rediss:// URL for Connect. The default trusts the system's authorities.
	TLS *tls.Config

	// Tests simulate crashes, time and small machines.
	fs          vfs.FS
	clock       func() time.Time
	allowTinyDB bool
}

// DefaultMemory returns half of the machine's memory, or of its container's limit.
func DefaultMemory() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 2 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return max(int64(total/2), MinMemory)
}

// A DB is one of the databases in an open directory, or on a cluster.
type DB struct {
	*directory
	store store.Transactor
	space store.Space
}

// directory is what the databases of one directory share.
type directory struct {
	backend  store.Store
	timeline *timeline.Timeline
	keyspace *keyspace.Keyspace
	memory   int64
	clock    func() time.Time
	config   atomic.Pointer[Config]
	created  bool
}

// Open opens the directory, which it makes if need be, and returns its database 0.
func Open(dir string, opts Options) (*DB, error) { return open(dir, opts, openDirectory) }

// A storeOpener opens the store at a place, given options with their defaults.
type storeOpener func(place string, opts Options) (store.Store, error)

func openDirectory(dir string, opts Options) (store.Store, error) {
	return local.Open(dir, local.Options{
		Memory: opts.Memory, MustExist: opts.MustExist, LockWait: opts.LockWait,
		Logger: opts.Logger, Redo: keyspace.Redo, FS: opts.fs, Clock: opts.clock,
	})
}

func (o *Options) setDefaults() error {
	if o.Memory == 0 {
		o.Memory = DefaultMemory()
	}
	if o.Memory < MinMemory && !o.allowTinyDB {
		return fmt.Errorf("%d bytes of memory is too little: give at least %d MiB", o.Memory, MinMemory>>20)
	}
	if o.Logger = cmp.Or(o.Logger, slog.Default()); o.clock == nil {
		o.clock = time.Now
	}
	return nil
}

func open(place string, opts Options, openStore storeOpener) (*DB, error) {
	if err := opts.setDefaults(); err != nil {
		return nil, err
	}
	s, err := openStore(place, opts)
	if err != nil {
		return nil, err
	}
	d := &directory{backend: s, timeline: timeline.New(s, opts.Memory/16, opts.Logger), memory: opts.Memory, clock: opts.clock}
	s.Observe(configWatcher{d})
	if err := d.loadConfig(); err != nil {
		d.timeline.Close()
		return nil, errors.Join(err, s.Close())
	}
	// Keys start to expire here, now that it is known which are days.
	d.keyspace = keyspace.New(s, d.timeline, opts.Logger)
	return &DB{directory: d, store: s}, nil
}

// Close closes the directory, for all of its databases.
func (db *DB) Close() error {
	db.keyspace.Close()
	db.timeline.Close()
	return db.backend.Close()
}

// Created reports whether [Open] made a new database.
func (db *DB) Created() bool { return db.created }

// Select returns another database of the same directory. Each has its own
// events and segments.
func (db *DB) Select(n int) (*DB, error) {
	if n < 0 || n >= Databases {
		return nil, fmt.Errorf("there is no database %d: they are numbered 0 to %d", n, Databases-1)
	}
	return db.Through(db.store, store.Database(n)), nil
}

func (db *DB) scope() query.Scope {
	return query.Scope{Store: db.store, Timeline: db.timeline, Database: db.space, Zone: db.config.Load().TimeZone}
}

// A Day is a calendar day from 1900 to 2199, counted from 1970-01-01, so that
// day+1 is the next one. It prints as 2019-01-31.
type Day = calendar.Day

// ParseDay reads a day written as 2019-01-31, 2019/01/31 or 20190131.
func ParseDay(text string) (Day, error) { return calendar.ParseDay(text) }

// DayOf returns the day on which an instant falls in the directory's time zone.
func (db *DB) DayOf(t time.Time) Day { return calendar.DayOf(t.In(db.config.Load().TimeZone)) }

// Today returns the present day in the directory's time zone.
func (db *DB) Today() Day { return db.DayOf(db.clock()) }

// ParseDay is the function [ParseDay], and also reads "today" and "yesterday".
func (db *DB) ParseDay(text string) (Day, error) {
	if ago, ok := calendar.DaysAgo(text); ok {
		return db.Today() - ago, nil
	}
	return ParseDay(text)
}

// Progress says how far a long task, such as indexing an event, has come. The
// task ends when Done reaches Total.
type Progress = progress.Update

// WithProgress returns a context whose long tasks call report as they go.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return progress.With(ctx, report)
}
