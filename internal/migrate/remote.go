package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/rueidis"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

// A remote is one database of a server or a cluster.
type remote struct {
	rueidis.Client // sends each command to the node of its key

	// primaries hold each key once between them.
	primaries []rueidis.Client
	// name is the same through whichever node a cluster was reached.
	name string
	// exactDeadlines is false before Redis 7, which tells only the time that is left.
	exactDeadlines bool
	slotTags       func() []string
}

func dial(ctx context.Context, e redisnet.Endpoint, database int) (*remote, error) {
	client, err := e.Connect(database)
	if err != nil {
		return nil, err
	}
	r := &remote{Client: client, name: e.Address}
	r.slotTags = sync.OnceValue(r.findSlotTags)
	if err := r.findPrimaries(ctx, e, database); err != nil {
		r.close()
		return nil, fmt.Errorf("%s: %w", e.Address, err)
	}
	r.exactDeadlines = r.Do(ctx, r.B().Pexpiretime().Key("rollcall").Build()).Error() == nil
	return r, nil
}

func (r *remote) findPrimaries(ctx context.Context, e redisnet.Endpoint, database int) error {
	if r.Mode() != rueidis.ClientModeCluster {
		hello, _ := r.Do(ctx, r.B().Hello().Build()).AsMap() // An old server has no HELLO.
		if mode := hello["mode"]; redisnet.Text(mode) == "cluster" {
			return errors.New("this is a cluster, and the user may not list its nodes: allow CLUSTER SLOTS and CLUSTER SHARDS")
		}
		r.primaries = []rueidis.Client{r.Client}
		return nil
	}
	reply, err := r.Do(ctx, r.B().ClusterSlots().Build()).ToMessage()
	if err != nil {
		return err
	}
	ranges, err := redisnet.ParseSlots(reply, e.Address)
	if err != nil {
		return err
	}
	var addresses []string
	for _, slots := range ranges {
		addresses = append(addresses, slots.Primary)
	}
	slices.Sort(addresses)
	r.name = addresses[0]
	for _, address := range slices.Compact(addresses) {
		primary, err := e.ConnectNode(address, database)
		if err != nil {
			return err
		}
		r.primaries = append(r.primaries, primary)
	}
	return nil
}

func (r *remote) close() {
	for _, primary := range r.primaries {
		if primary != r.Client {
			primary.Close()
		}
	}
	r.Close()
}

// databases returns the numbers of the databases that may hold keys.
func (r *remote) databases(ctx context.Context) (numbers []int, err error) {
	for _, primary := range r.primaries {
		info, err := primary.Do(ctx, primary.B().Info().Section("keyspace").Build()).ToString()
		if isRefusal(err, "") { // A user who may only read may not ask.
			for n := range store.Databases {
				numbers = append(numbers, n)
			}
		} else if err != nil {
			return nil, err
		}
		for line := range strings.Lines(info) {
			var n int
			if _, err := fmt.Sscanf(line, "db%d:", &n); err == nil {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers, nil
}

// size returns about how many keys there are, or 0.
func (r *remote) size(ctx context.Context) (keys int) {
	for _, primary := range r.primaries {
		n, _ := primary.Do(ctx, primary.B().Dbsize().Build()).AsInt64()
		keys += int(n)
	}
	return keys
}

// scan passes to visit every key that matches throughout, a few at a time.
func (r *remote) scan(ctx context.Context, pattern string, visit func(names []string) error) error {
	for _, primary := range r.primaries {
		for page, more := (rueidis.ScanEntry{}), true; more; more = page.Cursor != 0 {
			var err error
			page, err = primary.Do(ctx, primary.B().Scan().Cursor(page.Cursor).Match(pattern).Count(batchKeys).Build()).AsScanEntry()
			if err == nil {
				err = visit(page.Elements)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// types returns what TYPE says of each key.
func (r *remote) types(ctx context.Context, names []string) ([]string, error) {
	commands, types := make(rueidis.Commands, len(names)), make([]string, len(names))
	for i, name := range names {
		commands[i] = r.B().Type().Key(name).Build()
	}
	for i, reply := range r.DoMulti(ctx, commands...) {
		var err error
		if types[i], err = reply.ToString(); err != nil {
			return nil, fmt.Errorf("key %q: %w", names[i], err)
		}
	}
	return types, nil
}

func (r *remote) askDeadline(name string) rueidis.Completed {
	if r.exactDeadlines {
		return r.B().Pexpiretime().Key(name).Build()
	}
	return r.B().Pttl().Key(name).Build()
}

// deadline reads the reply to askDeadline as Unix milliseconds, or 0 for never.
func (r *remote) deadline(reply rueidis.RedisResult) (int64, error) {
	const never, missing = -1, -2
	switch n, err := reply.AsInt64(); {
	case err != nil, n == never:
		return 0, err
	case n == missing:
		return 0, errGone
	case r.exactDeadlines:
		return n, nil
	default:
		return time.Now().UnixMilli() + n, nil
	}
}

// sameDeadline allows for the time that an inexact one spent on its way.
func (r *remote) sameDeadline(a, b int64) bool {
	const slack = 1000
	return a == b || !r.exactDeadlines && max(a, b)-min(a, b) < slack
}

// countBits returns the set bits in each piece of a string, without holding the server up for the whole.
func (r *remote) countBits(ctx context.Context, name string, length int64) (counts []int64, err error) {
	for from := int64(0); from < length; from += pieceBytes {
		count, err := r.Do(ctx, r.B().Bitcount().Key(name).Start(from).End(from+pieceBytes-1).Build()).AsInt64()
		if err != nil {
			return nil, err
		}
		counts = append(counts, count)
	}
	return counts, nil
}

// isRefusal reports whether the server answered with an error that contains part.
func isRefusal(err error, part string) bool {
	refusal, ok := errors.AsType[*rueidis.RedisError](err)
	return ok && !refusal.IsNil() && strings.Contains(refusal.Error(), part)
}
