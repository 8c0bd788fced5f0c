package main

import (
	"context"
	"errors"
	"slices"

	"github.com/rollcall/rollcall/bench/loadgen"
)

// The commands in a round at full scale. Redis takes about half a second over each.
const (
	unpipelinedRound = 30_000
	pipelinedRound   = 320_000
	pfcountRound     = 5000
)

const queueKey = "jobs"

func commandRows() []row {
	faster, level := timesBetter(1.5), timesBetter(1)
	return []row{
		{name: "setbit", work: "SETBIT at random offsets", target: faster, alone: commands(setbit, unpipelined, syncAlways)},
		{name: "setbit-64", work: "the same, pipelined", target: timesBetter(2), alone: commands(setbit, pipelined, syncAlways)},
		{name: "setbit-everysec", work: "SETBIT, synced every second", alone: commands(setbit, unpipelined, syncEverysec)},
		{name: "setbit-everysec-64", work: "the same, pipelined", alone: commands(setbit, pipelined, syncEverysec)},
		{name: "pfadd", work: "PFADD of a random user to one of 30 keys", target: faster, alone: commands(pfadd, unpipelined, syncAlways)},
		{name: "pfadd-64", work: "the same, pipelined", alone: commands(pfadd, pipelined, syncAlways)},
		{name: "lock", work: "SET NX EX of a random key", target: faster, alone: commands(lock, unpipelined, syncAlways)},
		{name: "lock-64", work: "the same, pipelined", alone: commands(lock, pipelined, syncAlways)},
		{name: "queue", work: "LPUSH and BRPOP, 25 connections each", target: faster, alone: commands(blockingQueue, unpipelined, syncAlways)},
		{name: "queue-64", work: "LPUSH and RPOP, pipelined", alone: commands(pollingQueue, pipelined, syncAlways)},
		{name: "getbit", work: "GETBIT at random offsets", target: level, alone: commands(getbit, unpipelined, syncAlways)},
		{name: "getbit-64", work: "the same, pipelined", alone: commands(getbit, pipelined, syncAlways)},
		{name: "get", work: "GET of one of 100,000 short strings", target: level, alone: commands(get, unpipelined, syncAlways)},
		{name: "get-64", work: "the same, pipelined", alone: commands(get, pipelined, syncAlways)},
		{name: "pfcount", work: "PFCOUNT of 30 keys", target: level, alone: commands(pfcount, unpipelined, syncAlways)},
	}
}

// A commandMix is the work of one row.
type commandMix struct {
	race
	// prepare, if set, stores what the commands read.
	prepare func(context.Context, []server) error
	// finalState is a command to which both servers must give the same integer afterwards.
	finalState []string
}

// commands races a fresh Rollcall and a fresh Redis.
func commands(newMix func(b *testbed, depth int) commandMix, depth int, sync string) aloneMeasurer {
	return func(ctx context.Context, b *testbed) (outcome, error) {
		ours, theirs, err := b.startSyncing(ctx, sync)
		if err != nil {
			return outcome{}, err
		}
		mix := newMix(b, depth)
		if mix.prepare != nil {
			if err := mix.prepare(ctx, []server{ours, theirs}); err != nil {
				return outcome{}, err
			}
		}
		measured, err := mix.run(ctx, b.rounds(), ours, theirs)
		if err == nil {
			_, err = agreedInteger(ctx, ours, theirs, mix.finalState...)
		}
		return measured, err
	}
}

// roundLength is a whole number of pipelines.
func (b *testbed) roundLength(depth int) int {
	if depth == unpipelined {
		return b.scaled(unpipelinedRound)
	}
	return b.scaled(pipelinedRound/depth) * depth
}

func (b *testbed) raceOf(depth int, command func(i int) []string) race {
	return raceOf(depth, b.roundLength(depth), command)
}

// setbit writes to a day of an event, so Rollcall also has its indexes to keep up.
func setbit(b *testbed, depth int) commandMix {
	key := dayKey(0)
	return commandMix{
		race:       b.raceOf(depth, func(int) []string { return []string{"SETBIT", key, b.randomUser(), "1"} }),
		finalState: []string{"BITCOUNT", key},
	}
}

func getbit(b *testbed, depth int) commandMix {
	key, bitmap := dayKey(0), b.dayBitmap()
	return commandMix{
		prepare:    func(ctx context.Context, servers []server) error { return setOnAll(ctx, servers, key, bitmap) },
		race:       b.raceOf(depth, func(int) []string { return []string{"GETBIT", key, b.randomUser()} }),
		finalState: []string{"BITCOUNT", key},
	}
}

func get(b *testbed, depth int) commandMix {
	keys := b.scaled(100_000)
	key := func(i int) string { return "session:" + decimal(i) }
	return commandMix{
		prepare: func(ctx context.Context, servers []server) error {
			return fill(ctx, servers, []string{"MSET"}, keys, func(args []string, i int) []string {
				return append(args, key(i), b.randomToken())
			})
		},
		race:       b.raceOf(depth, func(int) []string { return []string{"GET", key(b.rng.IntN(keys))} }),
		finalState: []string{"DBSIZE"},
	}
}

// randomToken returns about 26 bytes that Redis cannot store as an integer.
func (b *testbed) randomToken() string {
	return "token:" + decimal(b.rng.Uint64())
}

// lock takes locks that outlast the row. Nearly all are free, so nearly all commands write.
func lock(b *testbed, depth int) commandMix {
	return commandMix{
		race: b.raceOf(depth, func(int) []string {
			return []string{"SET", "lock:user" + b.randomUser(), b.randomToken(), "NX", "EX", "3600"}
		}),
		finalState: []string{"DBSIZE"},
	}
}

func visitorKeys(days int) []string {
	return eventKeys("visitors", window{0, days - 1})
}

func pfadd(b *testbed, depth int) commandMix {
	keys := visitorKeys(month)
	mix := commandMix{
		race:       b.raceOf(depth, func(int) []string { return []string{"PFADD", keys[b.rng.IntN(len(keys))], b.randomUser()} }),
		finalState: append([]string{"PFCOUNT"}, keys...),
	}
	mix.integersVary = true
	return mix
}

// pfcount counts random months of a quarter, whose keys are all dense at full scale.
func pfcount(b *testbed, depth int) commandMix {
	keys := visitorKeys(3 * month)
	addVisitor := func(args []string, _ int) []string { return append(args, b.randomUser()) }
	countMonth := func(int) []string {
		return slices.Concat([]string{"PFCOUNT"}, keys[b.rng.IntN(len(keys)-month+1):][:month])
	}
	return commandMix{
		prepare: func(ctx context.Context, servers []server) (err error) {
			for _, key := range keys {
				err = errors.Join(err, fill(ctx, servers, []string{"PFADD", key}, b.scaled(20_000), addVisitor))
			}
			return err
		},
		race:       raceOf(depth, b.scaled(pfcountRound), countMonth),
		finalState: append([]string{"PFCOUNT"}, keys...),
	}
}

// blockingQueue pops as many items as it pushes. The tally shows that they are the same items.
func blockingQueue(b *testbed, depth int) commandMix {
	items := max(b.roundLength(depth)/2, 1)
	newRound := func() []*loadgen.Stream {
		return []*loadgen.Stream{
			newStream(connections/2, depth, items, func(int) []string { return []string{"LPUSH", queueKey, b.randomToken()} }),
			newStream(connections/2, depth, items, func(int) []string { return []string{"BRPOP", queueKey, "0"} }),
		}
	}
	return commandMix{race: race{newRound: newRound, integersVary: true}, finalState: []string{"LLEN", queueKey}}
}

// pollingQueue pushes in the first half of each pipeline and pops in the second,
// so no pop finds the queue empty.
func pollingQueue(b *testbed, depth int) commandMix {
	mix := commandMix{
		race: b.raceOf(depth, func(i int) []string {
			if i%depth < depth/2 {
				return []string{"LPUSH", queueKey, b.randomToken()}
			}
			return []string{"RPOP", queueKey}
		}),
		finalState: []string{"LLEN", queueKey},
	}
	mix.integersVary = true
	return mix
}
