package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/bench/loadgen"
)

const (
	connections = 50

	// The depths of a connection's pipeline.
	unpipelined = 1
	pipelined   = 64
)

// A race sends the same commands to two servers, in rounds, at full speed.
type race struct {
	// newRound returns the streams of one round, which run side by side.
	newRound func() []*loadgen.Stream
	// integersVary is set if integer replies depend on the order of arrival.
	integersVary bool
}

// raceOf returns a race in whose rounds all connections send n commands of one kind.
func raceOf(depth, n int, command func(i int) []string) race {
	return race{newRound: func() []*loadgen.Stream {
		return []*loadgen.Stream{newStream(connections, depth, n, command)}
	}}
}

// run reports the servers' median rates after a round to warm up. In every
// round their replies must add up to the same.
func (r race) run(ctx context.Context, rounds int, ours, theirs server) (outcome, error) {
	var times [2][]time.Duration
	var first loadgen.Result
	err := takeTurns([]server{ours, theirs}, 1+rounds, func(int) turn {
		streams := r.newRound()
		return func(i int, s server) error {
			result, err := loadgen.Run(ctx, s.addr, streams...)
			times[i] = append(times[i], result.Elapsed)
			if r.integersVary {
				result.Tally.Integers = 0
			}
			if i == 0 {
				first = result
			} else if err == nil && result.Tally != first.Tally {
				return fmt.Errorf("its replies add up to %+v, and %s's to %+v", result.Tally, ours.name, first.Tally)
			}
			return err
		}
	})
	if err != nil {
		return outcome{}, err
	}
	ourTimes, theirTimes := times[0][1:], times[1][1:]
	medianRate := func(times []time.Duration) figure { return rate(first.Commands, percentile(times, 50)) }
	spread := func(times []time.Duration) string {
		return fmt.Sprintf("%s to %s", rate(first.Commands, slices.Max(times)), rate(first.Commands, slices.Min(times)))
	}
	return outcome{
		rollcall: medianRate(ourTimes),
		baseline: medianRate(theirTimes),
		detail:   fmt.Sprintf("rounds of %d: %s, against %s", first.Commands, spread(ourTimes), spread(theirTimes)),
	}, nil
}

// newStream returns n commands for so many connections.
func newStream(connections, depth, n int, command func(i int) []string) *loadgen.Stream {
	stream := loadgen.NewStream(connections, depth)
	for i := range n {
		stream.Add(command(i)...)
	}
	return stream
}

func decimal[N int | uint64](n N) string {
	return strconv.FormatUint(uint64(n), 10)
}
