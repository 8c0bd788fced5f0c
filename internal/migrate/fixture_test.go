//go:build redis

package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/server"
	"github.com/rollcall/rollcall/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A side is a server that a test sends commands to: Redis, a cluster or Rollcall.
type side struct {
	t *testing.T
	redis.UniversalClient
	addr string
}

func connect(t *testing.T, addr string, db int) side {
	client := redis.NewClient(&redis.Options{Addr: addr, DB: db, MaxRetries: -1, ReadTimeout: -1, WriteTimeout: -1})
	t.Cleanup(func() { _ = client.Close() })
	return side{t, client, addr}
}

func startRedis(t *testing.T, args ...string) side {
	process, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir(), Args: args})
	must(t, err)
	t.Cleanup(func() { must(t, process.Close()) })
	return connect(t, process.Addr(), 0)
}

func (s side) url() string { return "redis://" + s.addr }

// do runs a command, and returns its reply as text.
func (s side) do(words ...string) string {
	s.t.Helper()
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	reply, err := s.Do(s.t.Context(), args...).Result()
	if !errors.Is(err, redis.Nil) {
		must(s.t, err)
	}
	return fmt.Sprint(reply)
}

func (s side) expect(want string, words ...string) {
	s.t.Helper()
	if got := s.do(words...); got != want {
		s.t.Errorf("%q gave %.100q, want %.100q", words, got, want)
	}
}

// expectSame compares the values and deadlines of keys.
func (s side) expectSame(other side, keys ...string) {
	s.t.Helper()
	for _, key := range keys {
		read := []string{"GET", key}
		if kind := other.do("TYPE", key); kind == "list" {
			read = []string{"LRANGE", key, "0", "-1"}
		} else if kind == "none" {
			s.t.Errorf("key %q is missing", key)
		}
		s.expect(other.do(read...), read...)
		s.expect(other.do("PEXPIRETIME", key), "PEXPIRETIME", key)
	}
}

// A target is a Rollcall that also serves the Redis protocol. Every test ends with its check.
type target struct {
	side
	db  *rollcall.DB
	dir string
}

func startRollcall(t *testing.T) target { return openRollcall(t, t.TempDir()) }

func openRollcall(t *testing.T, dir string) target {
	db, err := rollcall.Open(dir, rollcall.Options{Memory: rollcall.MinMemory, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	listener := listen(t)
	served := make(chan error)
	go func() { served <- server.New(db, server.Options{}).Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		err := <-served
		faults, checkErr := db.Check(context.WithoutCancel(t.Context()))
		if err = errors.Join(err, checkErr, db.Close()); err != nil || len(faults) > 0 {
			t.Errorf("check found %q (error %v)", faults, err)
		}
	})
	return target{connect(t, listener.Addr().String(), 0), db, dir}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (r target) importFrom(url string, opts rollcall.RedisOptions) report {
	r.t.Helper()
	got, err := r.db.ImportRedis(r.t.Context(), url, opts)
	must(r.t, err)
	return report{r.t, got}
}

func (r target) exportTo(url string, opts rollcall.RedisOptions) report {
	r.t.Helper()
	got, err := r.db.ExportRedis(r.t.Context(), url, opts)
	must(r.t, err)
	return report{r.t, got}
}

// filesHold reports whether any file of the directory has the text.
func (r target) filesHold(text string) (found bool) {
	paths, err := filepath.Glob(filepath.Join(r.dir, "*", "*"))
	must(r.t, err)
	for _, path := range paths {
		data, _ := os.ReadFile(path) // Pebble may have deleted it since.
		found = found || strings.Contains(string(data), text)
	}
	return found
}

type (
	counts  = map[rollcall.KeyOutcome]int
	reasons = map[string]migrate.Reason
)

type report struct {
	t *testing.T
	rollcall.RedisReport
}

func (r report) expect(keys counts, listed reasons) {
	r.t.Helper()
	got := reasons{}
	for _, key := range r.Listed {
		got[key.Name] = key.Reason
	}
	if !maps.Equal(r.Keys, keys) || !maps.Equal(got, listed) {
		r.t.Errorf("got %v with %v, want %v with %v", r.Keys, got, keys, listed)
	}
}

// largeBitmap takes three pieces, of which the second is all zeros.
func largeBitmap(seed byte) string {
	data := make([]byte, 2<<20+12345)
	rng := rand.NewChaCha8([32]byte{seed})
	_, _ = rng.Read(data[8:200_000])
	_, _ = rng.Read(data[2<<20 : len(data)-100])
	return string(data)
}

// pushManyJobs makes the list "jobs" take several pieces.
func (s side) pushManyJobs() {
	words := []string{"RPUSH", "jobs"}
	for i := range 12_000 {
		words = append(words, strconv.Itoa(i)+strings.Repeat("-", i%300))
	}
	s.do(words...)
}

// fill writes a key of each sort and size, and returns their names.
func (s side) fill() []string {
	const farOff = "4102444800123"
	s.do("SETBIT", "login:2019-01-01", "88000", "1")
	s.do("SET", "login:2019-01-02", largeBitmap(1), "PXAT", farOff)
	s.do("SET", "medium", largeBitmap(2)[:100_000])
	s.do("PFADD", "uv:2019-01-01", "a", "b", "c")
	s.do("SET", "lock{}\x00\xff}", "token", "PXAT", farOff)
	s.do("SET", "", "")
	s.do("SET", "essay", "x"+strings.Repeat("日本語", 200_000))
	s.do("INCR", "pv:2019-01-01")
	s.do("RPUSH", "{jobs}:small", "a", "", "\x00c")
	s.do("RPUSH", "odd}{name", "a")
	s.do("PEXPIREAT", "{jobs}:small", farOff)
	s.pushManyJobs()
	return []string{"login:2019-01-01", "login:2019-01-02", "medium", "uv:2019-01-01", "lock{}\x00\xff}", "", "essay", "pv:2019-01-01", "{jobs}:small", "odd}{name", "jobs"}
}

// proxy relays connections to a server, and shows each chunk of commands to before first.
// It drops the connection if that returns false.
func (s side) proxy(listener net.Listener, before func(commands string) bool) string {
	relay := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		upstream, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", s.addr)
		if err != nil {
			return
		}
		defer func() { _ = upstream.Close() }()
		go func() { _, _ = io.Copy(client, upstream) }()
		for buf := make([]byte, 64<<10); err == nil; {
			var n int
			if n, err = client.Read(buf); !before(string(buf[:n])) {
				return
			}
			_, _ = upstream.Write(buf[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

// meddling returns a URL through which a command is preceded by change, which is told how often that has happened.
func (s side) meddling(command string, change func(n int64)) string {
	var seen atomic.Int64
	return "redis://" + s.proxy(listen(s.t), func(commands string) bool {
		if strings.Contains(commands, command) {
			change(seen.Add(1))
		}
		return true
	})
}

// expectNoPages looks for what is left of a large list.
func (r target) expectNoPages() {
	r.t.Helper()
	must(r.t, r.db.Keyspace().Store.View(func(tx store.Reader) error {
		if pages := tx.Count(store.Database(0).Pages()).Keys; pages > 0 {
			return fmt.Errorf("%d pages belong to no list", pages)
		}
		return nil
	}))
}
