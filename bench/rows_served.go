package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/bench/loadgen"
)

const (
	// pacedInterval makes 2,000 SETBITs a second, which an idle server hardly notices.
	pacedInterval = 500 * time.Microsecond
	// pacedRound is the SETBITs in a round at full scale: 3 seconds, or a few of Redis's BITOPs.
	pacedRound = 6000
)

// servedRows ask a workload's questions over the socket.
func servedRows() []row {
	return []row{
		{name: "rc-count-7", work: "RC.COUNT of a week", target: timesBetter(100), measure: servedCount(week)},
		{name: "rc-count-30", work: "RC.COUNT of a month", target: timesBetter(200), measure: servedCount(month)},
		{name: "rc-count-365", work: "RC.COUNT of a year", target: timesBetter(2000), measure: servedCount(year)},
		{name: "bitop-7", work: "BITOP OR and BITCOUNT of a week", target: timesBetter(2), measure: servedBitop(week)},
		{name: "bitop-30", work: "BITOP OR and BITCOUNT of a month", target: timesBetter(2), measure: servedBitop(month)},
		{name: "bitop-365", work: "BITOP OR and BITCOUNT of a year", target: timesBetter(20), measure: servedBitop(year)},
		{name: "bitop-p99", work: "p99 of SETBIT while BITOPs of a year run", target: timesBetter(50), measure: measureStalls},
	}
}

// An rcCounter asks a Rollcall server in its own query language.
type rcCounter struct {
	server server
}

func (c rcCounter) prepare(q question, w window) func(context.Context) (uint64, error) {
	text := q.text(w)
	return func(ctx context.Context) (uint64, error) { return c.server.client.Do(ctx, "RC.COUNT", text).Uint64() }
}

func servedCount(length int) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		ours, err := f.serve(ctx)
		if err != nil {
			return outcome{}, err
		}
		t := f.newTrial(question{}, length, f.samples)
		got, err := t.runWarm(ctx, rcCounter{ours.server})
		if err != nil {
			return outcome{}, err
		}
		return f.compareWithRedis(ctx, t, got)
	}
}

// servedBitop gives both servers the same two commands for each window.
func servedBitop(length int) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		ours, err := f.serve(ctx)
		if err != nil {
			return outcome{}, err
		}
		samples := f.samples
		if length == year {
			samples = max(samples/3, 1) // Redis needs over a second for each
		}
		t := f.newTrial(question{}, length, samples)
		onRollcall, err := t.runWarm(ctx, recipe{ours.client, oneBitop})
		if err != nil {
			return outcome{}, err
		}
		// Finding the best recipe warms Redis.
		bestTime, best, err := f.verify(ctx, t, onRollcall)
		if err != nil {
			return outcome{}, err
		}
		sameTime := bestTime
		if best.batchSize != oneBitop {
			onRedis, err := t.run(ctx, recipe{f.redis.client, oneBitop})
			if err != nil {
				return outcome{}, err
			}
			sameTime = median(onRedis.Times)
		}
		return outcome{
			rollcall: median(onRollcall.Times),
			baseline: sameTime,
			detail:   fmt.Sprintf("%s; Redis does not sync; at its best, with %s, it takes %s", describeLengths(t.Windows), best, bestTime),
		}, ours.client.Del(ctx, scratchKey).Err()
	}
}

func measureStalls(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.serve(ctx)
	if err != nil {
		return outcome{}, err
	}
	theirs, today := f.redis.server(), dayKey(f.today())
	lastYear := window{max(f.today()-year+1, 0), f.today()}
	writes := scaleTo(f.population.Users, pacedRound)

	var p99s [2][]time.Duration
	var bitops [2]int
	err = takeTurns([]server{ours.server, theirs}, max(f.samples/5, 1), func(int) turn {
		setbits := newStream(connections, unpipelined, writes, func(int) []string {
			return []string{"SETBIT", today, decimal(f.rng.Uint64N(f.population.Users)), "1"}
		})
		return func(i int, s server) error {
			latencies, finished, err := paceBesideBitops(ctx, s, setbits, lastYear)
			if err == nil {
				p99s[i], bitops[i] = append(p99s[i], percentile(latencies, 99)), bitops[i]+finished
			}
			return err
		}
	})
	if err != nil {
		return outcome{}, err
	}
	union := slices.Concat([]string{"BITOP", "OR", scratchKey}, eventKeys(event, lastYear))
	for _, check := range [][]string{{"BITCOUNT", today}, union, {"BITCOUNT", scratchKey}} {
		if _, err := agreedInteger(ctx, ours.server, theirs, check...); err != nil {
			return outcome{}, err
		}
	}
	return outcome{
		rollcall: median(p99s[0]),
		baseline: median(p99s[1]),
		detail: fmt.Sprintf("%s on a fixed schedule, beside %d BITOPs of %d days against %d; Redis does not sync",
			rate(1, pacedInterval), bitops[0], lastYear.days(), bitops[1]),
	}, errors.Join(ours.client.Del(ctx, scratchKey).Err(), f.dropToday(ctx))
}

// paceBesideBitops sends the writes while another connection runs one BITOP
// after another. It returns the writes' latencies and the number of BITOPs.
func paceBesideBitops(ctx context.Context, s server, writes *loadgen.Stream, w window) (latencies []time.Duration, bitops int, err error) {
	keys := eventKeys(event, w)
	bitop := func() error { return s.client.BitOpOr(ctx, scratchKey, keys...).Err() }
	if err := bitop(); err != nil { // to warm up
		return nil, 0, err
	}
	var written atomic.Bool
	var group errgroup.Group
	repeatBitop := func() (err error) {
		for ; err == nil && !written.Load(); bitops++ {
			err = bitop()
		}
		return err
	}
	latencies, err = loadgen.Pace(ctx, s.addr, writes, pacedInterval, func() { group.Go(repeatBitop) })
	written.Store(true)
	err = errors.Join(err, group.Wait())
	return latencies, bitops, err
}
