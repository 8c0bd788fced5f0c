package server_test

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/rollcall/rollcall/internal/server"
)

// waiters sends each command on a new connection, once the one before is blocked.
func (s *instance) waiters(lines ...string) (waiting []*conn) {
	watcher := s.dial()
	for i, line := range lines {
		c := s.dial()
		c.send(line)
		watcher.await("blocked_clients", i+1)
		waiting = append(waiting, c)
	}
	return waiting
}

func TestWaitersAreServedInOrder(t *testing.T) {
	s := start(t, server.Options{})
	w, c := s.waiters("BLPOP q 0", "BRPOP other q q 0", "BLMPOP 0 1 q LEFT COUNT 2", "BRPOPLPUSH q done 0", "BLPOP q 0"), s.dial()
	c.want("RPUSH q a b c d e", "5")
	w[0].expect(`["q" "a"]`)
	w[1].expect(`["q" "e"]`)
	w[2].expect(`["q" ["b" "c"]]`)
	w[3].expect(`"d"`)
	c.send("RPUSH other x", "RPUSH q f", "EXISTS q", "LLEN other")
	c.expect("1", "1", "0", "1")
	w[4].expect(`["q" "f"]`)
}

func TestWaitTimesOut(t *testing.T) {
	c := connect(t)
	c.send("SET a 1", "BLPOP q 0.01", "BLMOVE q r LEFT LEFT 0.01", "RPUSH q a", "LLEN q")
	c.expect("OK", "nil", "nil", "1", "1")
}

func TestCommandsBehindAWaitRunAfterIt(t *testing.T) {
	s := start(t, server.Options{})
	w, c := s.dial(), s.dial()
	w.send("SET before 1", "BLPOP q 0", "SET after 1")
	w.expect("OK")
	w.send("GET after")
	c.want("EXISTS after", "0")
	c.run("RPUSH q a")
	w.expect(`["q" "a"]`, "OK", `"1"`)
}

func TestMovesChain(t *testing.T) {
	s := start(t, server.Options{})
	w, c := s.waiters("BLPOP c 0", "BLMOVE b c LEFT RIGHT 0", "BLMOVE a text LEFT LEFT 0", "BLMOVE a a LEFT RIGHT 0", "BRPOPLPUSH a b 0"), s.dial()
	c.run("SET text t", "RPUSH a item")
	for i, want := range []string{`["c" "item"]`, `"item"`, "-WRONGTYPE …", `"item"`, `"item"`} {
		w[i].expect(want)
	}
	s.crash()
	s.dial().want("KEYS *", `["text"]`)
}

func TestWaitersSeeOnlyTheEndOfAnAtomicStep(t *testing.T) {
	for name, lines := range map[string][]string{
		"transaction": {"MULTI", "RPUSH q a", "DEL q", "RPUSH q b", "LPUSH q last", "EXEC"},
		"script":      {`EVAL "redis.call('RPUSH', 'q', 'a', 'last'); redis.call('LPOP', 'q')" 0`},
		"rename":      {"RPUSH from last", "RENAME from q"},
		"copy":        {"SELECT 1", "RPUSH q last", "COPY q q DB 0"},
		"other type":  {"SET q text", "FLUSHALL", "MULTI", "RPUSH q a", "SET q text", "EXEC", "DEL q", "RPUSH q last"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, server.Options{})
			w := s.waiters("BLPOP q 0")[0]
			s.dial().run(lines...)
			w.expect(`["q" "last"]`)
		})
	}
}

func TestClosedConnectionGetsNoItem(t *testing.T) {
	s := start(t, server.Options{})
	w, c := s.waiters("BLPOP q 0", "BLMOVE q taken LEFT LEFT 0", "BLPOP q 0"), s.dial()
	must(t, w[0].Close())
	must(t, w[1].Conn.(*net.TCPConn).CloseWrite())
	w[1].expectEnd()
	c.await("connected_clients", 3)
	c.run("RPUSH q a b")
	w[2].expect(`["q" "a"]`)
	c.want("LRANGE q 0 -1", `["b"]`)
}

func TestEachItemIsDeliveredOnceAmidTimeouts(t *testing.T) {
	const items, consumers = 600, 4
	s := start(t, server.Options{SyncLater: true})
	var received [consumers][]string
	var running sync.WaitGroup
	for i := range consumers {
		c := s.dial()
		running.Go(func() {
			for {
				reply, err := c.try("BLPOP", "q", "0.001")
				if err != nil || (!reply.Null && reply.Elements[1].Text == "stop") {
					return
				} else if !reply.Null {
					received[i] = append(received[i], reply.Elements[1].Text)
				}
			}
		})
	}
	producer := s.dial()
	var sent []string
	for i := range items {
		sent = append(sent, fmt.Sprintf("%04d", i))
		if producer.do("RPUSH q", sent[i]); i%4 == 0 {
			producer.want("BLPOP pause 0.001", "nil")
		}
	}
	producer.do("RPUSH q", slices.Repeat([]string{"stop"}, consumers)...)
	running.Wait()
	if got := slices.Sorted(slices.Values(slices.Concat(received[:]...))); !slices.Equal(got, sent) {
		t.Errorf("%d items were sent, and these were received: %v", items, got)
	}
}
