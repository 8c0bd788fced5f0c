package rollcall

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/keyspace"
)

func TestUVEqualsPFCount(t *testing.T) {
	f, r := newFixture(t, tinyMemory), rand.New(rand.NewPCG(1, 0))
	type sketch struct {
		key, page  string
		day        Day
		first, end int
	}
	var sketches []sketch
	for range 60 {
		s := sketch{page: []string{"uv:home", "uv:cart"}[r.IntN(2)], day: newYear + Day(r.IntN(20)), first: r.IntN(20_000)}
		s.key = s.page + s.day.Time().Format([]string{":2006-01-02", "_20060102"}[r.IntN(2)])
		s.end = s.first + []int{5, 4000}[r.IntN(2)]
		f.redisVisit(s.key, s.first, s.end)
		sketches = append(sketches, s)
	}
	f.redisVisit("visitors", 50_000, 50_100)
	f.crash()
	for range 20 {
		first := newYear + Day(r.IntN(20))
		last, pages := first+Day(r.IntN(10)), []string{"uv:home", "uv:cart"}[r.IntN(2):]
		subjects, keys, visitors := []string{"visitors", "visitors"}, []string{"visitors"}, map[int]bool{}
		for _, page := range pages {
			subjects = append(subjects, fmt.Sprintf("%s[%v..%v]", page, first, last))
		}
		for _, s := range sketches {
			if slices.Contains(pages, s.page) && first <= s.day && s.day <= last {
				keys = append(keys, s.key)
				for n := s.first; n < s.end; n++ {
					visitors[n] = true
				}
			}
		}
		keys = slices.Compact(slices.Sorted(slices.Values(keys)))
		got, err := f.db.UV(t.Context(), subjects...)
		must(t, err)
		f.asRedis(func(tx keyspace.Tx) {
			if want, err := tx.PFCount(keys, false); err != nil || got.Estimate != want || got.Keys != len(keys) {
				t.Errorf("%q is %+v, and PFCOUNT of %d keys is %d (%v)", subjects, got, len(keys), want, err)
			}
		})
		if truth := float64(len(visitors) + 100); math.Abs(float64(got.Estimate)-truth) > 4*got.StandardError {
			t.Errorf("%q is %+v, too far from %v", subjects, got, truth)
		}
	}
}

func TestUVSubjects(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.redisVisit("home", 0, 1)
	f.redisVisit("home:2019-03-09", 0, 2)
	f.redisVisit("home:2019-03-10", 0, 3)
	f.redisVisit("cart:2019-03-10", 0, 4)
	f.redisVisit("total", 0, 5)
	f.redisSet("hits:2019-03-10", "17")
	f.redisSet("cut", "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x00")
	f.trackOn(f.db, "login", newYear, "1")
	for subject, want := range map[string]uint64{
		"home": 1, "home[yesterday]": 2, "home:2019-03-09": 2, "home[..]": 3, "cart": 4, "home[2018]": 0,
	} {
		if got, err := f.db.UV(t.Context(), subject); err != nil || got.Estimate != want {
			t.Errorf("%s is %+v (%v), want %d", subject, got, err, want)
		}
	}
	for subject, want := range map[string]string{
		"lome[2019]": "the nearest name is home", "total[2019]": "leave out the window", "home[2019..2018]": "reversed",
		"hits": `"hits:2019-03-10" is not a HyperLogLog`, "login": "is a set of users", "cut": "damaged", "home or cart": "column 6",
	} {
		if _, err := f.db.UV(t.Context(), "home", subject); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", subject, err, want)
		}
	}
	if _, err := f.db.UV(t.Context(), "nothing"); !errors.Is(err, ErrUnknownName) {
		t.Errorf("got %v, want an unknown name", err)
	}
}
