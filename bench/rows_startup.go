package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"time"
)

// A writer is killed after tracking from once to twice this share of the users,
// so that the kill falls at a random point between checkpoints.
const killShare = 0.15

func startupRows() []row {
	s := new(startup)
	return []row{
		{name: "start-clean", work: "first answer after a clean close", target: timesBetter(100), measure: s.afterClose},
		{name: "start-killed", work: "first answer after kill -9", target: timesBetter(20), measure: s.afterKill},
		s.migrationRow(),
	}
}

// A startup holds the baseline of its rows. Redis takes so long to save and
// restart that it does so only once.
type startup struct {
	trial trial // one window that ends today
	redis answers
}

// restartRedis times Redis from its exec to its answer, unless that is known.
func (s *startup) restartRedis(ctx context.Context, f *fixture) error {
	if s.redis.Counts != nil {
		return nil
	}
	if err := f.closeRollcall(); err != nil {
		return err
	}
	s.trial = trial{Windows: f.windowsToToday(month, 1)}
	best, err := f.redis.bestRecipe(ctx, s.trial)
	if err != nil {
		return err
	}
	log.Print("saving and restarting Redis")
	if err := f.redis.client.Save(ctx).Err(); err != nil {
		return err
	}
	f.redis.process.Kill()

	start := time.Now()
	if err := f.redis.restart(ctx); err != nil {
		return err
	}
	s.redis, err = s.trial.run(ctx, recipe{f.redis.client, best.batchSize})
	s.redis.Times = []time.Duration{time.Since(start)}
	return err
}

func (s *startup) afterClose(ctx context.Context, f *fixture) (outcome, error) {
	if err := s.restartRedis(ctx, f); err != nil {
		return outcome{}, err
	}
	var times []time.Duration
	for range f.samples {
		count, elapsed, err := f.firstAnswer(ctx, s.trial.Windows[0])
		if err != nil {
			return outcome{}, err
		}
		if err := s.trial.compare(answers{Counts: []uint64{count}}, s.redis); err != nil {
			return outcome{}, err
		}
		times = append(times, elapsed)
	}
	return s.outcome(times), nil
}

func (s *startup) afterKill(ctx context.Context, f *fixture) (outcome, error) {
	if err := s.restartRedis(ctx, f); err != nil {
		return outcome{}, err
	}
	var observations []observation
	for range max(f.samples/5, 1) {
		seen := observation{side: rollcallSide{}.name(), traffic: f.newTraffic(), window: s.trial.Windows[0]}
		var err error
		if seen.acknowledged, err = f.killWhileTracking(ctx, seen.traffic); err != nil {
			return outcome{}, err
		}
		seen.begun = len(seen.acknowledged) + writers // each was in at most one more batch
		if seen.count, seen.elapsed, err = f.firstAnswer(ctx, seen.window); err != nil {
			return outcome{}, err
		}
		if err := f.dropToday(ctx); err != nil {
			return outcome{}, err
		}
		observations = append(observations, seen)
	}
	return s.outcome(elapsedTimes(observations)), checkObservations(f.population, observations)
}

func (s *startup) outcome(times []time.Duration) outcome {
	return outcome{
		rollcall: median(times),
		baseline: median(s.redis.Times),
		detail:   describeLengths(s.trial.Windows) + "; Redis restarts once, from its RDB",
	}
}

// An answerJob prints the number of users in a window.
type answerJob struct {
	Window window
}

func (j answerJob) run(ctx context.Context, ours rollcallSide, out io.Writer) error {
	count, err := ours.prepare(question{}, j.Window)(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, count)
	return err
}

// firstAnswer times a new process from its exec to its printed answer.
func (f *fixture) firstAnswer(ctx context.Context, w window) (count uint64, elapsed time.Duration, err error) {
	if err := f.closeRollcall(); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	c, err := startChild(ctx, job{Dir: f.dataDir(), Answer: &answerJob{w}})
	if err != nil {
		return 0, 0, err
	}
	count, err = c.readNumber()
	elapsed = time.Since(start)
	return count, elapsed, c.wait(err)
}

// A trackJob sends traffic at full speed until it is killed, and prints the
// number of each acknowledged batch.
type trackJob struct {
	Traffic traffic
}

func (j trackJob) run(ctx context.Context, ours rollcallSide, out io.Writer) error {
	t := &tracker{traffic: j.Traffic, onAcknowledged: func(batch int) error {
		_, err := fmt.Fprintln(out, batch)
		return err
	}}
	return t.run(ctx, ours)
}

// killWhileTracking returns the batches that the killed process had acknowledged.
func (f *fixture) killWhileTracking(ctx context.Context, traffic traffic) (acknowledged []int, err error) {
	if err := f.closeRollcall(); err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	c, err := startChild(ctx, job{Dir: f.dataDir(), Track: &trackJob{traffic}})
	if err != nil {
		return nil, err
	}
	enough := traffic.batches(killShare * (1 + f.rng.Float64()))
	for {
		batch, err := c.readNumber()
		if err != nil {
			kill()
			exitErr := c.wait(err)
			if errors.Is(err, io.EOF) && len(acknowledged) >= enough {
				return acknowledged, nil
			}
			return nil, exitErr
		}
		if acknowledged = append(acknowledged, int(batch)); len(acknowledged) == enough {
			kill()
		}
	}
}
