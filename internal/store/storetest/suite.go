// Package storetest checks that an implementation of [store.Store] keeps the
// interface's promises, against a model in plain maps.
package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// A Backend makes an empty place for a store that tells time by the clock.
// Each call of open opens that same place, with [Redo], after the last store was closed.
type Backend func(t *testing.T, clock func() time.Time) (open func() store.Store)

// Run runs the suite.
func Run(t *testing.T, backend Backend) {
	for name, test := range map[string]func(*testing.T, *subject){
		"random transactions": testRandomTransactions,
		"held bitmaps":        testHeldBitmaps,
		"scattered offsets":   testScatteredOffsets,
		"versions":            testVersions,
		"expiry":              testExpiry,
		"reaping":             testReaping,
		"undoing":             testUndoing,
		"wrong kind":          testWrongKind,
		"walk":                testWalk,
		"dictionary":          testDictionary,
	} {
		t.Run(name, func(t *testing.T) {
			s := &subject{t: t}
			s.open = backend(t, func() time.Time { return time.UnixMilli(s.now.Load()) })
			s.Store = s.open()
			test(t, s)
			RequireSound(t, s)
			must(t, s.Close())
		})
	}
}

// RequireSound fails the test if the store's own check finds a fault.
func RequireSound(tb testing.TB, s store.Store) {
	tb.Helper()
	report := func(fault string) { tb.Errorf("check: %s", fault) }
	must(tb, errors.Join(s.Check(tb.Context(), report), store.CheckDictionary(tb.Context(), s, report)))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

type subject struct {
	store.Store
	t    *testing.T
	open func() store.Store
	now  atomic.Int64
}

func (s *subject) reopen() {
	must(s.t, s.Close())
	s.Store = s.open()
}

func (s *subject) update(write func(store.Writer)) {
	s.t.Helper()
	must(s.t, s.Update(func(tx store.Writer) error { write(tx); return nil }))
}

func (s *subject) info(key store.Key) (info store.Info) {
	must(s.t, s.View(func(tx store.Reader) error { info = tx.Info(key); return nil }))
	return info
}

var key = store.Database(0).Key("key")

func testRandomTransactions(t *testing.T, s *subject) {
	r := rand.New(rand.NewPCG(1, 1))
	model := Model{}
	for step := range 600 {
		model = model.Step(t, r, s)
		switch r.IntN(40) {
		case 0:
			s.reopen()
		case 1:
			must(t, s.Compact(t.Context()))
		}
		if step%5 == 0 {
			must(t, model.Diff(s))
		}
	}
}

func testHeldBitmaps(t *testing.T, s *subject) {
	var want []uint64
	for offset := uint64(0); offset < 8<<20; offset += 999 {
		want = append(want, offset)
	}
	s.update(func(tx store.Writer) { tx.SetBits(key, want, true) })
	s.reopen()
	s.update(func(tx store.Writer) { tx.SetBits(key, want[:1], false) })

	var held store.Bitmap
	var release func()
	must(t, s.View(func(tx store.Reader) error { held, release = tx.Bitmap(key), tx.Hold(); return nil }))
	defer release()
	s.update(func(tx store.Writer) { tx.SetBits(key, []uint64{1, 2, 3}, true) })
	s.update(func(tx store.Writer) { tx.Delete(key) })
	must(t, s.Compact(t.Context()))
	if got, err := Offsets(held); err != nil || !slices.Equal(got, want[1:]) {
		t.Fatalf("a held bitmap changed: %d offsets, want %d (error %v)", len(got), len(want)-1, err)
	}
}

// testScatteredOffsets has thousands of shards with a few offsets each, which a store may keep in another form.
func testScatteredOffsets(t *testing.T, s *subject) {
	r, v := rand.New(rand.NewPCG(2, 2)), value{}
	for step := range 12 {
		offsets := make([]uint64, 3000)
		for i := range offsets {
			offsets[i] = r.Uint64N(5000)<<20 | r.Uint64N(3)<<17
		}
		stage := s.NewStage()
		staged, err := Build(stage.NewBuilder(), offsets)
		must(t, errors.Join(err, stage.Flush()))
		err = s.Update(func(tx store.Writer) error {
			switch step % 4 {
			case 0:
				tx.SetBits(key, offsets, true)
				v = v.withBits(offsets, true)
			case 1:
				tx.SetBits(key, offsets, true)
				return errAbort
			case 2:
				tx.PutShards(key, staged)
				v = v.withShards(offsets)
			default:
				tx.SetBits(key, offsets, false)
				v = v.withBits(offsets, false)
				v.flags = store.Shrunk
			}
			return nil
		})
		if stage.Close(); !errors.Is(err, errAbort) {
			must(t, err)
		}
		switch step % 3 {
		case 0:
			must(t, s.Compact(t.Context()))
		case 1:
			s.reopen()
		}
		must(t, Model{key: v}.Diff(s))
	}
}

func testVersions(t *testing.T, s *subject) {
	last := uint64(0)
	for i, step := range []struct {
		write   func(store.Writer)
		changes bool
	}{
		{func(tx store.Writer) { tx.SetBits(key, []uint64{5}, true) }, true},
		{func(tx store.Writer) { tx.SetBits(key, []uint64{5}, true) }, false},
		{func(tx store.Writer) { tx.SetDeadline(key, 1<<50); tx.SetFlags(key, store.Tracked) }, false},
		{func(tx store.Writer) { tx.SetBits(key, []uint64{5}, false) }, true},
		{func(tx store.Writer) { tx.Delete(key); tx.SetBits(key, []uint64{5}, true) }, true},
	} {
		s.update(step.write)
		s.reopen()
		version := s.info(key).Version
		if version < last || (version > last) != step.changes {
			t.Errorf("step %d took the version from %d to %d", i, last, version)
		}
		last = version
	}
}

// lastWords copies the value of an expiring key.
type lastWords struct{}

func (lastWords) Changed(store.Change) {}

func (lastWords) Expiring(tx store.Writer, dying store.Key) error {
	tx.PutBytes(dying.Space.Key("copy"), store.Bytes, tx.Bytes(dying))
	return nil
}

func testExpiry(t *testing.T, s *subject) {
	s.update(func(tx store.Writer) { tx.PutBytes(key, store.Bytes, []byte("value")); tx.SetDeadline(key, 1000) })
	s.reopen()
	s.Observe(lastWords{})
	if s.now.Store(1000); s.info(key).Kind != store.Bytes {
		t.Error("the key expired before its deadline had passed")
	}
	if s.now.Store(1001); s.info(key).Kind != store.None {
		t.Error("the key outlived its deadline")
	}
	s.now.Store(0)
	s.reopen()
	if s.info(key).Kind != store.None || s.info(key.Space.Key("copy")).Length != 5 {
		t.Error("the expiry, or what the observer wrote, was not stored")
	}
}

func testReaping(t *testing.T, s *subject) {
	const keys = 1000
	set := func(first int) {
		s.update(func(tx store.Writer) {
			for i := first; i < keys; i += 2 {
				tx.PutBytes(key.Space.Key(fmt.Sprint(i)), store.Bytes, nil)
				tx.SetDeadline(key.Space.Key(fmt.Sprint(i)), int64(1+i))
			}
		})
	}
	set(0)
	s.reopen()
	set(1)
	s.update(func(tx store.Writer) { tx.SetDeadline(key.Space.Key("0"), 0) })
	for _, now := range []int64{0, 10, 11, 900, keys + 1} {
		s.now.Store(now)
		for more := true; more; {
			var err error
			more, err = s.Reap()
			must(t, err)
		}
		left := keys - max(now-1, 1)
		s.update(func(tx store.Writer) {
			if got, want := tx.Count(key.Space), (store.KeyCount{Keys: left + 1, Expiring: left}); got != want {
				t.Errorf("at %d ms there are %+v, want %+v", now, got, want)
			}
		})
		if now == 11 {
			must(t, s.Compact(t.Context()))
		}
	}
}

// testUndoing changes only a key's description, and then its value both in place and in a copy.
func testUndoing(t *testing.T, s *subject) {
	text, errUndo := key.Space.Key("text"), errors.New("undo")
	for name, describe := range map[string]func(store.Writer, store.Key){
		"flags":    func(tx store.Writer, k store.Key) { tx.SetFlags(k, store.Tracked) },
		"deadline": func(tx store.Writer, k store.Key) { tx.SetDeadline(k, 1<<50) },
		"length":   func(tx store.Writer, _ store.Key) { tx.Extend(key, 1<<20) },
	} {
		s.update(func(tx store.Writer) {
			tx.Delete(key)
			tx.SetBits(key, []uint64{5000}, true)
			tx.PutBytes(text, store.Bytes, []byte("before"))
		})
		want := s.info(key)
		err := s.Update(func(tx store.Writer) error {
			describe(tx, key)
			tx.SetBits(key, []uint64{5001}, true)
			tx.Bitmap(key)
			describe(tx, text)
			tx.SpliceBytes(text, 0, 1, []byte("X"))
			tx.SpliceBytes(text, 6, 0, make([]byte, 1000))
			return errUndo
		})
		if !errors.Is(err, errUndo) {
			t.Fatalf("got error %v, want %v", err, errUndo)
		}
		s.update(func(tx store.Writer) {
			got := tx.Info(key)
			if got.Size = want.Size; got != want || tx.HasBit(key, 5001) || string(tx.Bytes(text)) != "before" {
				t.Errorf("after a change of %s, undoing left %+v and %q, want %+v and \"before\"", name, got, tx.Bytes(text), want)
			}
		})
	}
}

func testWrongKind(t *testing.T, s *subject) {
	err := s.Update(func(tx store.Writer) error {
		tx.PutBytes(key, store.Bytes, []byte("text"))
		tx.SetBits(key, []uint64{1}, true)
		return nil
	})
	if !errors.Is(err, store.ErrWrongKind) || s.info(key).Kind != store.None {
		t.Fatalf("got error %v and a key of kind %d, want the transaction undone", err, s.info(key).Kind)
	}
}

func testWalk(t *testing.T, s *subject) {
	var want []string
	for half := range 2 {
		s.reopen()
		s.update(func(tx store.Writer) {
			for i := half; i < 10_000; i += 2 {
				want = append(want, fmt.Sprintf("b\xff%05d", i))
				tx.PutBytes(key.Space.Key(want[len(want)-1]), store.Bytes, nil)
			}
			tx.PutBytes(key.Space.Key([]string{"b", "c"}[half]), store.Bytes, nil)
		})
	}
	var got []string
	must(t, store.Walk(t.Context(), s, key.Space, "b\xff", func(_ store.Reader, name string, _ store.Info) bool {
		got = append(got, name)
		return true
	}))
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("walked %d keys, want %d", len(got), len(want))
	}
}

func testDictionary(t *testing.T, s *subject) {
	ids, offsets := []string{"0", "68719476735"}, []uint64{0, store.FirstTextOffset - 1}
	for i, id := range []string{"68719476736", "007", "-1", "用户"} {
		ids, offsets = append(ids, id), append(offsets, store.FirstTextOffset+uint64(i))
	}
	for i := range uint64(200) {
		ids, offsets = append(ids, fmt.Sprint("user-", i)), append(offsets, store.FirstTextOffset+4+i)
	}
	for range 2 {
		s.update(func(tx store.Writer) {
			if _, known := store.LookUpID(tx, "stranger"); known {
				t.Error("found an id that was never assigned")
			}
			for i, id := range ids {
				if got := store.AssignID(tx, id); got != offsets[i] {
					t.Errorf("id %q has offset %d, want %d", id, got, offsets[i])
				}
			}
		})
		s.reopen()
	}
	if got, err := store.IDs(s, nil, offsets); err != nil || !slices.Equal(got, ids) {
		t.Fatalf("got ids %q (error %v), want %q", got, err, ids)
	}
}
