package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"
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

// clusterTrack sends random users for today through so many processes, and the same as SETBITs to Redis.
func clusterTrack(processes int) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		c, err := f.onCluster(ctx)
		if err != nil {
			return outcome{}, err
		}
		batches, today := max(scaleTo(f.population.Users, clusterTracked)/clusterBatch, processes), f.today()
		streams, setbits := make([]*loadgen.Stream, processes), loadgen.NewStream(clusterConnections, clusterBatch)
		for i := range streams {
			streams[i] = loadgen.NewStream(clusterConnections, unpipelined)
		}
		for i := range batches {
			command := []string{"RC.TRACK", event, date(today).String()}
			for range clusterBatch {
				user := decimal(f.rng.Uint64N(f.population.Users))
				command = append(command, user)
				setbits.Add("SETBIT", dayKey(today), user, "1")
			}
			streams[i%processes].Add(command...)
		}

		var sending errgroup.Group
		results, start := make([]loadgen.Result, processes), time.Now()
		for i, stream := range streams {
			sending.Go(func() (err error) { results[i], err = loadgen.Run(ctx, c.servers[i].addr, stream); return err })
		}
		if err := sending.Wait(); err != nil {
			return outcome{}, err
		}
		elapsed, changed := time.Since(start), int64(0)
		for _, result := range results {
			changed += result.Tally.Integers
		}
		theirs, err := loadgen.Run(ctx, f.redis.server().addr, setbits)
		if err != nil {
			return outcome{}, err
		}
		last := c.servers[len(c.servers)-1]
		if counted, err := agreedInteger(ctx, last.server, f.redis.server(), "BITCOUNT", dayKey(today)); err != nil || counted != changed {
			return outcome{}, errors.Join(err, fmt.Errorf("RC.TRACK added %d users, and the day has %d", changed, counted))
		}
		err = errors.Join(last.client.Del(ctx, dayKey(today)).Err(), f.redis.dropDay(ctx, today))
		for _, s := range c.servers {
			err = errors.Join(err, s.awaitIndexes(ctx))
		}
		return outcome{
			rollcall: rate(setbits.Len(), elapsed),
			baseline: rate(setbits.Len(), theirs.Elapsed),
			detail:   fmt.Sprintf("%d random users in batches of %d, each on a replica first; Redis has no replica", setbits.Len(), clusterBatch),
		}, err
	}
}
