//go:build redis

package migrate_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/store"
)

// run takes commands that are separated by semicolons.
func (s side) run(script string) {
	s.t.Helper()
	for command := range strings.SplitSeq(script, ";") {
		if words := strings.Fields(command); len(words) > 0 {
			s.do(words...)
		}
	}
}

func TestCatchingUp(t *testing.T) {
	const (
		day     = "d:2019-01-01"
		bits    = "SETBIT KEY 100 1; SETBIT KEY 200 1"
		grow    = "SETBIT KEY 300 1"
		users   = "RC.USERS d[2019] 0"
		queue   = "RPUSH KEY a b"
		jobs    = "LRANGE KEY 0 -1"
		expiry  = "PEXPIRETIME KEY"
		earlier = "PEXPIREAT KEY 4100000000000"
		later   = "PEXPIREAT KEY 4200000000000"
	)
	there, here := startRedis(t), startRollcall(t)
	for _, c := range []struct {
		name, key          string
		first, there, here string
		outcome            migrate.Outcome
		reason             migrate.Reason
		ask, want          string
	}{
		{"day changed there", day, bits, grow + "; SETBIT KEY 100 0", "", replaced, "", users, "[0 [200 300]]"},
		{"day grew here", day, bits, "", grow, kept, migrate.ChangedHere, users, "[0 [100 200 300]]"},
		{"day grew on both", day, bits, grow, "RC.TRACK d 2019-01-01 400 ada", merged, "", users, "[0 [100 200 300 400 ada]]"},
		{"day begun on both", day, "", grow, bits, merged, "", users, "[0 [100 200 300]]"},
		{"printable day grew on both", day, "SET KEY @", "SET KEY A", grow, merged, "", users, "[0 [1 7 300]]"},
		{"untracked", day, bits, grow, "RC.UNTRACK d 2019-01-01 100", kept, migrate.ClearedHere, users, "[0 [200]]"},
		{"cleared and outgrown", day, bits, grow, "SETBIT KEY 100 0; SETBIT KEY 5 1; SETBIT KEY 6 1", kept, migrate.ClearedHere, users, "[0 [5 6 200]]"},
		{"cleared before any copy", day, "", bits, bits + "; SETBIT KEY 100 0", kept, migrate.ClearedHere, users, "[0 [200]]"},
		{"cleared by BITFIELD", day, bits, grow, "BITFIELD KEY SET u8 96 0", kept, migrate.ClearedHere, users, "[0 [200]]"},
		{"cleared by SETRANGE", day, bits, grow, "SETRANGE KEY 0 " + strings.Repeat("\x01", 3000), kept, migrate.ClearedHere, "GETBIT KEY 100", "0"},
		{"cleared by BITOP", day, bits, grow, "SETBIT x 200 1; BITOP AND KEY KEY x", kept, migrate.ClearedHere, users, "[0 [200]]"},
		{"deleted and begun again", day, bits, grow, "DEL KEY; SETBIT KEY 5 1", kept, migrate.ClearedHere, users, "[0 [5]]"},
		{"renamed over", day, bits + "; SETBIT x 5 1", "DEL x;" + grow, "RENAME x KEY", kept, migrate.ClearedHere, users, "[0 [5]]"},
		{"copied over", day, bits + "; SETBIT x 5 1", "DEL x;" + grow, "COPY x KEY REPLACE; DEL x", kept, migrate.ClearedHere, users, "[0 [5]]"},
		{"day deleted here", day, bits, grow, "DEL KEY", kept, migrate.DeletedHere, "EXISTS KEY", "0"},
		{"day expired by hand", day, bits, grow, "EXPIRE KEY 0", kept, migrate.DeletedHere, "EXISTS KEY", "0"},
		{"day deleted there", day, bits, "DEL KEY", "", kept, migrate.DeletedThere, users, "[0 [100 200]]"},
		{"segment changed on both", "vip", bits, grow, "SETBIT KEY 5 1", kept, migrate.BothChanged, "BITCOUNT KEY", "3"},
		{"sketch changed on both", "uv", "PFADD KEY a", "PFADD KEY b", "PFADD KEY c", merged, "", "PFCOUNT KEY", "3"},
		{"counter changed on both", "n", "SET KEY 1", "INCRBY KEY 5", "INCR KEY", kept, migrate.BothChanged, "GET KEY", "2"},
		{"text begun on both", "n", "", "SET KEY there", "SET KEY here", kept, migrate.AlreadyHere, "GET KEY", "here"},
		{"lock released there", "lock", "SET KEY token", "DEL KEY", "", deleted, "", "EXISTS KEY", "0"},
		{"type changed there", "q", queue, "SET KEY text", "", replaced, "", "GET KEY", "text"},
		{"queue worked there", "q", queue, "LPOP KEY; RPUSH KEY c", "", replaced, "", jobs, "[b c]"},
		{"queue drained there", "q", queue, "LPOP KEY 2", "", deleted, "", jobs, "[]"},
		{"queue drained here", "q", queue, "", "LPOP KEY 2", kept, migrate.DeletedHere, jobs, "[]"},
		{"queue worked on both", "q", queue, "RPUSH KEY c", "LPOP KEY", kept, migrate.BothChanged, jobs, "[b]"},
		{"queue drained there and fed here", "q", queue, "DEL KEY", "RPUSH KEY c", kept, migrate.DeletedThere, jobs, "[a b c]"},
		{"expiry set there", "q", queue, later, "", replaced, "", expiry, "4200000000000"},
		{"expiry set here", "q", queue, "RPUSH KEY c", later, kept, migrate.BothChanged, expiry, "4200000000000"},
		{"merged, expiry set there", day, bits + ";" + later, earlier, grow, merged, "", expiry, "4100000000000"},
		{"merged, expiry set here", day, bits + ";" + later, grow, earlier, merged, "", expiry, "4100000000000"},
		{"merged, expiry set on both", day, bits, later, earlier, merged, "", expiry, "4200000000000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			there, here := there, here
			there.t, here.t = t, t
			spell := strings.NewReplacer("KEY", c.key).Replace
			there.run("FLUSHDB;" + spell(c.first))
			here.do("FLUSHDB")
			here.importFrom(there.url(), options{})
			there.run(spell(c.there))
			here.run(spell(c.here))
			listed := reasons{}
			if c.reason != "" {
				listed[c.key] = c.reason
			}
			here.importFrom(there.url(), options{DryRun: true}).expect(counts{c.outcome: 1}, listed)
			here.importFrom(there.url(), options{}).expect(counts{c.outcome: 1}, listed)
			here.expect(c.want, strings.Fields(spell(c.ask))...)

			if again := here.importFrom(there.url(), options{}).Keys; again[unchanged]+again[kept] != len(again) {
				t.Errorf("a third run gave %v", again)
			}
			here.expect(c.want, strings.Fields(spell(c.ask))...)
		})
	}
}

func TestCatchingUpWithLargeKeys(t *testing.T) {
	const day = "login:2019-01-01"
	there, here := startRedis(t), startRollcall(t)
	there.do("SET", day, largeBitmap(1))
	there.pushManyJobs()
	here.importFrom(there.url(), options{})
	there.run("SETBIT " + day + " 1 1; SETBIT " + day + " 30000000 0; LPOP jobs 500")
	here.do("SETBIT", day, "9000000", "1")
	here.importFrom(there.url(), options{}).expect(counts{merged: 1, replaced: 1}, nil)
	there.do("SETBIT", day, "9000000", "1")
	here.expectSame(there, day, "jobs")

	there.do("DEL", "jobs")
	here.do("SETBIT", day, "1", "0")
	here.importFrom(there.url(), options{}).expect(counts{kept: 1, deleted: 1}, reasons{day: migrate.ClearedHere})
	here.expectNoPages()
	here.importFrom(there.url(), options{Replace: true}).expect(counts{replaced: 1}, nil)
	here.expectSame(there, day)
}

func TestForgottenUsersStayOut(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	there.run("SETBIT login:2019-01-01 100 1; SETBIT login:2019-01-02 200 1; SETBIT sign:1:201901 100 1")
	here.importFrom(there.url(), options{})
	_, err := here.db.Forget(t.Context(), "100", rollcall.ForgetOptions{Names: []string{"login"}})
	must(t, err)
	there.run("SETBIT login:2019-01-01 300 1; SETBIT login:2019-01-02 100 1; SETBIT login:2019-01-03 100 1; SETBIT sign:2:201901 100 1")
	for _, opts := range []options{{}, {Replace: true}} {
		here.importFrom(there.url(), opts)
		here.expect("0", "RC.HAS", "login[2019]", "100")
		here.expect("1", "GETBIT", "sign:2:201901", "100")
	}
}

func TestSecondSourceReplacesNothing(t *testing.T) {
	first, second, here := startRedis(t), startRedis(t), startRollcall(t)
	first.run("SETBIT login:2019-01-01 100 1; RPUSH jobs a; RPUSH mail a")
	second.run("SETBIT login:2019-01-01 200 1; RPUSH jobs b")
	here.importFrom(first.url(), options{})
	here.importFrom(second.url(), options{}).expect(counts{merged: 1, kept: 1}, reasons{"jobs": migrate.OtherSource})
	here.expect("2", "RC.COUNT", "login[2019]")
	here.expect("2", "EXISTS", "jobs", "mail")
}

func TestJobHandedToAWaiterIsNotDeliveredAgain(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	there.do("RPUSH", "jobs", "a", "b")
	job := make(chan []string)
	go func() { job <- here.BLPop(t.Context(), 0, "jobs").Val() }()
	for !strings.Contains(here.do("INFO", "clients"), "blocked_clients:1") {
		runtime.Gosched()
	}
	here.importFrom(there.url(), options{})
	if got := <-job; len(got) != 2 || got[1] != "a" {
		t.Errorf("the waiter got %q", got)
	}
	there.do("RPUSH", "jobs", "c")
	here.importFrom(there.url(), options{}).expect(counts{kept: 1}, reasons{"jobs": migrate.BothChanged})
}

func TestOriginsSurviveABackup(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	there.run("SETBIT login:2019-01-01 100 1; RPUSH drained a; RPUSH untouched a")
	here.importFrom(there.url(), options{})
	here.run("SETBIT login:2019-01-01 100 0; LPOP drained")
	backup, dir := t.TempDir(), t.TempDir()
	_, err := here.db.Backup(t.Context(), backup)
	must(t, err)
	_, err = rollcall.Restore(t.Context(), backup, dir, rollcall.Options{})
	must(t, err)
	there.run("SETBIT login:2019-01-01 200 1; RPUSH untouched b")
	openRollcall(t, dir).importFrom(there.url(), options{}).
		expect(counts{kept: 2, replaced: 1}, reasons{"login:2019-01-01": migrate.ClearedHere, "drained": migrate.DeletedHere})
}

func TestUntouchedCopyExpiresWithoutTrace(t *testing.T) {
	there, here := startRedis(t), startRollcall(t)
	there.do("SET", "lock", "first")
	here.importFrom(there.url(), options{})
	// The copy is made to have come with a deadline that has now passed.
	must(t, here.db.Keyspace().Store.Update(func(tx store.Writer) error {
		keys := here.db.Keyspace().In(tx, 0)
		origin, _ := keys.Origin("lock")
		origin.Deadline = 1
		keys.SetOrigin("lock", origin)
		tx.SetDeadline(store.Database(0).Key("lock"), 1)
		return nil
	}))
	there.do("SET", "lock", "second")
	here.importFrom(there.url(), options{}).expect(counts{copied: 1}, nil)
}
