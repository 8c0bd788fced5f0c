package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/rollcall/rollcall/internal/redisproc"
)

const (
	// At full scale there are 10 million keys, each with a bit for every day of a year.
	checkinSites = 10_000
	usersPerSite = 1000
	checkinBytes = 46

	checkinMemoryMB = 256
	// checkinRound is the SETBITs in a round at full scale.
	checkinRound = 15_000
	// scanCount is so high that round trips are a negligible part of Redis's time.
	scanCount = 10_000

	kvrocksRow = "checkins-setbit"
)

// checkinRows end with the memory row, whose peak then covers the others' work.
func checkinRows() []row {
	c := new(checkins)
	return []row{
		{name: "checkins-scan", work: "SCAN for a prefix of 1,000 keys", target: timesBetter(100), alone: c.measureScan},
		{name: kvrocksRow, work: "SETBIT on a random key, capped", target: timesBetter(2), alone: c.measureSetbit},
		{name: "checkins-memory", work: "peak resident memory of a key per user, capped", target: timesBetter(2), alone: c.measureMemory},
	}
}

// checkins holds the servers that its rows share, with a key for each user.
type checkins struct {
	keys  int
	seed  uint64
	ours  *rollcallServer
	redis *redisServer
}

func sitePrefix(site int) string { return "checkin:" + decimal(site) + ":" }
func checkinKey(i int) string    { return sitePrefix(i/usersPerSite) + decimal(i%usersPerSite) }

// load gives each server the same random keys.
func (c *checkins) load(ctx context.Context, s server) error {
	log.Printf("loading %d keys into %s", c.keys, s.name)
	rng := rand.NewPCG(c.seed, 0)
	var days []byte
	return fill(ctx, []server{s}, []string{"MSET"}, c.keys, func(args []string, i int) []string {
		for days = days[:0]; len(days) < checkinBytes; {
			days = binary.LittleEndian.AppendUint64(days, rng.Uint64())
		}
		return append(args, checkinKey(i), string(days[:checkinBytes]))
	})
}

// start loads Rollcall and Redis, unless that has been done.
func (c *checkins) start(ctx context.Context, b *testbed) (err error) {
	if c.ours != nil {
		return nil
	}
	c.keys, c.seed = b.scaled(checkinSites)*usersPerSite, b.rng.Uint64()
	if c.redis, err = b.startRival(ctx, redisproc.Redis); err != nil {
		return err
	}
	if c.ours, err = b.startRollcall(ctx, "--memory", decimal(checkinMemoryMB)+"MB"); err != nil {
		return err
	}
	for _, s := range []server{c.ours.server, c.redis.server()} {
		if err := c.load(ctx, s); err != nil {
			return err
		}
	}
	_, err = agreedInteger(ctx, c.ours.server, c.redis.server(), "DBSIZE")
	return err
}

func (c *checkins) measureScan(ctx context.Context, b *testbed) (outcome, error) {
	if err := c.start(ctx, b); err != nil {
		return outcome{}, err
	}
	sites := b.rng.Perm(c.keys / usersPerSite)
	sites = sites[:min(max(b.samples/5, 1), len(sites))] // Redis needs seconds for each
	var found [][]string                                 // by both servers in turn
	ourTime, theirTime, err := timeInTurns(c.ours.server, c.redis.server(), len(sites), func(round int, s server) error {
		scan := s.client.Scan(ctx, 0, sitePrefix(sites[round])+"*", scanCount).Iterator()
		found = append(found, slices.Collect(scan.Vals(ctx)))
		return scan.Err()
	})
	if err != nil {
		return outcome{}, err
	}
	// SCAN may return a key twice.
	distinct := func(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }
	for round, site := range sites {
		got, want := distinct(found[2*round]), distinct(found[2*round+1])
		if len(got) != usersPerSite || !slices.Equal(got, want) {
			return outcome{}, fmt.Errorf("%s*: Rollcall's %d keys are not Redis's %d", sitePrefix(site), len(got), len(want))
		}
	}
	return outcome{rollcall: ourTime, baseline: theirTime, detail: fmt.Sprintf("among %d keys; COUNT %d", c.keys, scanCount)}, nil
}

func (c *checkins) measureSetbit(ctx context.Context, b *testbed) (outcome, error) {
	if err := c.start(ctx, b); err != nil {
		return outcome{}, err
	}
	// A worker waits for its sync, so one for each connection makes the largest group commits.
	kvrocks, err := b.startRival(ctx, redisproc.Kvrocks, "--rocksdb.write_options.sync", "yes",
		"--rocksdb.block_cache_size", decimal(checkinMemoryMB), "--workers", decimal(connections))
	if err != nil {
		return outcome{}, err
	}
	theirs := kvrocks.server()
	if err := c.load(ctx, theirs); err != nil {
		return outcome{}, err
	}
	if err := theirs.awaitZero(ctx, "RocksDB", "num_running_compactions"); err != nil {
		return outcome{}, err
	}
	// The replies are the bits' old values, so they check what was loaded and set.
	setbits := raceOf(unpipelined, b.scaled(checkinRound), func(int) []string {
		return []string{"SETBIT", checkinKey(b.rng.IntN(c.keys)), decimal(b.rng.IntN(year)), "1"}
	})
	measured, err := setbits.run(ctx, b.rounds(), c.ours.server, theirs)
	measured.baselineName = theirs.name
	measured.detail = fmt.Sprintf("both sync; Kvrocks has %d MB for its block cache alone; %s", checkinMemoryMB, measured.detail)
	return measured, err
}

func (c *checkins) measureMemory(ctx context.Context, b *testbed) (outcome, error) {
	if err := c.start(ctx, b); err != nil {
		return outcome{}, err
	}
	theirs, err := c.redis.memory(ctx)
	if err != nil {
		return outcome{}, err
	}
	peak, err := c.ours.peakMemory()
	return outcome{
		rollcall: peak,
		baseline: size(theirs.resident),
		detail: fmt.Sprintf("%d keys of %d bytes in --memory %dMB; Redis's used_memory is %s",
			c.keys, checkinBytes, checkinMemoryMB, size(theirs.used)),
	}, err
}
