package server_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/server"
)

func TestServerDescribesItself(t *testing.T) {
	s := start(t, server.Options{SyncLater: true, Version: "1.2.3"})
	c := s.dial()
	c.run("SELECT 3", "CLIENT SETNAME me", "CLIENT SETINFO lib-name mine")
	c.want("CLIENT ID", "1")
	c.want("CLIENT INFO", `"id=1 … db=3 user=default resp=2 lib-name=mine lib-ver= tot-cmds=5\n"`)
	s.dial().want("CLIENT LIST ID 1 9", `"id=1 … tot-cmds=5\n"`)
	c.want("INFO rollcall", `"# Rollcall\r\nrollcall_version:1.2.3\r\nevents_being_indexed:0\r\n"`)
	c.want("CONFIG GET append*", `["appendfsync" "everysec" "appendonly" "yes"]`)
	c.want("COMMAND INFO MSET nosuch", `[["mset" -3 [write] 1 -1 2 [] [] [] []] nil]`)
	c.want("COMMAND COUNT", strconv.Itoa(len(c.do("COMMAND").Elements)))
	c.want("HSET h f v", "-ERR unknown command 'HSET', with args beginning with: 'h' 'f' 'v' ")

	before := time.Now().Unix()
	if now, err := strconv.ParseInt(texts(c.do("TIME"))[0], 10, 64); err != nil || now < before || now > time.Now().Unix() {
		t.Errorf("TIME gave %d, %v", now, err)
	}
}

func TestCachedReadIsInvalidatedAtOnce(t *testing.T) {
	c := connect(t)
	c.run("HELLO 3", "CLIENT TRACKING ON")
	c.send("MGET a b")
	c.expect("[nil nil]", `>["invalidate", ["a", "b"]]`)
	c.want("SET a 1", "OK")
	c.send(`EVAL_RO "return redis.call('GET', 'a')" 0`)
	c.expect(`"1"`, `>["invalidate", ["a"]]`)

	c.send("CLIENT TRACKING ON OPTIN", "GET a", "CLIENT CACHING YES", "MULTI", "PTTL a", "GET b", "EXEC", "GET a", "CLIENT TRACKING ON BCAST")
	c.expect("OK", `"1"`, "OK", "OK", "QUEUED", "QUEUED", "[-1 nil]", `>["invalidate", ["a", "b"]]`, `"1"`, "-ERR …")
}
