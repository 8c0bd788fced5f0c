//go:build redis

package hll

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/redisproc"
)

func startRedis(tb testing.TB) *redis.Client {
	server, err := redisproc.Start(tb.Context(), redisproc.Options{TempDir: tb.TempDir()})
	check(tb, err)
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), MaxRetries: -1})
	tb.Cleanup(func() {
		check(tb, client.Close())
		check(tb, server.Close())
	})
	return client
}

// A twin runs each command here and on Redis, and compares replies and bytes.
type twin struct {
	*testing.T
	redis  *redis.Client
	values map[string][]byte
	editor Editor
	union  Union
}

func newTwin(t *testing.T) *twin {
	return &twin{T: t, redis: startRedis(t), values: map[string][]byte{}}
}

func (t *twin) set(key string, value []byte) {
	t.values[key] = slices.Clone(value)
	check(t, t.redis.Set(t.Context(), key, value, 0).Err())
}

func (t *twin) compare(command redis.Cmder, key string, err error, sameReply bool) {
	t.Helper()
	if fmt.Sprint(err) != fmt.Sprint(command.Err()) || err == nil && !sameReply {
		t.Fatalf("%.200q: our reply differs, with error %v", command.String(), err)
	}
	want, err := t.redis.Get(t.Context(), key).Bytes()
	check(t, err)
	if got := t.values[key]; !bytes.Equal(got, want) {
		t.Fatalf("after %.200q\n got %d bytes: %.200x\nwant %d bytes: %.200x", command.String(), len(got), got, len(want), want)
	}
}

func (t *twin) add(key string, elements ...[]byte) {
	t.Helper()
	var reply int64
	err := t.editor.Reset(t.values[key])
	for i := 0; i < len(elements) && err == nil; i++ {
		var changed bool
		if changed, err = t.editor.Add(elements[i]); changed {
			reply = 1
		}
	}
	t.values[key] = stored(&t.editor, t.values[key])
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i] = string(element)
	}
	command := t.redis.PFAdd(t.Context(), key, texts)
	t.compare(command, key, err, reply == command.Val())
}

func (t *twin) count(key string) {
	t.Helper()
	n, cached, err := Count(t.values[key])
	if err == nil && !cached {
		cache := CacheBytes(n)
		copy(t.values[key][CacheAt:], cache[:])
	}
	command := t.redis.PFCount(t.Context(), key)
	t.compare(command, key, err, int64(n) == command.Val())
}

func (t *twin) unite(keys ...string) error {
	t.union.Reset()
	for _, key := range keys {
		if err := t.union.Merge(t.values[key]); err != nil {
			return err
		}
	}
	return nil
}

func (t *twin) countBoth(a, b string) {
	t.Helper()
	err := t.unite(a, b)
	command := t.redis.PFCount(t.Context(), a, b)
	t.compare(command, a, err, int64(t.union.Count()) == command.Val())
}

func (t *twin) merge(destination, source string) {
	t.Helper()
	err := t.unite(destination, source)
	if err == nil {
		check(t, t.editor.Reset(t.values[destination]))
		check(t, t.editor.Merge(&t.union))
		t.values[destination] = stored(&t.editor, nil)
	}
	t.compare(t.redis.PFMerge(t.Context(), destination, source), destination, err, true)
}

func TestNewKeysMatchRedis(t *testing.T) {
	twin := newTwin(t)
	twin.values["added"], twin.values["merged"] = New(), New()
	twin.compare(twin.redis.PFAdd(t.Context(), "added"), "added", nil, true)
	twin.merge("merged", "added")
	twin.count("merged")
}

func TestPromotionMatchesRedis(t *testing.T) {
	twin := newTwin(t)
	twin.set("key", filled(t, 0, 1500))
	for i := 1500; !isDense(twin.values["key"]); i++ {
		twin.add("key", []byte(strconv.Itoa(i)))
	}
	for rank := uint8(maxSparseRank); rank <= maxRank; rank++ {
		twin.set("key", filled(t, 0, 10))
		twin.add("key", elementFor(registerCount-1, rank))
		twin.count("key")
	}
}

func TestRandomCommandsMatchRedis(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	scattered := func() []byte {
		element := make([]byte, random.IntN(30))
		for i := range element {
			element[i] = byte(random.Uint32())
		}
		return element
	}
	// Crowded registers with few ranks make runs split and join all the time.
	crowded := func() []byte {
		return elementFor((registerCount-20+random.IntN(60))%registerCount, uint8(1+random.IntN(5)/2))
	}
	twin := newTwin(t)
	keys := []string{"a", "b", "c", "d"}
	for _, mix := range []struct {
		element func() []byte
		batch   int
	}{{scattered, 10}, {scattered, 600}, {scattered, 4000}, {crowded, 4}, {crowded, 40}} {
		for _, key := range keys {
			twin.set(key, New())
		}
		for range 1000 {
			key, other := keys[random.IntN(len(keys))], keys[random.IntN(len(keys))]
			switch random.IntN(12) {
			case 0:
				twin.set(key, New())
			case 1, 2:
				twin.count(key)
			case 3:
				twin.countBoth(key, other)
			case 4, 5:
				twin.merge(key, other)
			default:
				elements := make([][]byte, 1+random.IntN(1+random.IntN(mix.batch)))
				for i := range elements {
					elements[i] = mix.element()
				}
				twin.add(key, elements...)
			}
		}
	}
}

func TestOddValuesMatchRedis(t *testing.T) {
	twin := newTwin(t)
	for _, value := range oddValues() {
		for _, command := range []func(){
			func() { twin.count("odd") },
			func() { twin.countBoth("good", "odd") },
			func() { twin.merge("good", "odd") },
			func() { twin.merge("odd", "good") },
			func() { twin.add("odd", elementFor(1, 2), elementFor(9, 2), elementFor(registerCount-1, 2)) },
			func() { twin.add("odd", elementFor(5, maxSparseRank+1)) },
		} {
			twin.set("odd", value)
			twin.set("good", filled(t, 0, 20))
			command()
		}
	}
}

// BenchmarkRedisCountMonth is BenchmarkCountMonth on Redis, over a pipeline.
func BenchmarkRedisCountMonth(b *testing.B) {
	client := startRedis(b)
	var keys []string
	for day, value := range month(b) {
		keys = append(keys, strconv.Itoa(day))
		check(b, client.Set(b.Context(), keys[day], value, 0).Err())
	}
	pipeline := client.Pipeline()
	for b.Loop() {
		if pipeline.PFCount(b.Context(), keys...); pipeline.Len() == 100 {
			_, err := pipeline.Exec(b.Context())
			check(b, err)
		}
	}
}
