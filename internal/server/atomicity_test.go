package server_test

import (
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/server"
)

// everyWrite is Lua that changes each kind of thing that prepareUndo made.
const everyWrite = `redis.call('SET', 'text', 'new'); redis.call('DEL', 'list'); redis.call('RPUSH', 'q', 'item'); redis.call('PFADD', 'uv', 'b')
	redis.call('SETBIT', 'login:2019-01-01', 7, 1); redis.call('RC.TRACK', 'login', '2019-01-02', 'ada'); redis.call('BITOP', 'NOT', 'made', 'text') `

func prepareUndo(c *conn) {
	c.run("SET text old EXAT 4102444800", longList, "PFADD uv a", "SETBIT login:2019-01-01 1 1")
	c.indexLogins()
}

func expectUndone(s *instance) {
	s.t.Helper()
	for range 2 {
		c := s.dial()
		c.send("KEYS *", "GET text", "EXPIRETIME text", "LLEN list", "LINDEX list 5", "PFCOUNT uv", "RC.USERS login[..] 0")
		c.expect(`["list" "login:2019-01-01" "text" "uv"]`, `"old"`, "4102444800", "10", `"x…x"`, "1", `["0" ["1"]]`)
		s.check()
		s.crash()
	}
}

func awaitBusy(c *conn) {
	eventually(c.t, "the server says BUSY", func() bool { return matches(show(c.do("GET text")), "-BUSY Redis is busy running a script. …") })
}

func TestKilledScriptIsUndone(t *testing.T) {
	s := start(t, server.Options{BusyAfter: 300 * time.Millisecond})
	c, runner, queued := s.dial(), s.dial(), s.dial()
	prepareUndo(c)
	waiter := s.waiters("BLPOP q 0")[0]
	queued.run("MULTI", "SET text queued")
	runner.write(encode([]string{"EVAL", everyWrite + "redis.call('FLUSHALL') while true do pcall(error) end", "0"}))
	awaitBusy(c)
	c.want("PING", "-BUSY …")
	queued.want("EXEC", "-EXECABORT Transaction discarded because of: BUSY …")
	s.dial().want("HELLO 3", `{"server" "redis" …`)
	c.want("SCRIPT KILL", "OK")
	runner.expect("-ERR Script killed by user with SCRIPT KILL...")
	c.want("SCRIPT KILL", "-NOTBUSY …")
	runner.want(`EVAL "return redis.call('RPUSH', 'q', 'real')" 0`, "1")
	waiter.expect(`["q" "real"]`)
	expectUndone(s)
}

func TestKilledScriptUndoesItsTransaction(t *testing.T) {
	s := start(t, server.Options{BusyAfter: 20 * time.Millisecond})
	c, runner := s.dial(), s.dial()
	prepareUndo(c)
	runner.run("MULTI", "SET text new", "SELECT 1", `EVAL "while true do end" 0`)
	runner.send("EXEC")
	awaitBusy(c)
	c.want("SCRIPT KILL", "OK")
	runner.expect("-EXECABORT Transaction discarded because of: Script killed …")
	runner.want("GET text", `"old"`)
	expectUndone(s)
}

func TestShutdownUndoesARunningScript(t *testing.T) {
	s := start(t, server.Options{BusyAfter: 20 * time.Millisecond})
	c := s.dial()
	prepareUndo(c)
	s.dial().write(encode([]string{"EVAL", everyWrite + "while true do end", "0"}))
	awaitBusy(c)
	s.restart()
	expectUndone(s)
}

func TestScriptIsUndoneAtItsMemoryLimit(t *testing.T) {
	s := start(t, server.Options{ScriptMemory: 16 << 20, BusyAfter: patience})
	c := s.dial()
	prepareUndo(c)
	for _, runaway := range []string{
		"local s = 'x' while true do s = s .. s end",
		"local s = string.rep('x', 1000) for i = 1, 1e6 do redis.call('SET', i, s) end",
	} {
		if got := show(c.do("EVAL", everyWrite+runaway, "0")); got != "-OOM Script was stopped and undone at its memory limit of 16 MiB" {
			t.Errorf("%s: got %s", runaway, got)
		}
	}
	expectUndone(s)
}

func TestScriptHasNoWayOut(t *testing.T) {
	c := connect(t)
	for name := range strings.FieldsSeq("os io require dofile loadfile load loadstring package debug") {
		c.want("EVAL 'return "+name+"' 0", "-ERR user_script:1: Script attempted to access nonexistent global variable '"+name+"' …")
	}
}

func TestLongScriptSurvivesACrash(t *testing.T) {
	s := start(t, server.Options{BusyAfter: patience})
	c := s.dial()
	prepareUndo(c)
	script := `for i = 0, 119999 do redis.call('SETBIT', 'login:2019-01-03', i * 37, 1) end
		for i = 1, 3000 do redis.call('RPUSH', 'long', i); redis.call('INCR', 'n' .. i % 10) end ` + everyWrite + `
		redis.call('RENAME', 'long', 'longer'); redis.call('COPY', 'login:2019-01-03', 'copy'); return redis.call('EXPIREAT', 'copy', 4102444800)`
	if got := show(c.do("EVAL", script, "0")); got != "1" {
		t.Fatal(got)
	}
	s.crash()
	c = s.dial()
	c.send("BITCOUNT copy", "EXPIRETIME copy", "RC.COUNT login[..]", "LLEN longer", "LINDEX longer 1500", "GET n3", "EXISTS list long", "PFCOUNT uv")
	c.expect("120000", "4102444800", "120003", "3000", `"1501"`, `"300"`, "0", "2")
	s.check()
}

func TestBitOpIsAtomicWhileItsSourcesChange(t *testing.T) {
	s := start(t, server.Options{SyncLater: true})
	c, writer := s.dial(), s.dial()
	const size = 1 << 20
	for _, key := range []string{"a", "b", "calm1", "calm2"} {
		c.do("SET "+key, strings.Repeat("\x55\x00", size/2))
	}
	// The writer keeps a and b equal, by bits that nothing else has.
	var stop atomic.Bool
	var writing sync.WaitGroup
	writing.Go(func() {
		for i := 0; !stop.Load(); i++ {
			offset, bit := strconv.Itoa(16*(i*7919%(size/2))+8), strconv.Itoa(1-i/(size/2)%2)
			if _, err := writer.try("EVAL", "for _, k in ipairs{'a', 'b'} do redis.call('SETBIT', k, ARGV[1], ARGV[2]) end", "0", offset, bit); err != nil {
				t.Error(err)
				return
			}
		}
	})
	defer writing.Wait()
	defer stop.Store(true)
	for range 10 {
		for _, line := range []string{"XOR out a calm1 b calm2", "ONE out a b calm1", "DIFF out a calm1 b", "DIFF1 out b a calm1"} {
			c.want("BITOP "+line, strconv.Itoa(size))
			c.want("BITCOUNT out", "0")
		}
		// A destination that is a source must not lose what is written meanwhile.
		c.run("BITOP OR a a calm1", "BITOP AND b b a")
		c.want("RC.COUNT 'a xor b'", "0")
	}
}

func TestWatchSeesOtherWriters(t *testing.T) {
	s := start(t, server.Options{})
	c, other := s.dial(), s.dial()
	for _, line := range []string{"RC.TRACK login 2019-01-01 1", "RC.UNTRACK login 2019-01-01 1", "RC.STORE login:2019-01-01 login[..]", "PEXPIRE login:2019-01-01 1"} {
		c.run("WATCH login:2019-01-01", "MULTI", "PING")
		other.run(line)
		c.want("EXEC", "nil")
	}
	c.run("SET soon 1 PX 50", "WATCH soon")
	if c.do("EXISTS soon").Int == 1 { // On a slow machine it has expired before it was watched.
		eventually(t, "it expires", func() bool { return other.do("EXISTS soon").Int == 0 })
		c.run("MULTI")
		c.want("EXEC", "nil")
	}
}
