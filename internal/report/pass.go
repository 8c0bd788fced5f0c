package report

import (
	"context"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// A pass counts cells in each shard, and adds them up. No user is in two
// shards, so that gives the cells of the whole.
type pass struct {
	cells int
	// users holds everyone who may be counted. Other shards are not visited.
	users  []union
	filter *query.Set // may be nil
	// newCounter is called once for each core, so a counter may keep buffers.
	newCounter func() counter
}

// A counter adds one shard's users to the cells.
type counter func(r *reader, cells []uint64)

func (p pass) run(ctx context.Context) ([]uint64, error) {
	numbers := query.Of(slices.Concat(p.users...)...).Shards()
	if len(numbers) == 0 {
		return make([]uint64, p.cells), nil
	}
	type worker struct {
		reader
		count counter
		cells []uint64
	}
	workers := make([]worker, parallel.Workers(ctx, len(numbers)))
	for i := range workers {
		workers[i] = worker{reader{ctx: ctx, evaluator: query.NewEvaluator(ctx)}, p.newCounter(), make([]uint64, p.cells)}
		defer workers[i].evaluator.Close()
	}
	err := parallel.For(ctx, len(workers), len(numbers), func(worker, i int) error {
		w := &workers[worker]
		if w.moveTo(numbers[i], p.filter) {
			w.count(&w.reader, w.cells)
		}
		return w.err
	})
	for _, w := range workers[1:] {
		for i, n := range w.cells {
			workers[0].cells[i] += n
		}
	}
	return workers[0].cells, err
}

// A reader reads one shard of unions. Its first failure sticks, and makes all later shards empty.
type reader struct {
	ctx       context.Context
	evaluator *query.Evaluator
	number    uint32
	filter    *bitmap.Shard // nil if everyone counts
	err       error
}

// moveTo reports whether the filter lets anyone in the shard through.
func (r *reader) moveTo(number uint32, filter *query.Set) bool {
	if r.number = number; filter == nil {
		return true
	}
	r.filter, r.err = r.evaluator.Shard(filter, number)
	return r.err == nil && r.filter.Count() > 0
}

func (r *reader) ok() bool {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	return r.err == nil
}

// add adds the users to dst.
func (r *reader) add(dst *bitmap.Accumulator, users union) {
	if len(users) > 0 && r.ok() {
		r.err = store.OrShards(dst, r.number, users)
	}
}

func (r *reader) shard(b store.Bitmap) (shard *bitmap.Shard) {
	if r.ok() {
		shard, r.err = b.Shard(r.number)
	}
	return shard
}

// read returns the users, in the buffer unless they are stored as they are.
func (r *reader) read(buffer *bitmap.Accumulator, users union) *bitmap.Shard {
	if len(users) == 1 {
		return r.shard(users[0])
	}
	buffer.Reset()
	r.add(buffer, users)
	return buffer.Shard()
}

// readFiltered is read for the users who pass the filter.
func (r *reader) readFiltered(buffer *bitmap.Accumulator, users union) *bitmap.Shard {
	if r.filter == nil {
		return r.read(buffer, users)
	}
	buffer.Reset()
	r.add(buffer, users)
	buffer.And(r.filter)
	return buffer.Shard()
}

func size(s *bitmap.Shard) uint64 { return uint64(s.Count()) }

// intersect returns the users of both shards, in the buffer.
func intersect(buffer *bitmap.Accumulator, a, b *bitmap.Shard) *bitmap.Shard {
	buffer.LoadBoth(a, b)
	return buffer.Shard()
}
