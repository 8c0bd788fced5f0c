package redisnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"
)

// Slots is how many slots a cluster has.
const Slots = 16384

// askTimeout is how long a node may take to say what it knows, before another is asked.
const askTimeout = 2 * time.Second

// A SlotRange is a run of slots and the nodes that hold it. It leaves out replicas that are known to have failed.
type SlotRange struct {
	First, Last int
	Primary     string
	Replicas    []string
}

// ParseSlots reads a node's reply to CLUSTER SLOTS.
func ParseSlots(reply Reply, from string) (ranges []SlotRange, err error) {
	ownHost, _, _ := net.SplitHostPort(from)
	for _, slots := range Elements(reply) {
		var addresses []string
		for _, node := range Elements(slots) {
			if len(Elements(node)) >= 2 {
				host, port := cmp.Or(Text(Element(node, 0)), ownHost), Number(Element(node, 1))
				addresses = append(addresses, net.JoinHostPort(host, strconv.FormatInt(port, 10)))
			}
		}
		if len(addresses) > 0 {
			ranges = append(ranges, SlotRange{int(Number(Element(slots, 0))), int(Number(Element(slots, 1))), addresses[0], addresses[1:]})
		}
	}
	if len(ranges) == 0 {
		return nil, errors.New("no node of the cluster has any slots")
	}
	slices.SortFunc(ranges, func(a, b SlotRange) int { return a.First - b.First })
	return ranges, nil
}

// topology is the ranges in order. A single server has one.
type topology []SlotRange

// primaryOf falls back on a neighbour for a slot that nobody holds, which then says so.
func (t topology) primaryOf(slot uint16) string {
	at, _ := slices.BinarySearchFunc(t, int(slot), func(r SlotRange, slot int) int { return r.Last - slot })
	return t[min(at, len(t)-1)].Primary
}

func (t topology) replicasOf(primary string) int {
	if at := slices.IndexFunc(t, func(r SlotRange) bool { return r.Primary == primary }); at >= 0 {
		return len(t[at].Replicas)
	}
	return 0
}

func (t topology) addresses() (all []string) {
	for _, r := range t {
		all = append(append(all, r.Primary), r.Replicas...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// ask sends one node a command that has no key.
func (r *Router) ask(address string, words ...string) (Reply, error) {
	n, err := r.node(address)
	if err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	return n.Do(ctx, n.B().Arbitrary(words...).Build()).ToMessage()
}

// askAny tries the nodes in random order, so that one with a stale view is not asked every time.
func (r *Router) askAny(words ...string) (reply Reply, from string, err error) {
	addresses := r.topology.Load().addresses()
	rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	// The name in the URL may lead to a node that was added after all of those had gone.
	for _, from = range append(addresses, r.endpoint.Address) {
		reply, err = r.ask(from, words...)
		if _, answered := rueidis.IsRedisErr(err); err == nil || answered {
			break
		}
	}
	return reply, from, err
}

// refresh learns anew who holds each slot. Calls that overlap share one question.
func (r *Router) refresh() error {
	if !r.clustered {
		return nil
	}
	_, err, _ := r.refreshing.Do("", func() (any, error) {
		reply, from, err := r.askAny("CLUSTER", "SLOTS")
		if err != nil {
			return nil, err
		}
		ranges, err := ParseSlots(reply, from)
		if err == nil {
			r.topology.Store(new(topology(ranges)))
		}
		return nil, err
	})
	return err
}

// Info returns one field of INFO from each node that answers, by address.
func (r *Router) Info(section, field string) (map[string]string, error) {
	values := make(map[string]string)
	for _, address := range r.topology.Load().addresses() {
		reply, err := r.ask(address, "INFO", section)
		if _, refused := rueidis.IsRedisErr(err); refused {
			return nil, fmt.Errorf("asking %s for INFO: %w", address, err)
		}
		if _, rest, found := strings.Cut(Text(reply), "\n"+field+":"); found {
			values[address], _, _ = strings.Cut(rest, "\r")
		}
	}
	return values, nil
}

// LacksReplica reports whether the cluster has given a replica up for now. It
// may yet come back, and take over without what was written meanwhile.
func (r *Router) LacksReplica() (bool, error) {
	if !r.clustered {
		return false, nil
	}
	reply, _, err := r.askAny("CLUSTER", "NODES")
	return strings.Contains(Text(reply), "slave,fail"), err
}
