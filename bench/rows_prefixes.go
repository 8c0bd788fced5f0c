package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rollcall/rollcall/bench/loadgen"
)

const (
	// prefixCount is the number of keys at full scale.
	prefixCount  = 1_000_000
	prefixRounds = 10
)

// prefixEndings follow each prefix. The first makes it an event; the second is
// as long, but is no date.
var prefixEndings = [2]string{":2019-01-01", ":2019-01-xx"}

// prefixRows check that a key which only looks like an event's day costs no more than another.
func prefixRows() []row {
	p, withinAThird := new(prefixes), atMostTimesWorse(4.0/3)
	return []row{
		{name: "prefixes-time", work: "a dated key for each prefix: time", target: withinAThird, alone: p.compare(writeTime)},
		{name: "prefixes-memory", work: "the same: peak resident memory", target: withinAThird, alone: p.compare(peakMemory)},
		{name: "prefixes-disk", work: "the same: disk", target: withinAThird, alone: p.compare(diskUse)},
	}
}

// prefixes holds what its rows share: one server for each of prefixEndings.
type prefixes struct {
	keys    int
	servers []*prefixServer
}

// A prefixServer has been filled and stopped.
type prefixServer struct {
	*rollcallServer
	// elapsed is a total, because a median of rounds would hide checkpoints.
	elapsed time.Duration
}

func writeTime(s *prefixServer) (figure, error)  { return duration(s.elapsed), nil }
func peakMemory(s *prefixServer) (figure, error) { return s.peakMemory() }

func diskUse(s *prefixServer) (figure, error) {
	bytes, err := directorySize(s.dir)
	return size(bytes), err
}

func (p *prefixes) compare(cost func(*prefixServer) (figure, error)) aloneMeasurer {
	return func(ctx context.Context, b *testbed) (outcome, error) {
		if err := p.fill(ctx, b); err != nil {
			return outcome{}, err
		}
		dated, datedErr := cost(p.servers[0])
		undated, undatedErr := cost(p.servers[1])
		return outcome{
			rollcall:     dated,
			baseline:     undated,
			baselineName: "undated",
			detail:       fmt.Sprintf("%d keys made by pipelined SETBITs, indexed, and a clean stop", p.keys),
		}, errors.Join(datedErr, undatedErr)
	}
}

// fill does its work only once.
func (p *prefixes) fill(ctx context.Context, b *testbed) error {
	if p.servers != nil {
		return nil
	}
	var servers []server
	for range prefixEndings {
		s, err := b.startRollcall(ctx)
		if err != nil {
			return err
		}
		p.servers, servers = append(p.servers, &prefixServer{rollcallServer: s}), append(servers, s.server)
	}
	perRound := b.scaled(prefixCount / prefixRounds)
	p.keys = perRound * prefixRounds
	err := takeTurns(servers, prefixRounds, func(round int) turn {
		var streams []*loadgen.Stream
		for _, ending := range prefixEndings {
			streams = append(streams, newStream(connections, pipelined, perRound, func(i int) []string {
				return []string{"SETBIT", "user" + decimal(round*perRound+i) + ending, decimal(i % year), "1"}
			}))
		}
		return func(i int, s server) error {
			result, err := loadgen.Run(ctx, s.addr, streams[i])
			p.servers[i].elapsed += result.Elapsed
			return err
		}
	})
	if err != nil {
		return err
	}
	// Each finishes alone, and the dated one last, so that the profile is its own.
	dated, undated := p.servers[0], p.servers[1]
	return errors.Join(dated.process.Pause(), undated.finish(ctx, p.keys), dated.process.Resume(), dated.finish(ctx, p.keys))
}

// finish checks the number of keys, and times the work that the server has put off.
func (s *prefixServer) finish(ctx context.Context, want int) error {
	start := time.Now()
	keys, err := s.client.DBSize(ctx).Result()
	if err == nil && keys != int64(want) {
		err = fmt.Errorf("DBSIZE is %d, not %d", keys, want)
	}
	err = errors.Join(err, s.awaitIndexes(ctx), s.stop())
	s.elapsed += time.Since(start)
	return err
}
