package rollcall

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/bulk"
	"github.com/rollcall/rollcall/internal/store"
)

func TestUVByIsPFAdd(t *testing.T) {
	f, ctx := newFixture(t, 256<<20), t.Context()
	sizes := map[string]int{"few": 30, "sparse": 900, "dense": 5000}
	for round := range 2 { // The second finds the keys there.
		text := []byte("user,day,page\n")
		must(t, f.db.store.Update(func(tx store.Writer) (err error) {
			for page, n := range sizes {
				ids := make([][]byte, n)
				for i := range ids {
					ids[i] = fmt.Appendf(nil, "%s%d", "u"[:i%2], i+round*n/2)
					text = fmt.Appendf(text, "%s,2020-01-02,%s\n", ids[i], page)
				}
				if _, err = f.db.keyspace.In(tx, f.db.space).PFAdd(page, ids); err != nil {
					break
				}
			}
			return err
		}))
		var versions [2]uint64
		for i := range versions {
			_, err := f.db.Import(ctx, bytes.NewReader(text), "f", ImportOptions{UVBy: "page"})
			must(t, err)
			must(t, f.db.store.View(func(tx store.Reader) error {
				for page := range sizes {
					key := f.db.space.Key("uv:" + page + ":2020-01-02")
					if versions[i] += tx.Info(key).Version; !bytes.Equal(tx.Bytes(key), tx.Bytes(f.db.space.Key(page))) {
						t.Errorf("round %d: %s differs from PFADD's", round, key.Name)
					}
				}
				return nil
			}))
		}
		if versions[0] != versions[1] {
			t.Error("importing again wrote to a key")
		}
	}
}

func TestFailedUVByStoresNothing(t *testing.T) {
	f, ctx := newFixture(t, 1<<30), t.Context()
	_, err := f.db.Track(ctx, "uv:taken", 0, "1")
	must(t, err)
	var tooMany strings.Builder
	for i := range bulk.MaxSketches + 1 {
		fmt.Fprintf(&tooMany, "1,1970-01-01,%d\n", i)
	}
	for rows, want := range map[string]string{"1,1970-01-01,a\n1,1970-01-01,taken\n": "not a HyperLogLog", tooMany.String(): "more than 100000"} {
		_, err := f.db.Import(ctx, strings.NewReader("user,day,page\n"+rows), "f", ImportOptions{UVBy: "page"})
		if events, _ := f.db.Events(ctx); err == nil || !strings.Contains(err.Error(), want) || len(events) != 1 {
			t.Errorf("got %v, and then %v", err, events)
		}
	}
}

// The load is large enough for ids to be assigned in the background, for days to
// settle, and with little memory for the table of texts to start again.
func TestLargeLoad(t *testing.T) {
	const days, perDay, distinct = 4, 150_000, 20_000
	for _, memory := range []int64{MinMemory, 1 << 30} {
		f, rng := newFixture(t, memory), rand.New(rand.NewPCG(1, 2))
		loader, padding := f.db.NewLoader(), strings.Repeat("x", 250)
		for day := range Day(days) {
			numbers := make([]uint64, perDay)
			for i := range numbers {
				numbers[i] = uint64(i) + 10*uint64(day)
			}
			for _, i := range rng.Perm(distinct) {
				must(t, loader.Add(EventDay("texts", day), padding+strconv.Itoa(i+10*int(day))))
			}
			must(t, loader.AddIDs(EventDay("numbers", day), numbers...))
		}
		must(t, loader.AddIDs(EventDay("numbers", 0), 1<<30))
		_, err := loader.Commit(t.Context())
		must(t, err)
		for query, want := range map[string]uint64{
			"texts[..]": distinct + 30, "every(texts[..])": distinct - 30, "numbers[..]": perDay + 31, "numbers[1970-01-01]": perDay + 1,
		} {
			if got := f.count(query); got != want {
				t.Errorf("in %d bytes, %s is %d, want %d", memory, query, got, want)
			}
		}
	}
}

func TestPreviewEstimatesBeyondItsMemory(t *testing.T) {
	const users = 300_000
	text := []byte("user,day\n")
	for i := range users {
		text = append(strconv.AppendInt(text, int64(i), 10), ",2020-01-02\n"...)
	}
	for memory, tolerance := range map[int64]float64{1 << 30: 0, MinMemory: users / 20} {
		s, err := PreviewImport(t.Context(), bytes.NewReader(text), "f", ImportOptions{}, memory)
		if err != nil || s.UsersEstimated != (tolerance > 0) || math.Abs(float64(s.Users)-users) > tolerance {
			t.Errorf("in %d bytes: got %+v, %v", memory, s, err)
		}
	}
}

func TestImportRefusesMoreSetsThanItsMemoryHolds(t *testing.T) {
	f, ctx := newFixture(t, MinMemory), t.Context()
	text := []byte("user,day,order\n")
	for i := range 10_000 {
		text = fmt.Appendf(text, "7,2020-01-02,%d\n", i)
	}
	opts := ImportOptions{Segments: []string{"order"}}
	_, importErr := f.db.Import(ctx, bytes.NewReader(text), "f", opts)
	_, previewErr := PreviewImport(ctx, bytes.NewReader(text), "f", opts, MinMemory)
	for _, err := range []error{importErr, previewErr} {
		if err == nil || !strings.Contains(err.Error(), "f: it fills more than 10000 segments and days") {
			t.Errorf("got %v", err)
		}
	}
}
