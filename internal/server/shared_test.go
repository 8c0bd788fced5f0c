//go:build redis

package server_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/rollcall/rollcall/internal/server"
	"github.com/rollcall/rollcall/internal/store"
)

// newSharedTwin is a twin whose clients each have a Rollcall of their own, on one store.
func newSharedTwin(t *testing.T) *twin {
	url := "redis://" + startRedis(t)
	w := &twin{t: t, rollcall: startAt(t, url, server.Options{}), redis: startRedis(t)}
	w.connect()
	w.pairs[1].ours = startAt(t, url, server.Options{}).dial()
	w.compare(1, words("HELLO 3"))
	return w
}

func TestSharedStoreAgainstRedis(t *testing.T) {
	t.Parallel()
	eachSeedOn(t, "1-1", newSharedTwin, func(w *twin, g generator) {
		for range 500 {
			if g.IntN(25) == 0 {
				must(w.t, w.rollcall.db.Compact(w.t.Context()))
			}
			var pipeline [][]string
			for range 1 << g.IntN(4) {
				args := g.spoiled("<bits>|<bits>|<bits>|<sketches>|<keys>|<keys>")
				if args[0] == "PFCOUNT" && len(args) == 2 {
					args = append(args, args[1]) // Otherwise Redis keeps the count in the key, where bit commands see it.
				}
				if args[0] != "GET" {
					pipeline = append(pipeline, args)
				}
			}
			if g.IntN(8) == 0 {
				pipeline = [][]string{{"MULTI"}, g.spoiled("<bits>"), g.spoiled("<bits>|<keys>"), g.command("EXEC|EXEC|DISCARD")}
			}
			w.compare(g.IntN(2), append(pipeline, g.command("<inexact>"))...)
		}
		for _, db := range []string{"15", "1", "0"} {
			for _, key := range texts(w.compare(0, []string{"SELECT", db}, words("KEYS *"))[1]) {
				w.compare(0, []string{"BITPOS", key, "1"}, []string{"PEXPIRETIME", key}, []string{"PFCOUNT", key})
			}
		}
	})
}

func TestAWatchSeesWhatAReloadBrought(t *testing.T) {
	t.Parallel()
	address := startRedis(t)
	redis, writer := dial(t, address), startAt(t, "redis://"+address+"?prefix=next", server.Options{})
	watcher := startAt(t, "redis://"+address, server.Options{}).dial()
	watcher.run("WATCH new")
	writer.dial().run("SETBIT new 1 1")
	redis.run("COPY next:log rollcall:log REPLACE")
	watcher.run("MULTI")
	if reply := watcher.do("EXEC"); !reply.Null {
		t.Errorf("EXEC gave %s", reply)
	}
}

// onWrite is called inside each transaction that writes.
type onWrite func()

func (f onWrite) Changed(store.Change)                 { f() }
func (onWrite) Expiring(store.Writer, store.Key) error { return nil }

func TestAPipelineThatMayHaveHappenedIsNotRepeated(t *testing.T) {
	t.Parallel()
	address := startRedis(t)
	redis, s := dial(t, address), startAt(t, "redis://"+address, server.Options{})
	redis.run("COPY rollcall:log replica")
	c := s.dial()
	c.run("SETBIT earlier 0 1")
	s.db.Keyspace().Store.Observe(onWrite(sync.OnceFunc(func() { redis.run("COPY replica rollcall:log REPLACE") })))
	c.send("BITFIELD k INCRBY u8 0 1", "BITFIELD k INCRBY u8 0 1")
	for range 2 {
		if reply := c.read(); !strings.Contains(reply.Text, "failed over") {
			t.Errorf("got %s", reply)
		}
	}
}
