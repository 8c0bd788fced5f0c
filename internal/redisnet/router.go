package redisnet

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
)

const (
	// attemptTimeout is how long a node may be silent before the cluster is asked who has taken over.
	attemptTimeout = 5 * time.Second
	// replicaWait is the same for a node's replicas.
	replicaWait = time.Second
	// maxPause is the longest rest between two attempts.
	maxPause = 200 * time.Millisecond
	// connectionBuffer keeps a pooled connection small; larger values pass it by.
	connectionBuffer = 32 << 10
)

// ErrUnreachable reports a node that neither answered nor was replaced in time. A write may or may not have happened.
var ErrUnreachable = errors.New("the store cannot be reached")

// A Router sends commands to a cluster or a single server. It follows moved
// slots and failovers itself, because WAIT must go on the connection that wrote.
// It is safe for concurrent use.
type Router struct {
	endpoint  Endpoint
	timeout   time.Duration
	clustered bool

	topology   atomic.Pointer[topology]
	refreshing singleflight.Group

	mu    sync.Mutex // guards nodes, which is nil after Close
	nodes map[string]*node
}

// A node sends each pipeline on one connection from a pool.
type node struct {
	rueidis.Client
	replicas atomic.Int64 // that it last said were connected
}

// NewRouter connects to an endpoint. Each later call keeps trying for as long as the timeout.
func NewRouter(e Endpoint, timeout time.Duration) (*Router, error) {
	r := &Router{endpoint: e, timeout: timeout, nodes: make(map[string]*node)}
	r.topology.Store(&topology{{Last: Slots - 1, Primary: e.Address}})
	hello, err := r.ask(e.Address, "HELLO")
	if err == nil {
		facts, _ := hello.AsMap()
		r.clustered = Text(facts["mode"]) == "cluster"
		err = checkServer(e.Address, Text(facts["version"]), !r.clustered && Text(facts["role"]) == "replica")
	}
	if err == nil {
		err = r.refresh()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func checkServer(address, version string, isReplica bool) error {
	const oldestMajor = 7 // Scripts have flags from there on.
	major, _, _ := strings.Cut(version, ".")
	switch n, err := strconv.Atoi(major); {
	case err == nil && n < oldestMajor:
		return fmt.Errorf("%s runs Redis %s, and a store needs %d.0 or later, or Valkey", address, version, oldestMajor)
	case isReplica:
		return fmt.Errorf("%s is a replica: name its primary", address)
	}
	return nil
}

// Close closes every connection.
func (r *Router) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range r.nodes {
		n.Close()
	}
	r.nodes = nil
}

func (r *Router) node(address string) (*node, error) {
	r.mu.Lock()
	n, closed := r.nodes[address], r.nodes == nil
	r.mu.Unlock()
	switch {
	case closed:
		return nil, rueidis.ErrClosing
	case n != nil:
		return n, nil
	}
	option := rueidis.ClientOption{
		InitAddress: []string{address}, ForceSingleClient: true, DisableAutoPipelining: true, BlockingPoolCleanup: time.Minute,
		ReadBufferEachConn: connectionBuffer, WriteBufferEachConn: connectionBuffer,
	}
	if r.endpoint.Database != nil {
		option.SelectDB = *r.endpoint.Database
	}
	client, err := r.endpoint.connect(option)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch n = r.nodes[address]; {
	case r.nodes == nil:
		err = rueidis.ErrClosing
	case n == nil:
		r.nodes[address] = &node{Client: client}
		return r.nodes[address], nil
	}
	client.Close()
	return n, err
}

// Do runs the commands, in any order, and returns their replies.
func (r *Router) Do(commands ...Command) ([]Reply, error) { return r.run(commands, false) }

// DoReplicated is [Router.Do] that returns once the replicas have what each command wrote.
func (r *Router) DoReplicated(commands ...Command) ([]Reply, error) { return r.run(commands, true) }

// A call is a command on its way.
type call struct {
	Command
	reply *Reply
	// detour is the node that the last attempt named, which is asked next.
	detour string
	// err is why it must be sent again.
	err error
}

func (r *Router) run(commands []Command, replicate bool) ([]Reply, error) {
	replies, calls := make([]Reply, len(commands)), make([]*call, len(commands))
	for i := range commands {
		calls[i] = &call{Command: commands[i], reply: &replies[i]}
	}
	deadline := time.Now().Add(r.timeout)
	for pause := time.Duration(0); ; pause = min(2*pause+time.Millisecond, maxPause) {
		if err := r.attempt(calls, replicate); err != nil {
			return nil, err
		}
		left := calls[:0]
		for _, c := range calls {
			if c.err != nil {
				left = append(left, c)
			}
		}
		if calls = left; len(calls) == 0 {
			return replies, nil
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w: %w", ErrUnreachable, calls[0].err)
		}
		time.Sleep(pause)
		_ = r.refresh() // The next attempt says what is wrong.
	}
}

// attempt sends each node its calls, all at once. It returns an error that trying again cannot mend.
func (r *Router) attempt(calls []*call, replicate bool) error {
	byNode, nodes := make(map[string][]*call), r.topology.Load()
	for _, c := range calls {
		address := c.detour
		if address == "" {
			address = nodes.primaryOf(c.slot())
		}
		byNode[address] = append(byNode[address], c)
	}
	var group errgroup.Group
	for address, calls := range byNode {
		if len(byNode) == 1 {
			return r.send(address, calls, replicate)
		}
		group.Go(func() error { return r.send(address, calls, replicate) })
	}
	return group.Wait()
}

func (r *Router) send(address string, calls []*call, replicate bool) error {
	n, err := r.node(address)
	if errors.Is(err, rueidis.ErrClosing) {
		return err
	} else if err != nil {
		for _, c := range calls {
			c.detour, c.err = "", err
		}
		return nil
	}
	pipeline := make([]rueidis.Completed, 0, len(calls)+2)
	add := func(words ...string) { pipeline = append(pipeline, n.B().Arbitrary(words...).Build()) }
	for _, c := range calls {
		if c.detour != "" {
			add("ASKING")
		}
		add(c.words...)
	}
	// A primary that has just been replaced has no replica connected, and only the topology says that it should.
	listed := int64(r.topology.Load().replicasOf(address))
	if replicate {
		add("WAIT", strconv.FormatInt(max(listed, n.replicas.Load()), 10), strconv.FormatInt(replicaWait.Milliseconds(), 10))
		add("ROLE")
	}
	ctx, cancel := context.WithTimeout(context.Background(), attemptTimeout)
	defer cancel()
	results := n.DoMulti(ctx, pipeline...)

	var unconfirmed error
	if replicate {
		if unconfirmed = n.confirm(results[len(results)-2], results[len(results)-1], listed); isFinal(unconfirmed) {
			return fmt.Errorf("%s: %w", address, unconfirmed)
		}
	}
	for _, c := range calls {
		if c.detour != "" {
			results = results[1:]
		}
		if err := c.take(address, results[0], unconfirmed); err != nil {
			return err
		}
		results = results[1:]
	}
	return nil
}

// confirm reads the replies to WAIT and ROLE, and says why the writes before them may not be safe.
func (n *node) confirm(wait, role rueidis.RedisResult, listed int64) error {
	have, waitErr := wait.AsInt64()
	state, roleErr := role.ToMessage()
	switch {
	case roleErr != nil:
		return roleErr
	case Text(Element(state, 0)) != "master":
		return errors.New("it is no longer a primary")
	}
	connected := int64(len(Elements(Element(state, 2))))
	if n.replicas.Store(connected); waitErr == nil && have < max(connected, listed) {
		return fmt.Errorf("only %d of its %d replicas have the write", have, max(connected, listed))
	}
	return waitErr
}

// take notes one attempt's result, and returns an error that trying again cannot mend.
func (c *call) take(address string, result rueidis.RedisResult, unconfirmed error) (err error) {
	if *c.reply, err = result.ToMessage(); err == nil || rueidis.IsRedisNil(err) {
		err = unconfirmed
	}
	asked := c.detour
	if c.detour, c.err = "", nil; err == nil {
		return nil
	}
	if c.err = fmt.Errorf("%s: %w", address, err); isFinal(err) {
		return c.err
	}
	if refusal, ok := rueidis.IsRedisErr(err); ok && refusal.IsNoScript() {
		c.Command, c.detour = c.withSource(), asked
	} else if ok {
		c.detour, _ = refusal.IsAsk()
	}
	return nil
}

// isFinal tells a refusal from what a failover, a moving slot or a restart causes.
func isFinal(err error) bool {
	refusal, ok := rueidis.IsRedisErr(err)
	if !ok {
		return errors.Is(err, rueidis.ErrClosing)
	}
	switch code, _, _ := strings.Cut(refusal.Error(), " "); code {
	case "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "LOADING", "READONLY", "MASTERDOWN", "NOREPLICAS", "UNBLOCKED", "BUSY", "NOSCRIPT":
		return false
	}
	return true
}
