package redisproc

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const slots = 16384

// A Cluster is servers on loopback that share the slots evenly.
type Cluster struct {
	// Nodes are those that began as primaries, and then a replica of each in the same order.
	Nodes []*Server
}

// StartCluster starts the primaries, each with a replica if replicated is set, and waits until all agree.
func StartCluster(ctx context.Context, primaries int, replicated bool, opts Options) (*Cluster, error) {
	c := new(Cluster)
	if err := c.form(ctx, primaries, replicated, opts); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) form(ctx context.Context, primaries int, replicated bool, opts Options) error {
	nodes := primaries
	if replicated {
		nodes *= 2
	}
	for i := range nodes {
		if err := c.add(ctx, opts); err != nil {
			return err
		}
		if i < primaries {
			if _, err := c.Nodes[i].Do(ctx, "CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/primaries), strconv.Itoa((i+1)*slots/primaries-1)); err != nil {
				return err
			}
		}
	}
	for i, replica := range c.Nodes[primaries:] {
		id, err := c.Nodes[i].Do(ctx, "CLUSTER", "MYID")
		if err == nil {
			err = replica.Await(ctx, "OK", "CLUSTER", "REPLICATE", id)
		}
		if err != nil {
			return err
		}
	}
	for i, node := range c.Nodes {
		err := node.Await(ctx, "cluster_state:ok", "CLUSTER", "INFO")
		if replicated && i < primaries {
			err = errors.Join(err, node.Await(ctx, "state=online", "INFO", "replication"))
		}
		// A node votes only for a replica that it knows as one.
		for err == nil && replicated {
			var known string
			if known, err = node.Do(ctx, "CLUSTER", "NODES"); strings.Count(known, "slave") == primaries {
				break
			}
			time.Sleep(pollInterval)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add starts a node, and introduces it to the others.
func (c *Cluster) add(ctx context.Context, opts Options) error {
	bus, err := freePort()
	if err != nil {
		return err
	}
	opts.Args = slices.Concat([]string{"--cluster-enabled", "yes", "--cluster-port", bus, "--repl-diskless-sync-delay", "0"}, opts.Args)
	node, err := Start(ctx, opts)
	if err != nil {
		return err
	}
	c.Nodes = append(c.Nodes, node)
	_, err = node.Do(ctx, "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(len(c.Nodes)))
	for _, other := range c.Nodes[:len(c.Nodes)-1] {
		if err == nil {
			_, err = other.Do(ctx, "CLUSTER", "MEET", loopback, node.port, bus)
		}
	}
	return err
}

// URL names the cluster by its first node.
func (c *Cluster) URL() string { return "redis://" + c.Nodes[0].Addr() }

// Close kills the nodes and removes their directories.
func (c *Cluster) Close() (err error) {
	for _, node := range c.Nodes {
		err = errors.Join(err, node.Close())
	}
	return err
}

// MoveSlot hands a slot and its keys from one primary to another, in the steps that redis-cli takes.
func MoveSlot(ctx context.Context, slot int, from, to *Server) error {
	var err error
	do := func(s *Server, words ...string) (reply string) {
		if err == nil {
			reply, err = s.Do(ctx, words...)
		}
		return reply
	}
	number, fromID, toID := strconv.Itoa(slot), do(from, "CLUSTER", "MYID"), do(to, "CLUSTER", "MYID")
	do(to, "CLUSTER", "SETSLOT", number, "IMPORTING", fromID)
	do(from, "CLUSTER", "SETSLOT", number, "MIGRATING", toID)
	for err == nil {
		key := do(from, "CLUSTER", "GETKEYSINSLOT", number, "1")
		if key == "" {
			break
		}
		do(from, "MIGRATE", loopback, to.port, key, "0", "5000")
	}
	do(to, "CLUSTER", "SETSLOT", number, "NODE", toID)
	do(from, "CLUSTER", "SETSLOT", number, "NODE", toID)
	return err
}

const pollInterval = 20 * time.Millisecond

// Do sends the server one command, and returns its reply as text: an array with a line for each element.
func (s *Server) Do(ctx context.Context, words ...string) (string, error) {
	client := redis.NewClient(&redis.Options{Addr: s.Addr(), Protocol: 2, MaxRetries: -1, DisableIdentity: true})
	defer func() { _ = client.Close() }()
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	command := client.Do(ctx, args...)
	if lines, err := command.StringSlice(); err == nil {
		return strings.Join(lines, "\n"), nil
	}
	if n, ok := command.Val().(int64); ok {
		return strconv.FormatInt(n, 10), nil
	}
	return command.Text()
}

// Await repeats a command until its reply has the wanted text.
func (s *Server) Await(ctx context.Context, want string, words ...string) error {
	for ctx.Err() == nil {
		if reply, _ := s.Do(ctx, words...); strings.Contains(reply, want) {
			return nil
		}
		time.Sleep(pollInterval)
	}
	return ctx.Err()
}
