package rollcall

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

const newYear Day = 17897 // 2019-01-01

// fillDays gives the event login enough users on each day to have indexes.
func (f *fixture) fillDays(days int) {
	const event = "login"
	r, loader := rand.New(rand.NewPCG(1, 1)), f.db.NewLoader()
	for day := range Day(days) {
		for range 500 {
			must(f.t, loader.AddIDs(EventDay(event, newYear+day), r.Uint64N(3000)<<10))
		}
	}
	_, err := loader.Commit(f.t.Context())
	must(f.t, errors.Join(err, f.db.UpdateIndexes(f.t.Context(), event)))
}

// indexed reports whether the gap table answers for all of an event, and how many bitmaps a query reads for it.
func (f *fixture) indexed(event string) (current bool, operands int) {
	must(f.t, f.db.store.View(func(tx store.Reader) error {
		e, all := f.db.timeline.Event(tx, f.db.space, event), calendar.Window{First: calendar.MinDay, Last: calendar.MaxDay}
		_, current = e.Table(tx, all)
		operands = len(e.Cover(tx, all, timeline.AnyDay))
		return nil
	}))
	return current, operands
}

func TestIndexesAreUsedAndKept(t *testing.T) {
	f := newFixture(t, 64<<20)
	f.fillDays(100)
	for _, change := range []func(){func() {}, f.reopen, func() {
		_, err := f.db.TrackIDs(t.Context(), "login", newYear+3, 7)
		must(t, err)
		f.reopen()
	}} {
		change()
		if current, operands := f.indexed("login"); !current || operands > 15 {
			t.Fatalf("the table is current: %v; 100 days take %d bitmaps", current, operands)
		}
	}
}

func TestCheckFindsAndRepairMendsWrongIndexes(t *testing.T) {
	f := newFixture(t, 64<<20)
	f.fillDays(20)
	derived := make(map[store.Kind]store.Key)
	must(t, store.Walk(t.Context(), f.db.store, f.db.space.Derived(), "", func(_ store.Reader, name string, info store.Info) bool {
		derived[info.Kind] = f.db.space.Derived().Key(name)
		return true
	}))
	spoil := func() {
		must(t, f.db.backend.Derive(func(tx store.Writer) error {
			tx.SetBits(derived[store.Bits], []uint64{1}, !tx.HasBit(derived[store.Bits], 1))
			tx.SpliceBytes(derived[store.Bytes], 0, 1, []byte{^tx.Bytes(derived[store.Bytes])[0]})
			return nil
		}))
	}
	spoil()
	faults, err := f.db.Check(t.Context())
	if err != nil || len(faults) != 2 || !strings.Contains(faults[0], "rollup") || !strings.Contains(faults[1], "2019-01-20") {
		t.Errorf("check found %q (error %v), want one rollup and one row", faults, err)
	}
	must(t, f.db.Repair(t.Context()))
}

func TestCountsSeeAcknowledgedWrites(t *testing.T) {
	f := newFixture(t, 4<<20)
	f.fillDays(40)
	queries := []string{"login[..]", "first(login[..])", "login[..] or login[2019-01]"}
	base := f.count(queries[0])
	var begun, acknowledged atomic.Uint64
	var writers sync.WaitGroup
	for writer := range Day(4) {
		writers.Go(func() {
			for range 400 {
				newUser := begun.Add(1)<<10 | 1
				if _, err := f.db.TrackIDs(t.Context(), "login", newYear+40-writer*writer*4, newUser); err != nil {
					t.Error(err)
				}
				acknowledged.Add(1)
			}
		})
	}
	for i := 0; acknowledged.Load() < 1600; i++ {
		least := base + acknowledged.Load()
		if got, most := f.count(queries[i%3]), base+begun.Load(); got < least || got > most {
			t.Errorf("%s counts %d, want %d to %d", queries[i%3], got, least, most)
			break
		}
	}
	writers.Wait()
}

func TestLoadKeepsWritesMadeMeanwhile(t *testing.T) {
	f := newFixture(t, 64<<20)
	_, err := f.db.Track(t.Context(), "login", newYear, "1", "2")
	must(t, err)
	loader := f.db.NewLoader()
	must(t, loader.Add(EventDay("login", newYear), "3"))
	// Progress is reported between reading the stored day and publishing the new one.
	_, err = loader.Commit(WithProgress(t.Context(), func(Progress) {
		_, added := f.db.Track(t.Context(), "login", newYear, "4")
		_, removed := f.db.Untrack(t.Context(), "login", newYear, "1")
		must(t, errors.Join(added, removed))
	}))
	must(t, err)
	if got := f.users("login[..]"); !slices.Equal(got, []string{"2", "3", "4"}) {
		t.Fatalf("got users %q", got)
	}
}

func TestImportIsWholeAndRepeatable(t *testing.T) {
	f := newFixture(t, tinyMemory)
	file := "user_id,date\n" + strings.Repeat("1,2019-01-01\nada,2019-01-02\n18446744073709551615,2019-01-02\n", 60_000)
	_, err := f.db.Import(t.Context(), strings.NewReader(file+"2,2019-02-30\n"), "f.csv", ImportOptions{})
	if fault, ok := errors.AsType[*RowError](err); !ok || fault.Line != 180_002 {
		t.Fatalf("got error %v, want one for the last line", err)
	}
	if events, err := f.db.Events(t.Context()); err != nil || len(events) > 0 {
		t.Fatalf("a failed import left %v (error %v)", events, err)
	}
	for _, added := range []uint64{3, 0} {
		summary, err := f.db.Import(t.Context(), strings.NewReader(file), "f.csv", ImportOptions{})
		if err != nil || summary.Users != 3 || summary.Added != added {
			t.Fatalf("got %+v (error %v), want %d added", summary, err, added)
		}
		f.crash()
	}
	events, err := f.db.Events(t.Context())
	must(t, err)
	if e := events[0]; len(events) != 1 || e.Name != "active" || e.Days != 2 || e.First != newYear || e.Entries != 3 {
		t.Fatalf("got events %+v", events)
	}
	if has, err := f.db.Has(t.Context(), "active[2019-01-02]", "18446744073709551615"); !has || err != nil {
		t.Fatalf("a large number is missing (error %v)", err)
	}
}

func TestBadWritesStoreNothing(t *testing.T) {
	f := newFixture(t, 64<<20)
	for want, c := range map[string]struct {
		event string
		day   Day
		user  string
	}{
		"needs a name":      {"", newYear, "2"},
		"the limit is 4096": {strings.Repeat("e", MaxNameBytes+1), newYear, "2"},
		"1900 to 2199":      {"login", 1 << 20, "2"},
		"is empty":          {"login", newYear, ""},
		"the limit is 1024": {"login", newYear, strings.Repeat("u", MaxIDBytes+1)},
		"control character": {"login", newYear, "a\nb"},
	} {
		if _, err := f.db.Track(t.Context(), c.event, c.day, "1", c.user); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
	if events, err := f.db.Events(t.Context()); err != nil || len(events) > 0 {
		t.Fatalf("stored %v (error %v)", events, err)
	}
}

func TestDatabasesAreSeparate(t *testing.T) {
	f := newFixture(t, 64<<20)
	other, err := f.db.Select(3)
	must(t, err)
	_, err = other.Track(t.Context(), "login", newYear, "ada")
	must(t, err)
	if _, err := f.db.Count(t.Context(), "login[..]"); !errors.Is(err, ErrUnknownName) {
		t.Errorf("got error %v, want %v", err, ErrUnknownName)
	}
	if _, err := f.db.Select(Databases); err == nil {
		t.Error("selected a database past the last")
	}
}

func TestSaveDoesNotOverwrite(t *testing.T) {
	f := newFixture(t, 64<<20)
	f.fillDays(3)
	saved, err := f.db.Save(t.Context(), "kept", "login[..]", false)
	must(t, err)
	if _, err := f.db.Save(t.Context(), "kept", "login[2001]", false); !errors.Is(err, ErrExists) || f.count("kept") != saved {
		t.Fatalf("got error %v, and %d of %d users are left", err, f.count("kept"), saved)
	}
}

func TestSaveKeepsWritesToItsOwnSource(t *testing.T) {
	f := newFixture(t, 64<<20)
	f.trackOn(f.db, "login", newYear, "0")
	joined := uint64(0)
	join := func() {
		joined++
		_, err := f.db.AddToSegment(t.Context(), "vip", fmt.Sprint(joined))
		must(t, err)
	}
	join()
	saved, err := f.db.Through(interrupted{f.db.store, join}, f.db.space).Save(t.Context(), "vip", "vip or login[..]", true)
	if must(t, err); saved != joined+1 || f.count("vip") != saved {
		t.Fatalf("saved %d users and found %d, want %d", saved, f.count("vip"), joined+1)
	}
}

func TestCancelledQueryStops(t *testing.T) {
	f := newFixture(t, 64<<20)
	f.fillDays(3)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range f.db.Users(ctx, "login[..]") {
		cancel()
	}
	if _, err := f.db.Count(ctx, "atleast(2, login[..])"); !errors.Is(err, context.Canceled) || !errors.Is(last, context.Canceled) {
		t.Fatalf("counting gave %v and listing %v", err, last)
	}
}

// A long stream of writes to the newest day starts a cache of when users were
// last seen, which late writes, new days and dropped days must keep true.
func TestSteadyWrites(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.fillDays(20)
	r, today := rand.New(rand.NewPCG(2, 2)), newYear+20
	for step := range 900 {
		f.now.Add(int64(time.Second))
		day, ids := today, make([]uint64, 600)
		for i := range ids {
			ids[i] = r.Uint64N(3000) << 10
		}
		var err error
		switch r.IntN(100) {
		case 0:
			today++
		case 1:
			if step > 600 {
				_, err = f.db.DropDay(t.Context(), "login", today-Day(r.IntN(4)))
			}
		case 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12:
			day -= Day(r.IntN(20))
		}
		_, changeErr := f.db.change(t.Context(), EventDay("login", day), numberedUsers(ids), r.IntN(2) == 0)
		if must(t, errors.Join(err, changeErr)); r.IntN(2) == 0 {
			must(t, f.db.UpdateIndexes(t.Context(), "login"))
		}
		if step%100 == 0 {
			f.requireSound()
		}
	}
}
