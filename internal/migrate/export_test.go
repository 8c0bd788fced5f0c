//go:build redis

package migrate_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/redisproc"
)

func TestExportOverwritesOnlyWhenAsked(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	keys := here.fill()
	here.run("RC.TRACK wide 2019-01-01 5 ada; RC.TRACK far 2019-01-01 4294967296")
	connect(t, here.addr, 7).do("SET", "other", "database")
	there.do("SET", "jobs", "mine")
	wide := reasons{"wide:2019-01-01": migrate.PastLastBit, "far:2019-01-01": migrate.PastLastBit, "jobs": migrate.AlreadyThere}

	here.exportTo(there.url(), options{DryRun: true}).expect(counts{copied: len(keys), kept: 1, failed: 2}, wide)
	there.expect("1", "DBSIZE")
	here.exportTo(there.url(), options{}).expect(counts{copied: len(keys), kept: 1, failed: 2}, wide)
	there.expect("mine", "GET", "jobs")
	here.exportTo(there.url(), options{Replace: true, Match: []string{"jobs", "{jobs}*"}}).expect(counts{replaced: 2}, nil)
	there.expectSame(here.side, keys...)
	there.expect("3", "PFCOUNT", "uv:2019-01-01")
	there.expect(strconv.Itoa(len(keys)), "DBSIZE")
	connect(t, there.addr, 7).expect("database", "GET", "other")
}

func TestExportOfManyKeys(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	here.do("EVAL", "for i = 1, 2500 do redis.call('RPUSH', 'q:' .. i, i) end", "0")
	here.exportTo(there.url()+"/2", options{Database: new(0)}).expect(counts{copied: 2500}, nil)
	connect(t, there.addr, 2).expect("2500", "DBSIZE")
}

func TestExportKeepsAKeyThatAppearsMeanwhile(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	here.run("SET text ours; RPUSH list ours")
	here.do("SET", "large", largeBitmap(1))
	url := there.meddling("NX\r", func(int64) { there.do("MSETNX", "text", "theirs", "list", "theirs", "large", "theirs") })
	here.exportTo(url, options{}).expect(counts{kept: 3}, reasons{"text": migrate.AlreadyThere, "list": migrate.AlreadyThere, "large": migrate.AlreadyThere})
	there.expect("[theirs theirs theirs]", "MGET", "text", "list", "large")
	there.expect("3", "DBSIZE")
}

func TestExportedKeyIsWholeOrMissing(t *testing.T) {
	t.Run("the server loses a part", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		here.do("SET", "large", largeBitmap(1))
		url := there.meddling("\r\n2097152\r\n$", func(n int64) {
			if n == 1 {
				there.do("FLUSHALL")
			}
		})
		if _, err := here.db.ExportRedis(t.Context(), url, options{}); err == nil {
			t.Error("the loss went unnoticed")
		}
		there.expect("0", "DBSIZE")
	})
	t.Run("the server is full", func(t *testing.T) {
		there, here := startRedis(t, "--maxmemory", "1"), startRollcall(t)
		here.fill()
		if _, err := here.db.ExportRedis(t.Context(), there.url(), options{}); err == nil || !strings.Contains(err.Error(), "OOM") {
			t.Errorf("got %v", err)
		}
		there.expect("0", "DBSIZE")
	})
	t.Run("the queue is busy here", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		here.pushManyJobs()
		url := there.meddling("RPUSH", func(int64) { here.do("LPOP", "jobs") })
		here.exportTo(url, options{}).expect(counts{failed: 1}, reasons{"jobs": migrate.KeptChanging})
		there.expect("0", "DBSIZE")
	})
}

// startCluster returns a client of three primaries, and each of them.
func startCluster(t *testing.T) (cluster side, nodes []side) {
	started, err := redisproc.StartCluster(t.Context(), 3, false, redisproc.Options{TempDir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { must(t, started.Close()) })
	for _, node := range started.Nodes {
		nodes = append(nodes, connect(t, node.Addr(), 0))
	}
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{nodes[0].addr}, ReadTimeout: -1, WriteTimeout: -1})
	t.Cleanup(func() { must(t, client.Close()) })
	return side{t, client, nodes[0].addr}, nodes
}

func TestClusterThereAndBack(t *testing.T) {
	there, nodes := startCluster(t)
	here := startRollcall(t)
	keys := there.fill()
	here.importFrom(nodes[0].url(), options{}).expect(counts{copied: len(keys)}, nil)
	here.expectSame(there, keys...)
	there.run("LPOP jobs; DEL essay")
	here.importFrom(nodes[2].url(), options{}).expect(counts{replaced: 1, deleted: 1, unchanged: len(keys) - 2}, nil)

	for _, node := range nodes {
		if node.do("DBSIZE") == "0" {
			t.Errorf("node %s had no key", node.addr)
		}
		node.do("FLUSHALL")
	}
	here.do("SET", "essay", "again")
	connect(t, here.addr, 1).do("SET", "other", "database")
	if got, err := here.db.ExportRedis(t.Context(), nodes[1].url(), options{}); err == nil || len(got.Keys) > 0 {
		t.Errorf("a cluster has one database, but got %v (error %v)", got.Keys, err)
	}
	here.exportTo(nodes[1].url()+"/0", options{}).expect(counts{copied: len(keys)}, nil)
	there.expectSame(here.side, keys...)

	// Such a user would see one node's keys, and must not be told that those are all.
	nodes[0].do("ACL", "SETUSER", "reader", "on", ">secret", "~*", "+@read", "+@connection")
	if _, err := here.db.ImportRedis(t.Context(), "redis://reader:secret@"+nodes[0].addr, options{}); err == nil || !strings.Contains(err.Error(), "CLUSTER SLOTS") {
		t.Errorf("got %v", err)
	}
}
