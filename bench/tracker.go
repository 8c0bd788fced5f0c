package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	writers       = 16
	usersPerBatch = 1000
)

// traffic is an endless, numbered series of batches of random users who are
// active on one day. Any batch can be made again, to check a count.
type traffic struct {
	Day   int
	Users uint64
	Seed  uint64
}

func (f *fixture) newTraffic() traffic {
	return traffic{Day: f.today(), Users: f.population.Users, Seed: f.rng.Uint64()}
}

// batch returns batch n. It overwrites and reuses buf, which may be nil.
func (t traffic) batch(n int, buf []uint64) []uint64 {
	rng := rand.New(rand.NewPCG(t.Seed, uint64(n)))
	users := buf[:0]
	for range usersPerBatch {
		users = append(users, rng.Uint64N(t.Users))
	}
	return users
}

// batches returns how many batches hold as many ids as that share of the users.
func (t traffic) batches(share float64) int {
	return int(math.Ceil(share * float64(t.Users) / usersPerBatch))
}

// A tracker sends traffic to one side from concurrent writers.
type tracker struct {
	traffic traffic
	limit   int           // how many batches to send; 0 is until stop
	pace    time.Duration // between the starts of batches; 0 is full speed
	// onAcknowledged, if set, is called before a writer takes its next batch.
	onAcknowledged func(batch int) error

	stopped atomic.Bool
	taken   atomic.Int64 // batches that a writer has made its own

	mu           sync.Mutex // guards begun and acknowledged
	begun        int        // no batch from this one on has been sent
	acknowledged []int      // only ever appended to
}

// run returns when all writers have finished. A tracker runs only once.
func (t *tracker) run(ctx context.Context, s side) error {
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for range writers {
		group.Go(func() error { return t.write(ctx, s, start) })
	}
	return group.Wait()
}

// stop lets the writers finish the batches that they have taken.
func (t *tracker) stop() {
	t.stopped.Store(true)
}

func (t *tracker) write(ctx context.Context, s side, start time.Time) error {
	var users []uint64
	for !t.stopped.Load() && ctx.Err() == nil {
		n := int(t.taken.Add(1)) - 1
		if t.limit > 0 && n >= t.limit {
			break
		}
		users = t.traffic.batch(n, users)
		// A fixed schedule makes writers that were held up catch up.
		time.Sleep(time.Until(start.Add(time.Duration(n) * t.pace)))

		t.mu.Lock()
		t.begun = max(t.begun, n+1)
		t.mu.Unlock()
		if err := s.track(ctx, t.traffic.Day, users); err != nil {
			return err
		}
		t.mu.Lock()
		t.acknowledged = append(t.acknowledged, n)
		t.mu.Unlock()

		if t.onAcknowledged != nil {
			if err := t.onAcknowledged(n); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// observe counts the users of a window, and notes how far the writers were.
func (t *tracker) observe(ctx context.Context, s side, w window) (observation, error) {
	ask := s.prepare(question{}, w)
	t.mu.Lock()
	acknowledged := slices.Clip(t.acknowledged)
	t.mu.Unlock()

	start := time.Now()
	count, err := ask(ctx)
	elapsed := time.Since(start)

	t.mu.Lock()
	defer t.mu.Unlock()
	return observation{
		side: s.name(), traffic: t.traffic, window: w, count: count, elapsed: elapsed,
		acknowledged: acknowledged, begun: t.begun,
	}, err
}
