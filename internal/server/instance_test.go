package server_test

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/server"
)

// patience is how long a test waits for what should come at once. Only a failing test uses it up.
const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// An instance is a server in this process, on a loopback port.
type instance struct {
	t       *testing.T
	options server.Options
	dir     string // or the URL of a cluster

	db      *rollcall.DB
	address string
	stop    func()
}

func start(t *testing.T, options server.Options) *instance {
	t.Helper()
	return startAt(t, t.TempDir(), options)
}

func startAt(t *testing.T, place string, options server.Options) *instance {
	t.Helper()
	options.Logger = slog.New(failOnError{t})
	s := &instance{t: t, options: options, dir: place, stop: func() {}}
	t.Cleanup(func() { s.stop() })
	s.open()
	return s
}

// connect starts a server with the default options, for a test that needs only one client.
func connect(t *testing.T) *conn { return start(t, server.Options{}).dial() }

func (s *instance) open() {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s.t.Cleanup(cancel)
	open := rollcall.Open
	if rollcall.IsRedisURL(s.dir) {
		open = func(url string, opts rollcall.Options) (*rollcall.DB, error) { return rollcall.Connect(ctx, url, opts) }
	}
	db, err := open(s.dir, rollcall.Options{Memory: 256 << 20, Logger: s.options.Logger})
	must(s.t, err)
	listener, err := s.options.Access.Listen(ctx, "127.0.0.1:0")
	must(s.t, err)
	served := make(chan error)
	go func() { served <- server.New(db, s.options).Serve(ctx, listener) }()
	s.db, s.address = db, listener.Addr().String()
	s.stop = func() {
		s.stop = func() {}
		cancel()
		must(s.t, <-served)
		must(s.t, db.Close())
	}
}

func (s *instance) dial() *conn { return dial(s.t, s.address) }

func (s *instance) restart() {
	s.t.Helper()
	s.stop()
	s.open()
}

// crash goes on from a copy of the files as they are now, so that nothing is saved on the way out.
func (s *instance) crash() {
	s.t.Helper()
	var copied string
	// Background work may still be writing, and a crash sees the files of one instant.
	eventually(s.t, "the files are copied undisturbed", func() bool {
		copied = s.t.TempDir()
		before := listFiles(s.dir)
		return os.CopyFS(copied, os.DirFS(s.dir)) == nil && listFiles(s.dir) == before
	})
	s.stop()
	must(s.t, os.RemoveAll(s.dir))
	s.dir = copied
	s.open()
}

func listFiles(dir string) string {
	var list strings.Builder
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&list, path, info.Size(), info.ModTime())
		}
		return nil
	})
	return list.String()
}

// check verifies what is stored, and the indexes.
func (s *instance) check() {
	s.t.Helper()
	faults, err := s.db.Check(s.t.Context())
	if must(s.t, err); len(faults) > 0 {
		s.t.Fatalf("the directory has faults: %q", faults)
	}
}

// failOnError is a log that fails the test, so that a recovered panic cannot pass.
type failOnError struct{ t *testing.T }

func (failOnError) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (f failOnError) WithAttrs([]slog.Attr) slog.Handler             { return f }
func (f failOnError) WithGroup(string) slog.Handler                  { return f }

func (f failOnError) Handle(_ context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		record.Message += " " + attr.String()
	}
	f.t.Error("logged: " + record.Message)
	return nil
}
