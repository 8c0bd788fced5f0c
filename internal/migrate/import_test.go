//go:build redis

package migrate_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/store"
)

type options = rollcall.RedisOptions

const (
	copied, replaced, merged, deleted = migrate.Copied, migrate.Replaced, migrate.Merged, migrate.Deleted
	unchanged, kept, left, failed     = migrate.Unchanged, migrate.Kept, migrate.Left, migrate.Failed
)

func TestImportCopiesEverythingAndOnlyReads(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	keys := there.fill()
	there.do("HSET", "profile", "name", "Ada")
	connect(t, there.addr, 7).do("SET", "other", "database")
	changes := func() string {
		return there.InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_changes_since_last_save")
	}
	before, hash := changes(), reasons{"profile": "type hash"}

	dry := here.importFrom(there.url(), options{DryRun: true})
	here.expect("0", "DBSIZE")
	got := here.importFrom(there.url(), options{})
	got.expect(counts{copied: len(keys) + 1, left: 1}, hash)
	want := []migrate.Event{
		{Name: "login", Keys: 2, First: 17897, Last: 17898, LastKey: "login:2019-01-02"},
		{Name: "uv", UV: true, Keys: 1, First: 17897, Last: 17897, LastKey: "uv:2019-01-01"},
	}
	if !reflect.DeepEqual(got.Events, want) || !reflect.DeepEqual(dry.RedisReport, got.RedisReport) {
		t.Errorf("got %+v, and on a dry run %+v", got.RedisReport, dry.RedisReport)
	}
	here.expectSame(there, keys...)
	here.expect(there.do("BITCOUNT", "login:2019-01-02"), "RC.COUNT", "login[2019-01-02]")
	connect(t, here.addr, 7).expect("database", "GET", "other")
	if after := changes(); after != before || before == "" {
		t.Errorf("the source went from %q changes to %q", before, after)
	}

	there.do("PFCOUNT", "uv:2019-01-01")
	here.importFrom(there.url(), options{}).expect(counts{unchanged: len(keys) + 1, left: 1}, hash)
}

func TestImportChoosesKeysAndDatabases(t *testing.T) {
	there, here := startRedis(t, "--databases", "32"), startRollcall(t)
	there.do("MSET", "a:1", "x", "b:1", "x", "c:1", "x")
	connect(t, there.addr, 20).do("SET", "far", "x")
	here.importFrom(there.url()+"/0", options{Match: []string{"a:*"}}).expect(counts{copied: 1}, nil)
	here.importFrom(there.url(), options{Match: []string{"a:*", "b:*"}}).expect(counts{copied: 1, unchanged: 1, failed: 1}, reasons{"*": migrate.NoSuchPartner})
	here.importFrom(there.url()+"/20", options{Database: new(3)}).expect(counts{copied: 1}, nil)
	here.expect("[a:1 b:1]", "KEYS", "*")
	connect(t, here.addr, 3).expect("[far]", "KEYS", "*")
	for _, path := range []string{"/20", "/40"} {
		if _, err := here.db.ImportRedis(t.Context(), there.url()+path, options{}); err == nil {
			t.Errorf("imported %s", path)
		}
	}
}

func TestImportOfManyKeysBoundsItsLists(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	const users = 2500
	there.do("EVAL", `for i = 1, ARGV[1] do
		redis.call('SETBIT', 'sign:' .. i .. ':2019-01-01', 7, 1)
		redis.call('SADD', 'tags:' .. i, 'x')
	end`, "0", strconv.Itoa(users))
	got := here.importFrom(there.url(), options{})
	if got.Keys[copied] != users || len(got.Listed) != migrate.MaxListed || got.Unlisted != users-migrate.MaxListed || len(got.Events)+got.UnlistedDays != users {
		t.Errorf("got %v: %d listed and %d not, %d events and %d days more", got.Keys, len(got.Listed), got.Unlisted, len(got.Events), got.UnlistedDays)
	}
	if got = here.importFrom(there.url(), options{ListAll: true}); len(got.Listed) != users || len(got.Events) != users {
		t.Errorf("listed %d keys and %d events", len(got.Listed), len(got.Events))
	}
}

func TestImportTellsPrintableBitmapsFromText(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	there.do("SETBIT", "vip", "1", "1") // "@"
	there.do("SETBIT", "login:2019-01-01", "500", "1")
	there.do("SET", "login:2019-01-02", "A") // as Redis holds users 1 and 7 after a restart
	there.do("SET", "pv:2019-01-01", "12")
	there.do("SET", "lock:with:a:rather:long:name", "0f8fad5b-d9cb-469f-a165")
	here.importFrom(there.url(), options{})
	here.expect("3", "RC.COUNT", "login[2019]")
	here.expect("1", "RC.COUNT", "vip")
	for _, text := range []string{"pv[2019]", "lock:with:a:rather:long:name"} {
		if n, err := here.db.Count(t.Context(), text); err == nil {
			t.Errorf("%s has %d users", text, n)
		}
	}
	here.importFrom(there.url(), options{}).expect(counts{unchanged: 5}, nil)
}

func TestImportOfKeysThatChangeBetweenPieces(t *testing.T) {
	t.Run("a bitmap that is replaced once is read again", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		there.do("SET", "vip", largeBitmap(1))
		url := there.meddling("GETRANGE", func(n int64) {
			if n == 2 {
				there.do("SET", "vip", largeBitmap(2))
			}
		})
		here.importFrom(url, options{}).expect(counts{copied: 1}, nil)
		here.expectSame(there, "vip")
	})
	t.Run("today's bitmap is copied, listed and caught up with", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		const key = "login:2019-01-01"
		there.do("SET", key, largeBitmap(1))
		url := there.meddling("GETRANGE", func(n int64) { there.do("SETBIT", key, strconv.FormatInt(n, 10), "1") })
		here.importFrom(url, options{Source: "a"}).expect(counts{copied: 1}, reasons{key: migrate.StillWritten})
		here.importFrom(there.url(), options{Source: "a"}).expect(counts{replaced: 1}, nil)
		here.expectSame(there, key)
	})
	t.Run("a busy queue is not copied", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		there.pushManyJobs()
		url := there.meddling("LRANGE", func(int64) { there.do("LMOVE", "jobs", "jobs", "LEFT", "RIGHT") })
		here.importFrom(url, options{}).expect(counts{failed: 1}, reasons{"jobs": migrate.KeptChanging})
		here.expect("0", "DBSIZE")
		here.expectNoPages()
	})
	t.Run("keys that go or change type are no error", func(t *testing.T) {
		there, here := startRedis(t), startRollcall(t)
		there.do("MSET", "goes", "x", "turns", "x", "stays", "x")
		url := there.meddling("\nGET\r", func(int64) {
			there.do("DEL", "goes", "turns")
			there.do("SADD", "turns", "x")
		})
		here.importFrom(url, options{}).expect(counts{copied: 1, failed: 1}, reasons{"turns": migrate.KeptChanging})
	})
}

func TestImportCutShortStoresNoPartOfAKey(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	keys := there.fill()
	url := "redis://" + there.proxy(listen(t), func(commands string) bool { return !strings.Contains(commands, "\r\n2097152\r\n") })
	if _, err := here.db.ImportRedis(t.Context(), url, options{}); err == nil {
		t.Fatal("a lost connection went unnoticed")
	}
	here.expect("0", "EXISTS", "login:2019-01-02")
	here.importFrom(there.url(), options{})
	here.expectSame(there, keys...)
}

func TestImportLogsInOverTLSAsAUserWhoOnlyReads(t *testing.T) {
	const password = "s3cret/pass"
	there, here := startRedis(t), startRollcall(t)
	keys := there.fill()
	connect(t, there.addr, 9).do("SET", "other", "database")
	there.do("ACL", "SETUSER", "reader", "on", ">"+password, "~*", "+@read", "+@connection")
	there.do("ACL", "SETUSER", "default", "resetpass", ">another")

	issuer := httptest.NewTLSServer(nil) // for its certificate of 127.0.0.1
	issuer.Close()
	addr := there.proxy(tls.NewListener(listen(t), &tls.Config{Certificates: issuer.TLS.Certificates}), func(string) bool { return true })
	trusted := &tls.Config{RootCAs: x509.NewCertPool()}
	trusted.RootCAs.AddCert(issuer.Certificate())

	for url, want := range map[string]string{
		"redis://" + there.addr:                                  "needs a password",
		"redis://:s3cret@" + there.addr:                          "refused the user or the password",
		"redis://s3cret@" + there.addr:                           "refused the user or the password",
		"rediss://reader:s3cret%2Fpass@" + addr:                  "certificate",
		"redis://reader:s3cret%2Fpass@" + there.addr + "/s3cret": "must have the form",
	} {
		if _, err := here.db.ImportRedis(t.Context(), url, options{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
	here.importFrom("rediss://reader:s3cret%2Fpass@"+addr, options{TLS: trusted}).expect(counts{copied: len(keys) + 1}, nil)
	here.importFrom("redis://reader@"+there.addr, options{Password: password}).expect(counts{unchanged: len(keys) + 1}, nil)
	if here.filesHold("s3cret") || !here.filesHold("token") {
		t.Error("the files should hold the keys and not the password")
	}
}

func TestOlderServersGiveTheTimeThatIsLeft(t *testing.T) {
	there := startRedis(t, "--rename-command", "PEXPIRETIME", "", "--rename-command", "HELLO", "", "--rename-command", "MEMORY", "")
	here := startRollcall(t)
	keys := there.fill()
	there.do("SET", "lock", "token", "EX", "100000")
	here.importFrom(there.url(), options{}).expect(counts{copied: len(keys) + 1}, nil)
	there.do("FLUSHALL")
	here.exportTo(there.url(), options{}).expect(counts{copied: len(keys) + 1}, nil)
	if ttl, _ := strconv.Atoi(there.do("TTL", "lock")); ttl < 90000 || ttl > 110000 {
		t.Errorf("the lock has %d seconds left", ttl)
	}
}

func TestImportClearsAwayAListThatACrashLeftHalfBuilt(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	must(t, here.db.Keyspace().Store.Update(func(tx store.Writer) error {
		here.db.Keyspace().In(tx, 0).Extend(keyspace.NewDraft(), slices.Repeat([][]byte{make([]byte, 1000)}, 10))
		return nil
	}))
	here.expect("0", "DBSIZE")
	here.importFrom(there.url(), options{})
	here.expectNoPages()
}
