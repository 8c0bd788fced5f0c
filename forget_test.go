package rollcall

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

func (f *fixture) requireForgotten(db *DB, user string, opts ForgetOptions, want string) Forgotten {
	f.t.Helper()
	forgotten, err := db.Forget(f.t.Context(), user, opts)
	if got := fmt.Sprint(forgotten.Erased, forgotten.Left); err != nil || got != want {
		f.t.Errorf("forgetting %s gave\n%s (%v), want\n%s", user, got, err, want)
	}
	return forgotten
}

func TestForgetLeavesWhatMayNotBeUsers(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackOn(f.db, "login", newYear, "7", "8")
	f.redisSetBits("login_20190101", 7)
	f.redisSetBits("login:2019-01-02", 7)
	f.redisSetBits("play:2019-01-01", 7)
	f.redisSetBits("online", 7)
	f.checkIns(1)
	f.redisVisit("uv:2019-01-01", 7, 8)
	f.redisSet("play:2019-01-02", "1") // Its bit 7 is set.

	if _, err := f.db.Forget(t.Context(), "7", ForgetOptions{Names: []string{"plai"}}); !errors.Is(err, ErrUnknownName) {
		t.Errorf("got %v, want an unknown name", err)
	}
	const others = "{0 sign:0:201901 segment 1 not named} {0 uv uv 1 cannot forget}]"
	for _, dryRun := range []bool{true, false} {
		f.requireForgotten(f.db, "7", ForgetOptions{DryRun: dryRun},
			"[{0 login event 3 }] [{0 play event 1 not named} {0 online segment 1 not named} "+others)
	}
	f.requireForgotten(f.db, "7", ForgetOptions{Names: []string{"play", "online"}},
		"[{0 play event 1 } {0 online segment 1 }] [{0 play event 1 not a set of users} "+others)
	if f.crash(); !slices.Equal(f.users("login[..] or play[2019-01-01] or online"), []string{"8"}) || f.count("sign:0:201901") != 1 {
		t.Error("the wrong bits were erased")
	}
	f.asRedis(func(tx keyspace.Tx) {
		if on, err := tx.Bit("play:2019-01-02", 7); err != nil || !on {
			t.Errorf("the counter was changed (%v)", err)
		}
	})
}

func TestForgetListsFewOfManyKeys(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.checkIns(5000)
	forgotten, err := f.db.Forget(t.Context(), "7", ForgetOptions{})
	if must(t, err); len(forgotten.Left) != MaxLeft || forgotten.Unlisted != 5000-MaxLeft {
		t.Errorf("listed %d, and not %d", len(forgotten.Left), forgotten.Unlisted)
	}
}

func TestForgetReachesUsersOfExpiredDays(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackOn(f.db, "login", newYear, "7", "8")
	f.asRedis(func(tx keyspace.Tx) { tx.SetDeadline("login:2019-01-01", tx.Now()+1) })
	f.now.Add(1e9)
	f.requireForgotten(f.db, "7", ForgetOptions{}, "[{0 login event 1 }] []")
	f.trackOn(f.db, "login", newYear+1, "7", "8")
	if got := f.users("first(login[..])"); !slices.Equal(got, []string{"7"}) {
		t.Errorf("the new users are %q", got)
	}
}

func TestForgetKeepsAnIDWhileAnotherDatabaseHasIt(t *testing.T) {
	f := newFixture(t, 1<<30)
	other := func() *DB { return f.db.Through(f.db.store, store.Database(3)) }
	f.trackOn(f.db, "login", newYear, "ada", "bob", "cy")
	f.trackOn(other(), "buy", newYear, "bob")
	if got := f.requireForgotten(f.db, "bob", ForgetOptions{}, "[{0 login event 1 }] [{3 buy event 1 other database}]"); got.IDErased {
		t.Error("the id was erased too soon")
	}
	f.crash()
	if users, _, err := other().UsersPage(t.Context(), "buy[..]", 0, 9); err != nil || !slices.Equal(users, []string{"bob"}) {
		t.Errorf("the other database lists %q (%v)", users, err)
	}
	for _, dryRun := range []bool{true, false} {
		if got := f.requireForgotten(other(), "bob", ForgetOptions{DryRun: dryRun}, "[{3 buy event 1 }] []"); !got.IDErased {
			t.Error("the id was kept")
		}
	}
	f.crash()
	if got := f.requireForgotten(f.db, "bob", ForgetOptions{}, "[] []"); got.InDictionary {
		t.Error("the id came back")
	}
	f.trackOn(f.db, "login", newYear, "dee", "bob")
	if got := f.users("login[..]"); !slices.Equal(got, []string{"ada", "cy", "dee", "bob"}) {
		t.Errorf("got %q, want bob at a new offset", got)
	}
}

func TestABitThatOutlivesItsIDIsNotListed(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackOn(f.db, "login", newYear, "ada", "bob", "cy")
	copyLate := func() {
		if f.count("login[..]") == 2 {
			must(t, f.db.store.Update(func(tx store.Writer) error {
				tx.SetBits(f.db.space.Key("late"), []uint64{store.FirstTextOffset + 1, store.FirstTextOffset + 2}, true)
				return nil
			}))
		}
	}
	_, err := f.db.Through(interrupted{f.db.store, copyLate}, f.db.space).Forget(t.Context(), "bob", ForgetOptions{})
	must(t, err)
	f.trackOn(f.db, "login", newYear, "dee")
	if got := f.users("late"); !slices.Equal(got, []string{"cy"}) {
		t.Errorf("got %q", got)
	}
}

func (f *fixture) eachFile(dir string, visit func(path string, data []byte)) {
	names, err := f.disk.List(dir)
	must(f.t, err)
	for _, name := range names {
		path := f.disk.PathJoin(dir, name)
		file, err := f.disk.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // It was deleted in the background.
		}
		must(f.t, err)
		info, err := file.Stat()
		if must(f.t, err); info.IsDir() {
			f.eachFile(path, visit)
		} else {
			data, err := io.ReadAll(file)
			must(f.t, err)
			visit(path, data)
		}
		must(f.t, file.Close())
	}
}

func TestAForgottenIDLeavesTheFiles(t *testing.T) {
	// Keys are stored without the start that they share, so only the end is searched for.
	const id, end = "ada.lovelace@example.com", "lovelace@example.com"
	for name, between := range map[string]func(*fixture){
		"at once":          func(*fixture) {},
		"after reopening":  (*fixture).reopen,
		"after a crash":    (*fixture).crash,
		"after compacting": func(f *fixture) { must(f.t, f.db.Compact(f.t.Context())) },
		"after checking":   (*fixture).requireSound,
		"with no bits left": func(f *fixture) {
			_, err := f.db.Untrack(f.t.Context(), "login", newYear, id)
			must(f.t, errors.Join(err, f.db.Compact(f.t.Context())))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1<<30)
			filesWithID := func() (paths []string) {
				f.eachFile("/db", func(path string, data []byte) {
					if bytes.Contains(data, []byte(end)) {
						paths = append(paths, path)
					}
				})
				return paths
			}
			f.trackOn(f.db, "login", newYear, "bob", id, "cy")
			if between(f); len(filesWithID()) == 0 {
				t.Fatal("the search cannot see a stored id")
			}
			_, err := f.db.Forget(t.Context(), id, ForgetOptions{})
			must(t, err)
			between(f)
			must(t, f.db.Compact(t.Context()))
			if paths := filesWithID(); len(paths) > 0 {
				t.Errorf("the id is still in %q", paths)
			}
		})
	}
}
