package server_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/server"
)

const limitReached = "-ERR the server's limit on buffered requests and replies was reached"

var megabyte = strings.Repeat("x", 1<<20)

// echoWithoutReading sends about that many bytes before it reads any reply.
func echoWithoutReading(c *conn, size int) {
	texts := numbered("%d"+megabyte[:5000], size/5000)
	var pipeline []byte
	for _, text := range texts {
		pipeline = append(pipeline, encode([]string{"ECHO", text})...)
	}
	c.write(pipeline)
	for i, text := range texts {
		if got := c.read(); got.Text != text {
			c.t.Fatalf("reply %d is %s", i, abridge(got.String()))
		}
	}
}

func TestPipelineIsSentBeforeAnyReplyIsRead(t *testing.T) { echoWithoutReading(connect(t), 50<<20) }

func TestClientThatNeverReadsIsDropped(t *testing.T) {
	s := start(t, server.Options{StallTimeout: 50 * time.Millisecond})
	c, deaf := s.dial(), s.dial()
	c.do("SET big", megabyte)
	deaf.run("PING")
	deaf.send(slices.Repeat([]string{"GET big"}, 1000)...)
	c.await("connected_clients", 1)
	if n := deaf.drain(); n > 100<<20 {
		t.Errorf("%d bytes were sent to it", n)
	}
}

func TestClientThatOnlyWritesIsDropped(t *testing.T) {
	s := start(t, server.Options{MaxClientBytes: 4 << 20, StallTimeout: time.Hour})
	deaf, request := s.dial(), encode([]string{"ECHO", megabyte})
	deaf.run("PING")
	for sent := 0; ; sent++ {
		if _, err := deaf.Write(request); err != nil {
			break
		} else if sent > 200 {
			t.Fatal("the server took in 200 MB")
		}
	}
	s.dial().await("connected_clients", 1)
}

func TestShutdownDoesNotWaitForIdleOrBlockedClients(t *testing.T) {
	s := start(t, server.Options{})
	waiter, idle, midway := s.waiters("BLPOP q 0")[0], s.dial(), s.dial()
	idle.run("MULTI", "SET k 1")
	midway.run("PING")
	midway.write([]byte("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$5\r\nva"))
	s.restart()
	for _, c := range []*conn{waiter, idle, midway} {
		c.expectEnd()
	}
	s.dial().want("DBSIZE", "0")
}

func TestLimitOnClients(t *testing.T) {
	s := start(t, server.Options{MaxClients: 2})
	first, second := s.dial(), s.dial()
	first.run("PING")
	second.run("PING")
	third := s.dial()
	third.expect("-ERR max number of clients reached")
	third.expectEnd()
	second.want("QUIT", "OK")
	first.await("connected_clients", 1)
	s.dial().want("PING", "PONG")
}

func TestLimitOnOneClientsBuffers(t *testing.T) {
	s := start(t, server.Options{MaxClientBytes: 3 << 20})
	c := s.dial()
	c.do("SET big", megabyte)
	c.run("SETBIT huge 100000000 1")
	for range 4 {
		c.do("RPUSH list", megabyte)
	}
	for _, line := range []string{"MGET big big big big", "GET huge", "GETDEL huge", "LRANGE list 0 -1", "LPOP list 4", "LMPOP 1 list LEFT COUNT 4"} {
		c.want(line, limitReached)
	}
	c.send("EXISTS huge", "LLEN list")
	c.expect("1", "4")

	c.run("MULTI", "DEL big")
	c.write(bytes.Repeat(encode([]string{"SET", "k", megabyte}), 3))
	c.expect("QUEUED", "QUEUED", limitReached)
	c.send("EXEC", "EXISTS big")
	c.expect("-EXECABORT …", "1")

	c.write([]byte("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$4000000\r\n"))
	c.expect("-ERR Protocol error: …")
	c.expectEnd()
}

func TestLimitOnAllClientsBuffers(t *testing.T) {
	s := start(t, server.Options{MaxBufferedBytes: 16 << 20})
	hog, c := s.dial(), s.dial()
	c.run("SETBIT big 64000000 1")
	hog.run("MULTI")
	for range 10 {
		hog.do("SET k", megabyte)
	}
	c.want("GET big", limitReached)
	c.want("BITCOUNT big", "1")
	hog.run("DISCARD")
	if got := c.do("GET big"); len(got.Text) != 8000001 {
		t.Errorf("once the other client has let go, got %s", abridge(got.String()))
	}
}

func TestHTTPRequestRunsNothing(t *testing.T) {
	s := start(t, server.Options{})
	for _, head := range []string{"POST / HTTP/1.1\r\nHost: localhost", "GET / HTTP/1.1\r\nHost: localhost", "PUT /x HTTP/1.0", "SET early 1\r\nhost: localhost"} {
		c := s.dial()
		c.write([]byte(head + "\r\n\r\nSET k 1\r\n"))
		c.expectEnd()
	}
	s.dial().want("DBSIZE", "0")
}

func TestInlineCommandsAndBrokenInput(t *testing.T) {
	c := connect(t)
	c.write([]byte("SET k 'two words'\r\n\r\nGET k\n*1\r\n:1\r\nDEL k\r\n"))
	c.expect("OK", `"two words"`, "-ERR Protocol error: expected '$', got ':'")
	c.expectEnd()
}

func TestLimitOnTheReplyOfAServedWaiter(t *testing.T) {
	s := start(t, server.Options{MaxClientBytes: 3 << 20})
	waiter, c := s.waiters("BLMPOP 0 1 jobs LEFT COUNT 4")[0], s.dial()
	for range 4 {
		c.do("RPUSH draft", megabyte)
	}
	c.run("RENAME draft jobs")
	waiter.expect(limitReached)
	c.want("LLEN jobs", "4")
}

func TestLimitOnManyShortRepliesOfATransaction(t *testing.T) {
	c := start(t, server.Options{MaxClientBytes: 1 << 20}).dial()
	c.run(slices.Concat([]string{"MULTI", "SET k 1"}, slices.Repeat([]string{"INFO"}, 5000))...)
	c.want("EXEC", "-EXECABORT Transaction discarded because of: the server's limit on …")
	c.want("EXISTS k", "0")
}

func TestLimitOnWatchedAndAwaitedKeys(t *testing.T) {
	c := start(t, server.Options{MaxClientBytes: 1 << 20}).dial()
	keys := func(prefix string, n int) string { return " " + strings.Join(numbered(prefix+"%d", n), " ") }
	c.want("BLPOP"+keys("q", 5000)+" 0", limitReached)
	c.send("WATCH"+keys("a", 3000), "WATCH"+keys("b", 3000), "MULTI", "SET k 1", "EXEC", "WATCH"+keys("b", 3000))
	c.expect("OK", limitReached, "OK", "QUEUED", "nil", "OK")
}

func TestLimitsOnArgumentsAndPatterns(t *testing.T) {
	c, pattern := connect(t), strings.Repeat("?", 1025)
	c.send("KEYS "+pattern, "SCAN 0 MATCH "+pattern, "KEYS "+pattern[1:])
	c.expect("-ERR the pattern is 1025 bytes long, …", "-ERR the pattern is 1025 bytes long, …", "[]")
	c.write([]byte("*4194305\r\n"))
	c.expect("-ERR Protocol error: invalid multibulk length")
	c.expectEnd()
}

func TestResetStartsTheTimeToAuthenticateAgain(t *testing.T) {
	c := start(t, server.Options{Access: passwords, StallTimeout: time.Second}).dial()
	c.write([]byte("AUTH full\r\nRESET\r\n"))
	c.drain()
}
