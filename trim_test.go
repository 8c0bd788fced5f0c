package rollcall

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

func TestTrimAndForgetMatchTheModel(t *testing.T) {
	for seed, memory := range []int64{1 << 30, tinyMemory} {
		t.Run(fmt.Sprintf("%d bytes", memory), func(t *testing.T) {
			t.Parallel()
			w := walk{newFixture(t, memory), rand.New(rand.NewPCG(uint64(seed), 4)), newModel()}
			w.load()
			for range 60 {
				set, ids := w.randomSet(), w.randomIDs()
				w.requireChanged(w.model.add(set, ids))(w.db.change(t.Context(), set, userList{texts: ids}, true))
				switch w.r.IntN(8) {
				case 0:
					w.trim("login", w.randomDay()-25)
				case 1, 2, 3:
					w.forget([]string{strconv.Itoa(w.r.IntN(5)), fmt.Sprint("user-", w.r.IntN(40))}[w.r.IntN(2)])
				case 4:
					must(t, w.db.UpdateIndexes(t.Context(), "login"))
				case 5:
					w.crash()
				}
				for range 4 {
					w.ask()
				}
			}
		})
	}
}

func (w *walk) trim(event string, before Day) {
	// A day that stays keeps the event known.
	w.model.add(EventDay(event, before), []string{"0"})
	w.trackOn(w.db, event, before, "0")
	days := 0
	for day, set := range w.model.events[event] {
		if day < before {
			if w.model.before[event] == nil {
				w.model.before[event] = users{}
			}
			for id := range set {
				w.model.before[event][id] = true
			}
			delete(w.model.events[event], day)
			days++
		}
	}
	if trimmed, err := w.db.Trim(w.t.Context(), event, before); err != nil || trimmed.Days != days {
		w.t.Fatalf("trimmed %+v (%v), want %d days", trimmed, err, days)
	}
}

func (w *walk) forget(id string) {
	sets := []users{w.model.before["login"]}
	for _, set := range w.model.segments {
		sets = append(sets, set)
	}
	for _, days := range w.model.events {
		for _, set := range days {
			sets = append(sets, set)
		}
	}
	keys := 0
	for _, set := range sets {
		keys += set.remove([]string{id})
	}
	forgotten, err := w.db.Forget(w.t.Context(), id, ForgetOptions{})
	for _, trace := range forgotten.Erased {
		keys -= trace.Keys
	}
	if err != nil || keys != 0 || len(forgotten.Left) > 0 {
		w.t.Fatalf("forgetting %s gave %+v (%v), which is %d keys short", id, forgotten, err, keys)
	}
}

func TestTrimTakesEverySpellingOrNothing(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.redisSetBits("login:2019-01-01", 1)
	f.redisSetBits("login_20190101", 2)
	f.redisSetBits("login:2019-01-03", 1, 2, 3)
	f.redisSet("login:2019-01-02", "a counter")
	if _, err := f.db.Trim(t.Context(), "login", newYear+2); err == nil || !strings.Contains(err.Error(), `"login:2019-01-02"`) || f.count("login[2019-01-01]") != 2 {
		t.Errorf("a counter among the days gave %v", err)
	}
	if _, err := f.db.Trim(t.Context(), "logn", newYear); !errors.Is(err, ErrUnknownName) {
		t.Errorf("got %v, want an unknown name", err)
	}
	trimmed, err := f.db.Trim(t.Context(), "login", newYear+1)
	if must(t, err); trimmed.Days != 1 || trimmed.Keys != 2 || trimmed.Last != newYear {
		t.Errorf("trimmed %+v", trimmed)
	}
	f.redisSet("login:2019-01-02", "\x00")
	if f.crash(); f.count("login[2019-01-01]") != 0 || f.count("first(login[2019-01-03])") != 1 {
		t.Error("the day is still there, or its users are new again")
	}
}

func TestTrimDropsDaysOfUV(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.redisVisit("uv:2019-01-01", 0, 9)
	f.redisVisit("uv:2019-01-02", 0, 2)
	_, err := f.db.Trim(t.Context(), "uv", newYear+1)
	must(t, err)
	if uv, err := f.db.UV(t.Context(), "uv"); err != nil || uv.Estimate != 2 {
		t.Errorf("got %+v (%v), want the second day alone", uv, err)
	}
}

// interrupted runs something else before each write.
type interrupted struct {
	store.Transactor
	meanwhile func()
}

func (i interrupted) Update(write func(store.Writer) error) error {
	i.meanwhile()
	return i.Transactor.Update(write)
}

func TestTrimSeesWritesMadeMeanwhile(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.trackOn(f.db, "login", newYear, "1", "2")
	f.trackOn(f.db, "login", newYear+1, "1", "2", "3")
	trim := func(meanwhile func()) error {
		_, err := f.db.Through(interrupted{f.db.store, meanwhile}, f.db.space).Trim(t.Context(), "login", newYear+1)
		return err
	}
	next := 100
	if err := trim(func() { next++; f.trackOn(f.db, "login", newYear, strconv.Itoa(next)) }); err == nil || f.count("login[2019-01-01]") != 2+trimAttempts {
		t.Errorf("endless writes gave %v", err)
	}
	must(t, trim(func() {
		_, err := f.db.Untrack(t.Context(), "login", newYear, "2")
		must(t, err)
	}))
	if got := f.users("first(login[2019-01-02])"); strings.Join(got, " ") != "2 3" {
		t.Errorf("the new users are %q", got)
	}
}

func TestTrimFreesTheDisk(t *testing.T) {
	f, r := newFixture(t, 16<<20), rand.New(rand.NewPCG(1, 0))
	loader, words := f.db.NewLoader(), make([]uint64, 1<<14)
	for day := range Day(40) {
		for i := range words {
			words[i] = r.Uint64()
		}
		must(t, loader.AddBits(EventDay("login", newYear+day), words))
	}
	_, err := loader.Commit(t.Context())
	must(t, err)
	tableBytes := func() (bytes int) {
		must(t, f.db.Compact(t.Context()))
		f.eachFile("/db", func(path string, data []byte) {
			if strings.HasSuffix(path, ".sst") {
				bytes += len(data)
			}
		})
		return bytes
	}
	full := tableBytes()

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.db.Trim(cancelled, "login", newYear+38); !errors.Is(err, context.Canceled) || f.count("login[2019-01-01]") == 0 {
		t.Errorf("a cancelled trim gave %v", err)
	}
	_, err = f.db.Trim(t.Context(), "login", newYear+38)
	// The event may be getting its first indexes, which holds on to the old days until it is done.
	must(t, errors.Join(err, f.db.UpdateIndexes(t.Context(), "login")))
	// The last files may go in the background.
	for deadline := time.Now().Add(time.Minute); tableBytes() > full/5; {
		if time.Now().After(deadline) {
			t.Fatalf("2 days of 40 take %d bytes of %d", tableBytes(), full)
		}
	}
}
