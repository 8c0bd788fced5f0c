package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/bench/loadgen"
	"github.com/rollcall/rollcall/internal/redisproc"
)

const (
	clusterPrimaries = 3
	// A round of tracking sends this many users at full scale, in batches, from a few connections to each process.
	clusterTracked, clusterBatch, clusterConnections = 4_000_000, 1000, 4
)

// clusterRows serve the workload from a cluster of three primaries and three replicas, through two processes.
func clusterRows() []row {
	million := asGoodAs(rate(1_000_000, time.Second))
	return []row{
		{name: "cluster-memory", work: "memory of a cluster's primaries", sparseTarget: timesBetter(6), measure: measureClusterMemory},
		{name: "cluster-365", work: "RC.COUNT of a year on a cluster", target: timesBetter(100), measure: clusterCount(question{})},
		{name: "cluster-segment", work: "the same and a segment", target: timesBetter(10), measure: clusterCount(question{InSegment: true})},
		{name: "cluster-track", work: "RC.TRACK on a cluster", target: million, measure: clusterTrack(1)},
		{name: "cluster-track-2", work: "the same through two processes", target: million, measure: clusterTrack(2)},
	}
}

// A clusterSide is a copy of the workload on a cluster, and the processes that serve it.
type clusterSide struct {
	*redisproc.Cluster
	servers  []*rollcallServer
	copyTime time.Duration
}

// onCluster copies the database to a new cluster, unless that has been done.
func (f *fixture) onCluster(ctx context.Context) (_ *clusterSide, err error) {
	if f.cluster != nil {
		return f.cluster, nil
	}
	log.Print("copying Rollcall's data to a cluster")
	c := new(clusterSide)
	if c.Cluster, err = redisproc.StartCluster(ctx, clusterPrimaries, true, redisproc.Options{TempDir: f.dir}); err != nil {
		return nil, err
	}
	f.cluster = c
	ours, err := f.rollcall()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	_, err = ours.db.CopyTo(ctx, c.URL(), rollcall.Options{})
	c.copyTime = time.Since(start)
	if err = errors.Join(err, f.closeRollcall()); err != nil {
		return nil, err
	}
	for range 2 {
		s, err := startServing(ctx, "--store", c.URL())
		if err != nil {
			return nil, err
		}
		c.servers = append(c.servers, s)
	}
	return c, nil
}

func (c *clusterSide) close() (err error) {
	for _, s := range c.servers {
		err = errors.Join(err, s.stop())
	}
	return errors.Join(err, c.Close())
}

func measureClusterMemory(ctx context.Context, f *fixture) (outcome, error) {
	c, err := f.onCluster(ctx)
	if err != nil {
		return outcome{}, err
	}
	var total int64
	var shares []string
	for _, primary := range c.Nodes[:clusterPrimaries] {
		info, infoErr := primary.Do(ctx, "INFO", "memory")
		keys, keysErr := primary.Do(ctx, "DBSIZE")
		_, field, _ := strings.Cut(info, "used_memory:")
		field, _, _ = strings.Cut(field, "\r")
		used, err := strconv.ParseInt(field, 10, 64)
		if err = errors.Join(infoErr, keysErr, err); err != nil {
			return outcome{}, err
		}
		total, shares = total+used, append(shares, fmt.Sprintf("%s in %s keys", size(used), keys))
	}
	return outcome{
		rollcall: size(total),
		baseline: size(f.redisMemory.used),
		detail:   fmt.Sprintf("used_memory with indexes: %s; copied and indexed in %s", strings.Join(shares, ", "), duration(c.copyTime)),
	}, nil
}

func clusterCount(q question) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		c, err := f.onCluster(ctx)
		if err != nil {
			return outcome{}, err
		}
		t, ours := f.newTrial(q, year, f.samples), rcCounter{c.servers[0].server}
		cold, err := trial{q, t.Windows[:1]}.run(ctx, rcCounter{c.servers[1].server})
		if err != nil {
			return outcome{}, err
		}
		warm, err := t.runWarm(ctx, ours)
		if err != nil {
			return outcome{}, err
		}
		if cold.Counts[0] != warm.Counts[0] {
			return outcome{}, fmt.Errorf("one process counts %d, and the other %d", cold.Counts[0], warm.Counts[0])
		}
		measured, err := f.compareWithRedis(ctx, t, warm)
		measured.detail += fmt.Sprintf("; %s cold", median(cold.Times))
		return measured, err
	}
}

// clusterTrack sends random users for today through so many processes, in a round to warm up and then a few more.
func clusterTrack(processes int) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		c, err := f.onCluster(ctx)
		if err != nil {
			return outcome{}, err
		}
		users := max(scaleTo(f.population.Users, clusterTracked)/clusterBatch, processes) * clusterBatch
		var ours, theirs []time.Duration
		for range 1 + max(f.samples/5, 1) {
			our, their, err := f.trackRound(ctx, c.servers[:processes], users)
			if err != nil {
				return outcome{}, err
			}
			ours, theirs = append(ours, our), append(theirs, their)
		}
		last := c.servers[len(c.servers)-1]
		err = errors.Join(last.client.Del(ctx, dayKey(f.today())).Err(), f.redis.dropDay(ctx, f.today()))
		for _, s := range c.servers {
			err = errors.Join(err, s.awaitIndexes(ctx))
		}
		return outcome{
			rollcall: rate(users, percentile(ours[1:], 50)),
			baseline: rate(users, percentile(theirs[1:], 50)),
			detail: fmt.Sprintf("rounds of %d users in batches of %d, each on a replica first; %s in the round to warm up; Redis has no replica",
				users, clusterBatch, rate(users, ours[0])),
		}, err
	}
}

// trackRound times the servers, lets their indexes catch up, and times Redis on the same users as SETBITs.
func (f *fixture) trackRound(ctx context.Context, servers []*rollcallServer, users int) (ours, theirs time.Duration, err error) {
	today := f.today()
	streams, setbits := make([]*loadgen.Stream, len(servers)), loadgen.NewStream(clusterConnections, clusterBatch)
	for i := range streams {
		streams[i] = loadgen.NewStream(clusterConnections, unpipelined)
	}
	for i := range users / clusterBatch {
		command := []string{"RC.TRACK", event, date(today).String()}
		for range clusterBatch {
			user := decimal(f.rng.Uint64N(f.population.Users))
			command = append(command, user)
			setbits.Add("SETBIT", dayKey(today), user, "1")
		}
		streams[i%len(streams)].Add(command...)
	}

	var sending errgroup.Group
	var added atomic.Int64
	start := time.Now()
	for i, stream := range streams {
		sending.Go(func() error {
			result, err := loadgen.Run(ctx, servers[i].addr, stream)
			added.Add(result.Tally.Integers)
			return err
		})
	}
	err = sending.Wait()
	ours = time.Since(start)
	for _, s := range servers {
		err = errors.Join(err, s.awaitIndexes(ctx))
	}
	if err != nil {
		return 0, 0, err
	}
	onRedis, err := loadgen.Run(ctx, f.redis.server().addr, setbits)
	if want := int64(users) - onRedis.Tally.Integers; err != nil || added.Load() != want {
		return 0, 0, errors.Join(err, fmt.Errorf("RC.TRACK added %d users, and SETBIT %d", added.Load(), want))
	}
	_, err = agreedInteger(ctx, servers[0].server, f.redis.server(), "BITCOUNT", dayKey(today))
	return ours, onRedis.Elapsed, err
}
