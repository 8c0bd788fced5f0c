package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
)

const (
	// denseHLLBytes is a header and 16,384 registers of 6 bits.
	denseHLLBytes    = 16 + 12<<10
	hllStandardError = 0.0081

	// onlineChanges is how many users come or go at full scale.
	onlineChanges = 1_000_000
)

// recipeRows run the documented recipes at full size.
func recipeRows() []row {
	return []row{
		{name: "recipe-lua", work: "MEMORY USAGE after a Lua loop of SETBITs", target: timesBetter(1), alone: measureLuaLoop},
		{name: "recipe-set", work: "SET of a day's bitmap", alone: measureBitmapSet},
		{name: "recipe-online", work: "MEMORY USAGE of an online status", target: atMostTimesWorse(1.05), alone: measureOnline},
		{name: "recipe-hll", work: "a HyperLogLog of all users", target: asGoodAs(size(denseHLLBytes)), alone: measureHyperLogLog},
	}
}

// memoryUsage returns what each server says that a key takes.
func memoryUsage(ctx context.Context, ours, theirs server, key string) (ourSize, theirSize figure, err error) {
	ourBytes, ourErr := ours.client.MemoryUsage(ctx, key).Result()
	theirBytes, theirErr := theirs.client.MemoryUsage(ctx, key).Result()
	return size(ourBytes), size(theirBytes), errors.Join(ourErr, theirErr)
}

// measureLuaLoop leaves Redis's log off: Redis would keep every SETBIT in memory
// until the script ends.
func measureLuaLoop(ctx context.Context, b *testbed) (outcome, error) {
	const loop = `for user = 0, ARGV[1] - 1 do redis.call('SETBIT', KEYS[1], user, 1) end return redis.call('BITCOUNT', KEYS[1])`
	ours, theirs, err := b.startDefaults(ctx)
	if err != nil {
		return outcome{}, err
	}
	key := date(0).String()
	ourTime, theirTime, err := timeInTurns(ours, theirs, 1, func(_ int, s server) error {
		count, err := s.client.Eval(ctx, loop, []string{key}, b.users).Uint64()
		if err == nil && count != b.users {
			return fmt.Errorf("the loop set %d bits, not %d", count, b.users)
		}
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	ourSize, theirSize, err := memoryUsage(ctx, ours, theirs, key)
	return outcome{
		rollcall: ourSize,
		baseline: theirSize,
		detail:   fmt.Sprintf("%d SETBITs in %s, against %s; Redis does not sync", b.users, ourTime, theirTime),
	}, err
}

func measureBitmapSet(ctx context.Context, b *testbed) (outcome, error) {
	ours, theirs, err := b.startSyncing(ctx, syncAlways)
	if err != nil {
		return outcome{}, err
	}
	bitmaps := make([][]byte, b.samples)
	for day := range bitmaps {
		bitmaps[day] = b.dayBitmap()
	}
	ourTime, theirTime, err := timeInTurns(ours, theirs, len(bitmaps), func(day int, s server) error {
		return s.client.Set(ctx, dayKey(day), bitmaps[day], 0).Err()
	})
	if err != nil {
		return outcome{}, err
	}
	for day, want := range bitmaps {
		if got, err := ours.client.Get(ctx, dayKey(day)).Bytes(); err != nil {
			return outcome{}, err
		} else if !bytes.Equal(got, want) {
			return outcome{}, fmt.Errorf("GET %s is not what was set", dayKey(day))
		}
	}
	return outcome{rollcall: ourTime, baseline: theirTime, detail: fmt.Sprintf("%s, synced", size(int64(len(bitmaps[0]))))}, nil
}

// measureOnline has a random half of the users online, which no encoding can shrink.
func measureOnline(ctx context.Context, b *testbed) (outcome, error) {
	const key = "online"
	ours, theirs, err := b.startDefaults(ctx)
	if err != nil {
		return outcome{}, err
	}
	users, both := b.users/2, []server{ours, theirs}
	status := make([]byte, users/8)
	for i := range status {
		status[i] = byte(b.rng.Uint32())
	}
	if err := setOnAll(ctx, both, key, status); err != nil {
		return outcome{}, err
	}
	// One connection keeps the changes to a user in order.
	changes := newStream(1, 16*pipelined, b.scaled(onlineChanges), func(int) []string {
		return []string{"SETBIT", key, decimal(b.rng.Uint64N(users)), decimal(b.rng.IntN(2))}
	})
	if err := sendToAll(ctx, both, changes); err != nil {
		return outcome{}, err
	}
	online, err := agreedInteger(ctx, ours, theirs, "BITCOUNT", key)
	if err != nil {
		return outcome{}, err
	}
	ourSize, theirSize, err := memoryUsage(ctx, ours, theirs, key)
	return outcome{
		rollcall:     ourSize,
		baseline:     size(int64(len(status))),
		baselineName: "a bit each",
		detail:       fmt.Sprintf("%d of %d users online, after %d changes; Redis takes %s", online, users, changes.Len(), theirSize),
	}, err
}

func measureHyperLogLog(ctx context.Context, b *testbed) (outcome, error) {
	const key = "visitors"
	ours, theirs, err := b.startDefaults(ctx)
	if err != nil {
		return outcome{}, err
	}
	firstID := b.rng.IntN(1e9)
	err = fill(ctx, []server{ours, theirs}, []string{"PFADD", key}, int(b.users), func(args []string, i int) []string {
		return append(args, decimal(firstID+i))
	})
	if err != nil {
		return outcome{}, err
	}
	count, err := agreedInteger(ctx, ours, theirs, "PFCOUNT", key)
	if err != nil {
		return outcome{}, err
	}
	length, err := agreedInteger(ctx, ours, theirs, "STRLEN", key)
	if err != nil {
		return outcome{}, err
	}
	ourSize, theirSize, err := memoryUsage(ctx, ours, theirs, key)
	deviation := float64(count)/float64(b.users) - 1
	return outcome{
		rollcall: size(length),
		baseline: size(length),
		detail: fmt.Sprintf("both count %d of %d, off by %+.2f%% where %.2f%% is allowed; MEMORY USAGE is %s, against %s",
			count, b.users, 100*deviation, 100*3*hllStandardError, ourSize, theirSize),
		fellShort: math.Abs(deviation) > 3*hllStandardError,
	}, err
}
