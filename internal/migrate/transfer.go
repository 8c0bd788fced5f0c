package migrate

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// pieceBytes is about the most that one command or one transaction moves: a
	// millisecond's work for either side. It is a whole number of shards.
	pieceBytes = 8 * bitmap.ShardBytes
	// maxSmallBytes is the largest key that travels in a batch.
	maxSmallBytes = 256 << 10
	// stageBytes is about how much of large bitmaps is published at once.
	stageBytes = 16 << 20
	// batchKeys is how many keys share a pipeline and a transaction.
	batchKeys = 1000
	// attempts is how often a large key is read before it counts as always changing.
	attempts = 3
)

var (
	errGone    = errors.New("the key has gone")
	errChanged = errors.New("the key changed while it was read")
)

// A transfer is the work on one pair of databases, in either direction.
type transfer struct {
	*Options
	keyspace *keyspace.Keyspace
	db       store.Space
	remote   *remote
	tally    *tally
	task     *progress.Task
}

// transact runs body on the database here, and returns once that is durable.
func (t *transfer) transact(body func(store.Writer, keyspace.Tx) error) error {
	return t.keyspace.Store.Update(func(tx store.Writer) error { return body(tx, t.keyspace.In(tx, t.db)) })
}

// record notes what happened to a key.
func (t *transfer) record(name string, v verdict) {
	t.tally.addKey(int(t.db), name, v)
	t.task.Step()
}

// excuse records a key that went or changed on the way, and returns any other error.
func (t *transfer) excuse(name string, err error) error {
	switch {
	case errors.Is(err, errGone):
	case isChange(err):
		t.record(name, verdict{Failed, KeptChanging})
	case err != nil:
		return fmt.Errorf("key %q: %w", name, err)
	}
	return nil
}

func isChange(err error) bool { return errors.Is(err, errChanged) || isRefusal(err, "WRONGTYPE") }

// retry calls try until the key that it reads holds still, or no attempt is left.
func retry(try func(last bool) error) (err error) {
	for attempt := 1; attempt <= attempts; attempt++ {
		if err = try(attempt == attempts); !isChange(err) {
			break
		}
	}
	return err
}

// inParallel runs the jobs that produce starts. There are more workers than
// cores, so that some compute while others wait for the network or the disk.
func inParallel(ctx context.Context, produce func(ctx context.Context, start func(job func() error)) error) error {
	const maxWorkers = 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1 + min(2*runtime.GOMAXPROCS(0), maxWorkers))
	group.Go(func() error { return produce(ctx, group.Go) })
	return group.Wait()
}
