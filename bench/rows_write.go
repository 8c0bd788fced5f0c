package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// liveRate is how many users a second are tracked beside the reader.
	liveRate = 200_000
	// liveRateSlack is the part of that rate which the writers must hold. It
	// allows for the batches that are in flight when the reader ends.
	liveRateSlack = 0.95
	// livePause is the reader's mean pause. It lets a few batches arrive before
	// each count: counts without pauses would mostly find nothing new.
	livePause = 20 * time.Millisecond

	// throughputShare makes the throughput row track 30 million ids at full scale.
	throughputShare = 0.3
)

func writeRows() []row {
	return []row{
		{
			name: "live", work: "a window while 200,000 users/s arrive",
			target: asGoodAs(duration(5 * time.Millisecond)), measure: measureLive,
		},
		{
			name: "track", work: "users tracked, synced and indexed",
			target: asGoodAs(rate(10_000_000, time.Second)), measure: measureThroughput,
		},
	}
}

func (f *fixture) warmRollcall(ctx context.Context) (rollcallSide, error) {
	ours, err := f.rollcall()
	if err != nil {
		return ours, err
	}
	_, err = f.wholeHistory().run(ctx, ours)
	return ours, err
}

// wholeHistory reads every day and rollup, since indexing a write looks at all of history.
func (f *fixture) wholeHistory() trial {
	everything := trial{Question: question{InSegment: true}}
	for day := range f.population.Days {
		everything.Windows = append(everything.Windows, window{0, day}, window{day, f.population.Days - 1})
	}
	return everything
}

func measureLive(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.warmRollcall(ctx)
	if err != nil {
		return outcome{}, err
	}
	// Redis takes as long over a few of these windows as Rollcall over all.
	windows := f.windowsToToday(year, 20*f.samples)
	few := windows[:f.samples]
	theirs, err := f.redis.bestRecipe(ctx, trial{Windows: few})
	if err != nil {
		return outcome{}, err
	}

	traffic := f.newTraffic()
	onRedis, err := f.countUnderTraffic(ctx, theirs, traffic, few)
	if err != nil {
		return outcome{}, err
	}
	onRollcall, err := f.countUnderTraffic(ctx, ours, traffic, windows)
	if err != nil {
		return outcome{}, err
	}
	if err := checkObservations(f.population, slices.Concat(onRollcall.observations, onRedis.observations)); err != nil {
		return outcome{}, err
	}
	times := elapsedTimes(onRollcall.observations)
	return outcome{
		rollcall: median(times),
		baseline: median(elapsedTimes(onRedis.observations)),
		detail: fmt.Sprintf("%s; slowest %s; tracked %s",
			describeLengths(windows), duration(slices.Max(times)), onRollcall.tracked),
		fellShort: onRollcall.tracked.value < liveRate*liveRateSlack,
	}, f.dropToday(ctx)
}

// A liveRun is what a reader saw beside paced writers, and the rate that they held.
type liveRun struct {
	observations []observation
	tracked      figure
}

func (f *fixture) countUnderTraffic(ctx context.Context, s side, traffic traffic, windows []window) (liveRun, error) {
	t := &tracker{traffic: traffic, pace: usersPerBatch * time.Second / liveRate}
	var live liveRun
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.run(ctx, s) })
	group.Go(func() error {
		defer t.stop()
		for _, w := range windows {
			time.Sleep(time.Duration(f.rng.Int64N(int64(2 * livePause))))
			seen, err := t.observe(ctx, s, w)
			if err != nil {
				return err
			}
			live.observations = append(live.observations, seen)
			live.tracked = rate(len(seen.acknowledged)*usersPerBatch, time.Since(start)-seen.elapsed)
		}
		return nil
	})
	err := group.Wait()
	return live, err
}

func measureThroughput(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.warmRollcall(ctx)
	if err != nil {
		return outcome{}, err
	}
	return f.raceTracking(ctx, ours, func() error { return ours.db.UpdateIndexes(ctx, event) })
}

// raceTracking gives both sides the same ids, at full speed.
func (f *fixture) raceTracking(ctx context.Context, ours side, index func() error) (outcome, error) {
	traffic, w := f.newTraffic(), f.windowsToToday(month, 1)[0]
	batches := traffic.batches(throughputShare)

	// trackAll stops the clock only when the side has caught up and counted.
	trackAll := func(s side, catchUp func() error) (figure, observation, error) {
		t := &tracker{traffic: traffic, limit: batches}
		start := time.Now()
		if err := errors.Join(t.run(ctx, s), catchUp()); err != nil {
			return figure{}, observation{}, err
		}
		seen, err := t.observe(ctx, s, w)
		return rate(batches*usersPerBatch, time.Since(start)), seen, err
	}
	theirRate, onRedis, err := trackAll(recipe{f.redis.client, oneBitop}, func() error { return nil })
	if err != nil {
		return outcome{}, err
	}
	ourRate, onRollcall, err := trackAll(ours, index)
	if err != nil {
		return outcome{}, err
	}
	if err := checkObservations(f.population, []observation{onRollcall, onRedis}); err != nil {
		return outcome{}, err
	}
	return outcome{
		rollcall: ourRate,
		baseline: theirRate,
		detail:   fmt.Sprintf("%d writers, %d batches of %d; Redis does not sync", writers, batches, usersPerBatch),
	}, f.dropToday(ctx)
}
