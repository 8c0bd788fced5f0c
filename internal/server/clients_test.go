package server_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/rollcall/rollcall/internal/server"
)

// gives returns a check of a client library's result.
func gives[T comparable](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || got != want {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
}

func fails(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func newGoRedis(t *testing.T) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: start(t, server.Options{Access: passwords, SyncLater: true}).address, Password: "full", DB: 2})
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

func TestGoRedis(t *testing.T) {
	ctx, client := t.Context(), newGoRedis(t)
	_, err := client.Pipelined(ctx, func(p redis.Pipeliner) error {
		p.SetBit(ctx, "login:2019-01-01", 88000, 1)
		p.SetBit(ctx, "login:2019-01-02", 7, 1)
		p.PFAdd(ctx, "uv", "a", "b")
		return p.LPush(ctx, "q", "job").Err()
	})
	must(t, err)
	gives(t, int64(11001))(client.BitOpOr(ctx, "both", "login:2019-01-01", "login:2019-01-02").Result())
	gives(t, int64(2))(client.BitCount(ctx, "both", nil).Result())
	gives(t, 2)(client.Do(ctx, "RC.COUNT", "login[2019]").Int())
	gives(t, int64(2))(client.PFCount(ctx, "uv").Result())
	gives(t, "job")(client.BLMove(ctx, "q", "taken", "RIGHT", "LEFT", time.Second).Result())
	fails(t, client.Get(ctx, "missing").Err(), redis.Nil)
	gives(t, 5)(redis.NewScript("return redis.call('INCRBY', KEYS[1], ARGV[1])").Run(ctx, client, []string{"n"}, 5).Int())

	fails(t, client.Watch(ctx, func(tx *redis.Tx) error {
		must(t, client.Incr(ctx, "n").Err())
		_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Del(ctx, "n").Err() })
		return err
	}, "n"), redis.TxFailedErr)

	keys := client.Scan(ctx, 0, "login:*", 1).Iterator()
	days := slices.Collect(keys.Vals(ctx))
	if must(t, keys.Err()); !slices.Equal(days, []string{"login:2019-01-01", "login:2019-01-02"}) {
		t.Errorf("scanned %q", days)
	}
	commands, err := client.Command(ctx).Result()
	must(t, err)
	gives(t, true)(commands["get"].ReadOnly, nil)
	described, err := client.ClientInfo(ctx).Result()
	must(t, err)
	gives(t, 2)(described.DB, nil)
}

func TestRueidis(t *testing.T) {
	ctx, s := t.Context(), start(t, server.Options{SyncLater: true})
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{s.address}})
	must(t, err)
	defer client.Close()
	b, other := client.B, s.dial()
	gives(t, int64(0))(client.Do(ctx, b().Setbit().Key("login:2019-01-01").Offset(88000).Value(1).Build()).AsInt64())
	gives(t, int64(1))(client.Do(ctx, b().Arbitrary("RC.COUNT").Args("login[2019]").Build()).AsInt64())
	gives(t, int64(1))(rueidis.NewLuaScript("return redis.call('RPUSH', KEYS[1], ARGV[1])").Exec(ctx, client, []string{"q"}, []string{"job"}).AsInt64())
	gives(t, "job")(client.Do(ctx, b().Brpoplpush().Source("q").Destination("taken").Timeout(0).Build()).ToString())

	// An invalidation follows its reply, so as with Redis a change takes a moment to show.
	for _, value := range []string{"first", "second", "third"} {
		other.run("MSET a " + value + " b " + value)
		eventually(t, "the cache gives "+value, func() bool {
			one, err := client.DoCache(ctx, b().Get().Key("a").Cache(), time.Hour).ToString()
			must(t, err)
			many, err := client.DoCache(ctx, b().Mget().Key("a", "b").Cache(), time.Hour).AsStrSlice()
			must(t, err)
			return one == value && slices.Equal(many, []string{value, value})
		})
	}
}

func TestRedsync(t *testing.T) {
	locks := redsync.New(goredis.NewPool(newGoRedis(t)))
	// Redsync allows each request a share of the expiry.
	first, second := locks.NewMutex("lock", redsync.WithExpiry(time.Hour)), locks.NewMutex("lock", redsync.WithExpiry(time.Hour))
	must(t, first.Lock())
	if _, taken := errors.AsType[*redsync.ErrTaken](second.TryLock()); !taken {
		t.Fatal("the lock was not reported as taken")
	}
	gives(t, true)(first.Extend())
	gives(t, true)(first.Unlock())
	must(t, second.TryLock())
	if released, _ := first.Unlock(); released {
		t.Error("the first holder released the second's lock")
	}
}

func TestRedislock(t *testing.T) {
	ctx, locks := t.Context(), redislock.New(newGoRedis(t))
	lock, err := locks.Obtain(ctx, "lock", time.Hour, nil)
	must(t, err)
	_, err = locks.Obtain(ctx, "lock", time.Hour, nil)
	fails(t, err, redislock.ErrNotObtained)
	must(t, lock.Refresh(ctx, 3*time.Hour, nil))
	left, err := lock.TTL(ctx)
	gives(t, 3*time.Hour)(left.Round(time.Hour), err)
	must(t, lock.Release(ctx))
	fails(t, lock.Release(ctx), redislock.ErrLockNotHeld)
}
