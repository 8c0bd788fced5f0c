//go:build redis && unix

package proof

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/redisproc"
)

// A front is a place where one Rollcall process after another serves a cluster.
type front struct {
	process *redisproc.Process
	client  atomic.Pointer[redis.Client]
}

func (f *front) start(t *testing.T, url string) {
	const ready = "Serving the Redis protocol on "
	cmd := exec.Command(program, "serve", "--store", url, "--memory", "128MiB", "--resp", "127.0.0.1:0", "--http", "off")
	cmd.Env = []string{"TZ=UTC"}
	process, err := redisproc.StartProcess(t.Context(), cmd, ready)
	must(t, err)
	address, _ := process.Logged(ready)
	client := redis.NewClient(&redis.Options{Addr: address, MaxRetries: -1, DialerRetries: 1, ReadTimeout: time.Minute})
	t.Cleanup(func() { process.Kill(); _ = client.Close() })
	f.process = process
	f.client.Store(client)
}

// clusterTrial writes through two processes while the cluster and they are disturbed.
type clusterTrial struct {
	*testing.T
	cluster *redisproc.Cluster
	fronts  [2]front

	acknowledged atomic.Int64
	mu           sync.Mutex
	days         [clusterDays]map[string]bool // the model
}

const clusterDays = 6

// insist repeats a command on either process until one answers it.
func (c *clusterTrial) insist(first int, args ...any) *redis.Cmd {
	for i := first; ; i++ {
		cmd := c.fronts[i%2].client.Load().Do(context.Background(), args...)
		if cmd.Err() == nil || i == first+200 {
			return cmd
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// write has ids of its own to track and untrack, and some that every writer tracks at about the same time.
func (c *clusterTrial) write(ctx context.Context, writer int) {
	r := rand.New(rand.NewPCG(uint64(writer), 0))
	for ctx.Err() == nil {
		day, track, progress := r.IntN(clusterDays), r.IntN(5) > 0, c.acknowledged.Load()
		args := []any{"RC.UNTRACK", "login", date(day)}
		for range 200 {
			args = append(args, strconv.Itoa(r.IntN(4000)*2048+writer))
		}
		for i := 0; i < 100 && track; i++ {
			args = append(args, fmt.Sprintf("%0100d", progress*20+r.Int64N(100)))
		}
		if track {
			args[0] = "RC.TRACK"
		}
		if err := c.insist(writer, args...).Err(); err != nil {
			c.Errorf("%s: %v", args[0], err)
			return
		}
		c.mu.Lock()
		for _, id := range args[3:] {
			if c.days[day][id.(string)] = true; !track {
				delete(c.days[day], id.(string))
			}
		}
		c.mu.Unlock()
		if has, err := c.insist(writer+1, "RC.HAS", "login["+date(day)+"]", args[3]).Bool(); has != track && (track || err == nil) {
			c.Errorf("after %s, the other process says %t (error %v)", args[0], has, err)
			return
		}
		c.acknowledged.Add(1)
	}
}

func (c *clusterTrial) awaitWrites() {
	for goal := c.acknowledged.Load() + 40; c.acknowledged.Load() < goal && !c.Failed(); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (c *clusterTrial) do(node *redisproc.Server, words ...string) string {
	reply, err := node.Do(c.Context(), words...)
	must(c.T, err)
	return reply
}

// primaries returns the one that holds the log first.
func (c *clusterTrial) primaries() (nodes []*redisproc.Server) {
	for _, node := range c.cluster.Nodes {
		switch {
		case !strings.Contains(c.do(node, "INFO", "replication"), "role:master"):
		case c.do(node, "KEYS", "rollcall:log") != "":
			nodes = slices.Insert(nodes, 0, node)
		default:
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// moveSlots moves the log, and some of the keys beside it.
func (c *clusterTrial) moveSlots() {
	nodes, moved := c.primaries(), make(map[int]bool)
	keys := strings.Fields(c.do(nodes[0], "KEYS", "*"))
	for _, key := range append(keys[:min(len(keys), 10)], "rollcall:log") {
		if slot, _ := strconv.Atoi(c.do(nodes[0], "CLUSTER", "KEYSLOT", key)); !moved[slot] {
			must(c.T, redisproc.MoveSlot(c.Context(), slot, nodes[0], nodes[1]))
			moved[slot] = true
		}
	}
	// A replica that had not heard of the moved slots would take over without them.
	slot := c.do(nodes[0], "CLUSTER", "KEYSLOT", "rollcall:log")
	for _, node := range c.cluster.Nodes {
		for node != nodes[1] {
			if _, err := node.Do(c.Context(), "HLEN", "rollcall:log"); err != nil && err.Error() == "MOVED "+slot+" "+nodes[1].Addr() {
				break
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func (c *clusterTrial) requireModel(client *redis.Client) {
	for first := range clusterDays {
		want := make(map[string]bool)
		for last := first; last < clusterDays; last++ {
			maps.Copy(want, c.days[last])
			query := fmt.Sprintf("login[%s..%s]", date(first), date(last))
			if got, err := client.Do(c.Context(), "RC.COUNT", query).Int(); err != nil || got != len(want) {
				c.Errorf("%s counts %d (error %v), want %d", query, got, err, len(want))
			}
		}
	}
}

func TestClusterThroughFailures(t *testing.T) {
	t.Parallel()
	cluster, err := redisproc.StartCluster(t.Context(), 3, true, redisproc.Options{TempDir: t.TempDir(), Args: []string{"--cluster-node-timeout", "2000"}})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	c := &clusterTrial{T: t, cluster: cluster}
	for day := range c.days {
		c.days[day] = make(map[string]bool)
	}
	c.fronts[0].start(t, cluster.URL())
	c.fronts[1].start(t, cluster.URL())
	if err := c.fronts[0].client.Load().Set(t.Context(), "lock", "token", 0).Err(); err == nil || !strings.Contains(err.Error(), "cluster itself") {
		t.Errorf("SET gave %v", err)
	}

	ctx, stopWriting := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stopWriting()
	for writer := range 4 {
		writers.Go(func() { c.write(ctx, writer) })
	}
	c.awaitWrites()
	c.fronts[0].process.Kill()
	c.awaitWrites()
	c.fronts[0].start(t, cluster.URL())
	c.awaitWrites()
	c.moveSlots()
	c.awaitWrites()
	nodes := c.primaries()
	nodes[0].Kill()
	c.awaitWrites()
	stopWriting()
	writers.Wait()

	c.requireModel(c.fronts[0].client.Load())
	c.requireModel(c.fronts[1].client.Load())
	url, dir := "redis://"+nodes[1].Addr(), t.TempDir()
	run := func(args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Env, cmd.Stderr = []string{"TZ=UTC"}, t.Output()
		output, err := cmd.Output()
		must(t, err)
		return string(output)
	}
	run("check", "--store", url)
	run("copy", "--store", url, dir)
	for day, want := range c.days {
		if got := strings.Fields(run("users", "--data", dir, "login["+date(day)+"]")); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(maps.Keys(want))) {
			t.Errorf("a copy lists %d users on day %d, want %d", len(got), day, len(want))
		}
	}
}
