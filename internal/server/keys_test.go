package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/server"
	"github.com/rollcall/rollcall/internal/store"
)

// numbered returns the format with each number below n.
func numbered(format string, n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

func TestScanReturnsKeysThatStay(t *testing.T) {
	const keys = 1000
	s := start(t, server.Options{SyncLater: true})
	c := s.dial()
	c.run(slices.Concat(numbered("SET k%d:stays 1", keys), numbered("RPUSH k%d:goes 1", keys))...)
	s.restart() // Some keys are now on disk, and others will be in memory.
	c = s.dial()
	page := 0
	found := c.scan("SCAN %s COUNT 7", func() {
		if page++; page < keys {
			c.run(fmt.Sprintf("DEL k%d:goes", page*37%keys), fmt.Sprintf("SET k%d:comes 1", page*91%keys), fmt.Sprintf("SET k%d:stays 2", page*53%keys))
		}
	})
	found = slices.DeleteFunc(found, func(name string) bool { return !strings.HasSuffix(name, ":stays") })
	if want := numbered("k%d:stays", keys); !slices.Equal(found, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %d of the %d keys that stayed", len(found), keys)
	}
}

func TestScanSeeksAndFilters(t *testing.T) {
	c := connect(t)
	c.run(slices.Concat(numbered("SET a%d 1", 500), numbered("SET z%d 1", 500), []string{"SET m1 1", "RPUSH m2 1", "SETBIT m3 9 1"})...)
	c.want("SCAN 0 MATCH m*", `["0" ["m1" "m2" "m3"]]`)
	c.want("SCAN 0 MATCH m* TYPE string", `["0" ["m1" "m3"]]`)
	if got := c.scan("SCAN %s MATCH *499 COUNT 2", func() {}); !slices.Equal(got, []string{"a499", "z499"}) {
		t.Errorf("got %q", got)
	}
}

func TestCursorCanBeRepeatedAndOutlivesARestart(t *testing.T) {
	s := start(t, server.Options{})
	c := s.dial()
	c.run("MSET a 1 b 1 c 1")
	next := "SCAN " + c.do("SCAN 0 COUNT 1").Elements[0].Text
	c.want(next+" COUNT 1", `[… ["b"]]`)
	s.dial().want(next+" COUNT 1", `[… ["b"]]`)
	s.restart()
	s.dial().want(next, `["0" ["a" "b" "c"]]`)
}

// stored counts the records of a space without naming any, which would delete an expired one.
func (s *instance) stored(space store.Space) (records int64) {
	must(s.t, s.db.Keyspace().Store.View(func(r store.Reader) error {
		records = r.Count(space).Keys
		return nil
	}))
	return records
}

var longList = "RPUSH list" + strings.Repeat(" "+strings.Repeat("x", 1000), 10)

func TestExpiryOutlivesTheProcessAndNeedsNoTouch(t *testing.T) {
	for name, reopen := range map[string]func(*instance){"restart": (*instance).restart, "crash": (*instance).crash, "neither": func(*instance) {}} {
		t.Run(name, func(t *testing.T) {
			s := start(t, server.Options{})
			soon := fmt.Sprint(time.Now().Add(200 * time.Millisecond).UnixMilli())
			s.dial().run("SET kept 1 PXAT 4102444800123", "SET text 1 PXAT "+soon, "SETBIT bits 9999999 1", "PEXPIREAT bits "+soon, longList, "PEXPIREAT list "+soon)
			reopen(s)
			db := store.Database(0)
			eventually(t, "the expired keys are deleted", func() bool { return s.stored(db) == 1 && s.stored(db.Pages()) == 0 })
			c := s.dial()
			c.want("PEXPIRETIME kept", "4102444800123")
			c.want("INFO keyspace", `"…db0:keys=1,expires=1,avg_ttl=0\r\n"`)
		})
	}
}

func TestListLeavesNoPages(t *testing.T) {
	s := start(t, server.Options{})
	c := s.dial()
	for _, line := range []string{
		"DEL list", "SET list 1", "MSET list 1", "RENAME other list", "COPY other list REPLACE", "BITOP OR list other", "BITOP OR list missing",
		"RC.STORE list other", "LTRIM list 1 0", "RPOP list 10", "LREM list 0 " + strings.Repeat("x", 1000), "EXPIRE list 0", "FLUSHDB",
	} {
		c.run("DEL list", longList, "SETBIT other 1 1")
		if reply := c.do(line); s.stored(store.Database(0).Pages()) != 0 {
			t.Errorf("%s gave %s, and left pages", abridge(line), reply)
		}
	}
}

func TestDBSize(t *testing.T) {
	s := start(t, server.Options{})
	c := s.dial()
	c.run(longList, "PFADD uv a", "RC.TRACK login 2019-01-01 ada", "RC.TRACK login 2019-01-02 1", "SET gone 1", "RENAME gone list2", "DEL list2")
	c.indexLogins()
	c.run("SELECT 1", "SET a 1", "SELECT 0")
	c.want("DBSIZE", "4")
	s.crash()
	c = s.dial()
	c.send("DBSIZE", "FLUSHDB", "DBSIZE", "SELECT 1", "DBSIZE")
	c.expect("4", "OK", "0", "OK", "1")
}

func TestValkeysConditionalDelete(t *testing.T) {
	c := connect(t)
	c.send("SET lock a", "RPUSH list a", "DELIFEQ lock b", "DELIFEQ lock a", "DELIFEQ lock a", "DELIFEQ list a")
	c.expect("OK", "1", "0", "1", "0", "-WRONGTYPE …")
}

// TestWhereRedisSlips has the commands that the differential test must leave out.
func TestWhereRedisSlips(t *testing.T) {
	c := connect(t)
	c.want("BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775808 GET i8 0", "[0 -128]")
	c.want("BITFIELD k SET u8 4294967295 1", "-ERR bit offset is not an integer or out of range")
	c.want("SET k v GET IFDEQ short", "-ERR must be exactly 16 hexadecimal characters")
	c.run("RPUSH list a")
	c.want("LINDEX list -9223372036854775808", "nil")
	c.send("LSET list 9223372036854775807 b", "AUTH nosuch any", "PING")
	c.expect("-ERR index out of range", "-WRONGPASS …", "PONG")
}
