package query

import (
	"context"
	"sync"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// maxCandidates is how few users an intersection must have left in a shard
// before its other operands are probed for them, instead of being read whole.
const maxCandidates = 512

// An Evaluator computes sets one shard at a time, in buffers that it reuses.
// One goroutine may use it.
type Evaluator struct {
	ctx    context.Context
	number uint32
	err    error // the first failure in this shard
	frames []*frame
}

// frame is the working space of one depth of a set's tree.
type frame struct {
	result, probe bitmap.Accumulator
	tally         *bitmap.Tally
}

var evaluators = sync.Pool{New: func() any { return new(Evaluator) }}

// NewEvaluator returns an evaluator that gives up when ctx ends. Close it after use.
func NewEvaluator(ctx context.Context) *Evaluator {
	ev := evaluators.Get().(*Evaluator)
	ev.ctx = ctx
	return ev
}

// Close passes the evaluator's buffers on to the next one.
func (ev *Evaluator) Close() {
	ev.ctx = nil
	evaluators.Put(ev)
}

// Shard returns one shard of a set. It is valid until the next call.
func (ev *Evaluator) Shard(s *Set, number uint32) (*bitmap.Shard, error) {
	return ev.among(s, number, nil)
}

// among is Shard, but with candidates the result need only be right for those places.
func (ev *Evaluator) among(s *Set, number uint32, candidates *bitmap.Shard) (*bitmap.Shard, error) {
	ev.number, ev.err = number, nil
	shard := ev.eval(s, 0, candidates)
	return shard, ev.err
}

func (ev *Evaluator) fail(err error) {
	if ev.err == nil {
		ev.err = err
	}
}

func (ev *Evaluator) load(b store.Bitmap) *bitmap.Shard {
	shard, err := b.Shard(ev.number)
	ev.fail(err)
	return shard
}

// eval uses the frames from depth on. Its result is valid until they are used again.
func (ev *Evaluator) eval(s *Set, depth int, candidates *bitmap.Shard) *bitmap.Shard {
	if s.isBitmap() && candidates == nil {
		return ev.load(s.bitmaps[0])
	}
	if ev.fail(ev.ctx.Err()); ev.err != nil {
		return nil
	}
	for depth >= len(ev.frames) {
		ev.frames = append(ev.frames, new(frame))
	}
	f := ev.frames[depth]
	f.result.Reset()
	switch s.op {
	case union:
		ev.unite(f, s, depth, candidates)
	case intersection:
		ev.intersect(f, s, depth, candidates)
	case oddOnesOut:
		for _, operand := range s.sets {
			f.result.Xor(ev.eval(operand, depth+1, candidates))
		}
	case atLeast:
		ev.tally(f, s, depth, candidates)
	}
	return f.result.Shard()
}

func (ev *Evaluator) tally(f *frame, s *Set, depth int, candidates *bitmap.Shard) {
	if f.tally == nil {
		f.tally = new(bitmap.Tally)
	}
	f.tally.Reset()
	// Stored shards stay valid, so they can be added together, which takes fewer passes.
	stored := make([]*bitmap.Shard, 0, bitmap.TallyBatch)
	for _, operand := range s.sets {
		if shard := ev.eval(operand, depth+1, candidates); !operand.isBitmap() || candidates != nil {
			f.tally.Add(shard)
		} else if stored = append(stored, shard); len(stored) == cap(stored) {
			f.tally.Add(stored...)
			stored = stored[:0]
		}
	}
	f.tally.Add(stored...)
	f.tally.AtLeast(&f.result, s.times)
}

func (ev *Evaluator) unite(f *frame, s *Set, depth int, candidates *bitmap.Shard) {
	if candidates == nil {
		ev.fail(store.OrShards(&f.result, ev.number, s.bitmaps))
	} else {
		for _, b := range s.bitmaps {
			f.probe.Load(candidates)
			f.probe.And(ev.load(b))
			f.result.Or(f.probe.Shard())
		}
	}
	for _, operand := range s.sets {
		f.result.Or(ev.eval(operand, depth+1, candidates))
	}
}

func (ev *Evaluator) intersect(f *frame, s *Set, depth int, candidates *bitmap.Shard) {
	bitmaps, sets := s.bitmaps, s.sets
	switch {
	case candidates != nil:
		f.result.Load(candidates)
	case len(bitmaps) > 0:
		f.result.Load(ev.load(bitmaps[0]))
		bitmaps = bitmaps[1:]
	default:
		f.result.Load(ev.eval(sets[0], depth+1, nil))
		sets = sets[1:]
	}
	ev.fail(store.AndShards(&f.result, ev.number, bitmaps))
	for _, operand := range sets {
		if !f.result.Empty() {
			f.result.And(ev.eval(operand, depth+1, f.fewCandidates()))
		}
	}
	for _, operand := range s.without {
		if !f.result.Empty() {
			f.result.AndNot(ev.eval(operand, depth+1, f.fewCandidates()))
		}
	}
}

func (f *frame) fewCandidates() *bitmap.Shard {
	if left := f.result.Shard(); left.Count() <= maxCandidates {
		return left
	}
	return nil
}
