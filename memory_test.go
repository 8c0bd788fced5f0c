package rollcall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/keyspace"
)

func TestMemoryListsTheLargestAndAddsUpAll(t *testing.T) {
	f := newFixture(t, 1<<30)
	var all []KeyMemory
	var total uint64
	f.asRedis(func(tx keyspace.Tx) {
		for i := range 5000 {
			key := fmt.Sprint("note:", i)
			tx.Set(key, keyspace.ValueOf([]byte(strings.Repeat("x", 1+i*7919%500))))
			all, total = append(all, KeyMemory{key, "text", tx.Size(key), tx.Size(key)}), total+tx.Size(key)
		}
	})
	slices.SortFunc(all, func(a, b KeyMemory) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Key, b.Key)) })
	f.redisSetBits("sparse", 80_000_000)
	f.redisVisit("sketch", 0, 10)
	f.crash()

	for _, limit := range []int{0, 1, 70, 9000} {
		m, err := f.db.Memory(t.Context(), "n?te:*", limit)
		if must(t, err); !slices.Equal(m.Largest, all[:min(limit, len(all))]) || m.Keys != len(all) || m.Bytes != total {
			t.Errorf("limit %d: listed %d of %d keys with %d bytes, want the largest of %d with %d", limit, len(m.Largest), m.Keys, m.Bytes, len(all), total)
		}
	}
	m, err := f.db.Memory(t.Context(), "s*", 2)
	must(t, err)
	if types := []string{m.Largest[0].Type, m.Largest[1].Type}; !slices.Contains(types, "bitmap") || !slices.Contains(types, "hyperloglog") {
		t.Errorf("got types %q", types)
	}
	if m.Bytes > 1000 || m.RedisBytes < 10_000_000 {
		t.Errorf("one far bit takes %d bytes here and %d in Redis", m.Bytes, m.RedisBytes)
	}
}

func TestEventsListWhatRedisCommandsFilled(t *testing.T) {
	f := newFixture(t, 1<<30)
	f.redisSetBits("online", 1, 2, 88_000)
	f.redisSetBits("staff", 1, 2)
	f.redisVisit("uv:2019-01-01", 0, 10)
	f.redisVisit("uv_20190102", 0, 10)
	f.redisVisit("visitors", 0, 1)
	f.redisVisit("was-a-sketch", 0, 1)
	f.redisSet("was-a-sketch", "text that is as long as a sketch")
	f.redisSet("hits:2019-01-01", "17")
	f.crash()
	requireListed := func(want string) {
		t.Helper()
		events, err := f.db.Events(t.Context())
		must(t, err)
		var got []string
		for _, e := range events {
			got = append(got, fmt.Sprint(e.Name, " ", e.Kind, " ", e.Days))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	requireListed("online segment 0, staff segment 0, uv uv 2, visitors uv 0")
	f.checkIns(maxShortSegments)
	requireListed("online segment 0, uv uv 2, visitors uv 0")
}

func TestEventsPageJoinsKeysThatSortApart(t *testing.T) {
	f := newFixture(t, 1<<30)
	for _, key := range []string{
		"a20190101", "a:2019-01-02", "a:b:2019-01-01", "a_20190103", "a_2019_x", "2019-01-01", "b:2019-01-01", "daily:2019-01-02",
	} {
		f.redisSetBits(key, 1)
	}
	all := []string{"a 3", "daily 2", "a:b 1", "a_2019_x 0", "b 1"}
	for offset := range len(all) + 2 {
		page, total, err := f.db.EventsPage(t.Context(), offset, 2)
		must(t, err)
		var got []string
		for _, e := range page {
			got = append(got, fmt.Sprint(e.Name, " ", e.Days))
		}
		if want := all[min(offset, total):min(offset+2, total)]; total != len(all) || !slices.Equal(got, want) {
			t.Errorf("after %d: got %q of %d, want %q", offset, got, total, want)
		}
	}
}
