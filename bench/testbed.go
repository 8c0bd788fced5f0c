package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/workload"
)

// The values of Rollcall's --sync, and of Redis's appendfsync.
const (
	syncAlways   = "always"
	syncEverysec = "everysec"
)

// A testbed starts empty servers for rows that need no workload, and ends them.
type testbed struct {
	users   uint64
	samples int
	rng     *rand.Rand
	dir     string // holds the files of all servers
	closers []func() error
}

func newTestbed(cfg config) (*testbed, error) {
	dir, err := os.MkdirTemp(cfg.dir, "rollcall-bench-")
	return &testbed{users: cfg.users, samples: cfg.samples, rng: rand.New(rand.NewPCG(cfg.seed, cfg.users)), dir: dir}, err
}

func (b *testbed) close() (err error) {
	for _, closeServer := range slices.Backward(b.closers) {
		err = errors.Join(err, closeServer())
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}

func (b *testbed) scaled(n int) int {
	return scaleTo(b.users, n)
}

// rounds is how many turns of each server a median is taken over.
func (b *testbed) rounds() int {
	return (b.samples + 2) / 3
}

// randomUser returns a user's id as a command's argument.
func (b *testbed) randomUser() string {
	return decimal(b.rng.Uint64N(b.users))
}

// dayBitmap returns the string of a day's active users: 12.5 MB at full scale.
func (b *testbed) dayBitmap() []byte {
	return appendRedisBitmap(nil, workload.Population{Users: b.users, Days: year, Seed: b.rng.Uint64()}.Day(year-1, nil))
}

func (b *testbed) startRollcall(ctx context.Context, flags ...string) (*rollcallServer, error) {
	dir, err := os.MkdirTemp(b.dir, "rollcall-")
	if err != nil {
		return nil, err
	}
	r, err := startRollcall(ctx, dir, flags...)
	if err == nil {
		b.closers = append(b.closers, r.stop)
	}
	return r, err
}

func (b *testbed) startRival(ctx context.Context, program redisproc.Program, args ...string) (*redisServer, error) {
	r, err := startRedis(ctx, redisproc.Options{Program: program, TempDir: b.dir, Args: args})
	if err == nil {
		b.closers = append(b.closers, r.close)
	}
	return r, err
}

// startSyncing starts a Rollcall and a Redis that make the same promise about the disk.
func (b *testbed) startSyncing(ctx context.Context, sync string) (ours, theirs server, err error) {
	// Redis is spared the rewrites of its log, which it would need in the long run.
	return b.startPair(ctx, []string{"--sync", sync},
		[]string{"--appendonly", "yes", "--appendfsync", sync, "--auto-aof-rewrite-percentage", "0"})
}

// startDefaults starts a Rollcall that syncs, and a Redis that writes nothing to disk.
func (b *testbed) startDefaults(ctx context.Context) (ours, theirs server, err error) {
	return b.startPair(ctx, nil, nil)
}

func (b *testbed) startPair(ctx context.Context, rollcallFlags, redisArgs []string) (ours, theirs server, err error) {
	rival, err := b.startRival(ctx, redisproc.Redis, redisArgs...)
	if err != nil {
		return server{}, server{}, err
	}
	own, err := b.startRollcall(ctx, rollcallFlags...)
	if err != nil {
		return server{}, server{}, err
	}
	return own.server, rival.server(), nil
}
