package server_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/internal/server"
)

func TestKeysAndEventsAreOne(t *testing.T) {
	c := connect(t)
	c.send("SETBIT login:2019-01-01 88000 1", "RC.COUNT login[2019]", "RC.TRACK login 2019-01-01 7 88000 ada", "GETBIT login:2019-01-01 7")
	c.expect("0", "1", "2", "1")
	c.send("RC.HAS login[2019] ada", "RC.HAS login[2019] bob", "RC.UNTRACK login 2019-01-01 7 8", "RC.STORE all login[..]", "BITCOUNT all")
	c.expect("1", "0", "1", "2", "2")
	if got := c.scan("RC.USERS all %s COUNT 1", func() {}); !slices.Equal(got, []string{"88000", "ada"}) {
		t.Errorf("got users %q", got)
	}
	c.send("RC.TRACK buy today 1", "RC.COUNT 'buy[last 2d]'", "RC.COUNT logn[2019]", "RC.TRACK login someday 1", "RC.USERS all x", "RC.USERS all 0 MATCH *")
	c.expect("1", "1", "-ERR …login", "-ERR …", "-ERR invalid cursor", "-ERR syntax error")
	c.run("SET pv:2019-01-01 12", "PFADD uv:2019-01-01 a", "RPUSH q:2019-01-01 a")
	c.send("RC.COUNT pv[2019]", "RC.COUNT uv[2019]", "RC.TRACK q 2019-01-01 1", "RC.TRACK pv 2019-01-01 1", "GET pv:2019-01-01", "SELECT 1", "RC.COUNT all")
	c.expect("-ERR …", "-ERR …", "-…", "-…", `"12"`, "OK", "-ERR …")
}

func TestQueriesSeeTheirTransaction(t *testing.T) {
	c := connect(t)
	c.run(numbered("RC.TRACK login 2019-01-1%[1]d %[1]d", 10)...)
	c.indexLogins()
	c.run("MULTI", "SETBIT login:2019-01-12 50 1", "RC.COUNT login[2019]", "RC.TRACK login 2019-01-13 ada", "RC.HAS login[..] ada", "RC.COUNT nosuch",
		"RC.STORE all login[..]", "DEL login:2019-01-10", "RC.USERS 'all and not login[..]' 0", "RC.UNTRACK login 2019-01-13 ada", "RC.COUNT login[2019]")
	c.want("EXEC", `[0 11 1 1 -ERR … 12 1 ["0" ["0"]] 1 10]`)
	script := `redis.call('RC.TRACK', 'login', '2019-01-14', 'bob'); local n = redis.call('RC.STORE', 'all', 'login[..]')
		redis.call('SELECT', 1); redis.call('RC.TRACK', 'login', '2019-01-01', 1); return {n, redis.call('RC.COUNT', 'login[..]')}`
	if got := show(c.do("EVAL", script, "0")); got != "[11 1]" {
		t.Errorf("got %s", got)
	}
	c.want("RC.COUNT login[..]", "11")
	c.want(`EVAL_RO "return redis.call('RC.STORE', 'x', 'all')" 0`, "-ERR Write commands are not allowed …")
}

func TestEveryChangeShowsInTheNextCount(t *testing.T) {
	const day = "login:2019-01-15"
	s := start(t, server.Options{})
	c := s.dial()
	// Each case has a database, where each of 10 days has its own user and user 100, and the day above also user 101.
	cases := []struct {
		change           string
		anyDay, everyDay int
	}{
		{"SET " + day + ` "\x00\x00\x01"`, 11, 0},
		{"SETBIT " + day + " 101 0", 11, 1},
		{"SETBIT " + day + " 9000000 1", 13, 1},
		{"BITFIELD " + day + " SET u8 100 3", 13, 0},
		{"SETRANGE " + day + ` 12 "\x00"`, 11, 0},
		{"APPEND " + day + ` "\xff"`, 20, 1},
		{"BITOP AND " + day + " " + day + " login:2019-01-16", 10, 1},
		{"DEL " + day, 10, 0},
		{"GETDEL " + day, 10, 0},
		{"RENAME " + day + " elsewhere", 10, 0},
		{"RENAME " + day + " login_20190116", 12, 0},
		{"COPY login:2019-01-16 " + day + " REPLACE", 10, 1},
		{"EXPIRE " + day + " 0", 10, 0},
		{"RC.STORE " + day + " login[2019-01-16]", 10, 1},
	}
	const anyDay, everyDay = "RC.COUNT login[2019]", "RC.COUNT every(login[2019-01-10..2019-01-19])"
	for db := range len(cases) + 2 {
		c.run(slices.Concat([]string{fmt.Sprint("SELECT ", db), "SETBIT " + day + " 101 1"}, numbered("RC.TRACK login 2019-01-1%[1]d %[1]d 100", 10))...)
		c.send(anyDay, everyDay)
		c.expect("12", "1")
	}
	c.await("events_being_indexed", 0)
	for pass := range 3 {
		for db, tc := range cases {
			if c.run(fmt.Sprint("SELECT ", db)); pass == 0 {
				c.run(tc.change)
			}
			if got, want := [2]int64{c.do(anyDay).Int, c.do(everyDay).Int}, [2]int64{int64(tc.anyDay), int64(tc.everyDay)}; got != want {
				t.Errorf("pass %d after %s: got %d, want %d", pass, tc.change, got, want)
			}
		}
		if c.await("events_being_indexed", 0); pass == 1 {
			s.crash()
			c = s.dial()
		}
	}

	c.run("SELECT 14")
	c.indexLogins()
	c.run("PEXPIRE " + day + " 1")
	eventually(t, "the day expires", func() bool { return c.do("DBSIZE").Int == 9 })
	c.want(anyDay, "10")

	c.run("SELECT 15")
	c.indexLogins()
	c.send("FLUSHDB", anyDay, "SETBIT "+day+" 100 1", anyDay, "RC.COUNT first(login[2019-01-15])")
	c.expect("OK", "-ERR …", "0", "1", "1")
	s.check()
}

func TestExpiredDayLeavesItsUsersKnown(t *testing.T) {
	c := connect(t)
	c.run("RC.TRACK login 2019-01-01 1", "RC.TRACK login 2019-01-02 1 2", "PEXPIRE login:2019-01-01 1")
	eventually(t, "the day expires", func() bool { return c.do("DBSIZE").Int == 1 })
	c.want("RC.USERS first(login[2019-01-02]) 0", `["0" ["2"]]`)
}

func TestUsersPastTheLargestOffset(t *testing.T) {
	const key = "login:2019-01-01"
	s := start(t, server.Options{})
	c := s.dial()
	c.run("RC.TRACK login 2019-01-01 1 4294967296 ada", "SETBIT small 2 1")
	for _, line := range []string{
		"GET %s", "MGET small %s", "GETDEL %s", "GETEX %s EX 1", "GETSET %s x", "SET %s x GET", "STRLEN %s", "APPEND %s x", "SETRANGE %s 0 x",
		"BITPOS %s 1", "BITOP NOT out %s", "BITCOUNT %s 0 -1", "GETRANGE %s -2 -1",
	} {
		c.want(fmt.Sprintf(line, key), "-ERR …RC.USERS")
	}
	c.send("TTL "+key, "BITCOUNT "+key, "BITCOUNT "+key+" 0 0", "GETRANGE "+key+" 0 0", "GETBIT "+key+" 1", "BITFIELD "+key+" SET u1 3 1", "SETBIT "+key+" 4294967296 0")
	c.expect("-1", "3", "1", `"@"`, "1", "[0]", "-ERR bit offset …")
	c.run("BITOP OR union small "+key, "COPY union copied", "RENAME copied renamed")
	s.crash()
	c = s.dial()
	c.want("RC.USERS renamed 0", `["0" ["1" "2" "3" "4294967296" "ada"]]`)

	// Once those users have left, it is a string again.
	c.run("RC.UNTRACK login 2019-01-01 4294967296 ada", "BITOP AND narrow union small")
	c.send("GET "+key, "GET narrow", "APPEND "+key+" x", "STRLEN "+key, `APPEND narrow "\x00"`, "SETBIT narrow 23 0", "GET narrow")
	c.expect(`"P"`, `" "`, "2", "2", "2", "0", `" \x00\x00"`)
}
