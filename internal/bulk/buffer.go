// Package bulk turns users that arrive in any order into staged bitmaps,
// HyperLogLogs or just a count, each within a memory limit.
package bulk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/store"
)

// A Target is one set of users under construction. The zero value is empty.
type Target struct {
	offsets []uint64
	texts   []uint32 // numbers in the buffer's table
	parts   []store.Bitmap
	lastAdd int64 // the buffer's count of users when this was last given some
}

// Parts returns bitmaps whose union is what the target was given up to the last [Buffer.Flush].
func (t *Target) Parts() []store.Bitmap { return t.parts }

// A Buffer collects the users of many targets. Whenever it is full, it stages
// one more part of each.
//
// Text ids enter the dictionary only then, or after half a million users,
// so a small load that is given up leaves no trace.
type Buffer struct {
	stage store.Stage

	size, limit int64 // size leaves out the table
	added       int64 // users so far
	filling     []*Target
	texts       textTable
	assigner    assigner
}

const (
	// maxBufferBytes is where a larger buffer stops saving work.
	maxBufferBytes = 1 << 30
	// A target of at least settledUsers has settled once others have been given settleAfter.
	settledUsers, settleAfter = 1 << 15, 1 << 19
)

// NewBuffer returns a buffer that holds about that many bytes.
func NewBuffer(s store.Transactor, stage store.Stage, limit int64) *Buffer {
	return &Buffer{assigner: assigner{store: s}, stage: stage, limit: min(limit, maxBufferBytes)}
}

// Add gives a target users: offsets, and ids that need the dictionary. The
// end of ctx stops the long work that a full buffer brings.
func (b *Buffer) Add(ctx context.Context, t *Target, offsets []uint64, texts []string) error {
	if len(t.offsets)+len(t.texts) == 0 && len(offsets)+len(texts) > 0 {
		b.filling = append(b.filling, t)
	}
	b.size -= t.bufferedBytes()
	t.offsets = append(withRoom(t.offsets, len(offsets)), offsets...)
	t.texts = b.texts.appendNumbers(withRoom(t.texts, len(texts)), texts)
	if b.size += t.bufferedBytes(); b.size+b.texts.size() > b.limit {
		return b.spill(ctx)
	}
	before := b.added
	b.added += int64(len(offsets) + len(texts))
	if t.lastAdd = b.added; before/settleAfter == b.added/settleAfter {
		return nil
	}
	return cmp.Or(b.assigner.keepUp(b.texts.entries), b.stageSettled())
}

// stageSettled does not wait for the buffer to fill. In a file that is in order
// of time a settled day is complete, and its memory can serve the next.
func (b *Buffer) stageSettled() error {
	var settled []*Target
	b.filling = slices.DeleteFunc(b.filling, func(t *Target) bool {
		if len(t.texts) > 0 || len(t.offsets) < settledUsers || b.added-t.lastAdd < settleAfter {
			return false
		}
		settled, b.size = append(settled, t), b.size-t.bufferedBytes()
		return true
	})
	return b.stageParts(context.Background(), settled)
}

// withRoom grows a slice by doubling. Append's smaller steps would copy a large one five times over.
func withRoom[T byte | uint32 | uint64](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// Close ends the buffer's background work. It must be called, also after a Flush.
func (b *Buffer) Close() { b.assigner.close() }

func (t *Target) bufferedBytes() int64 { return int64(8*cap(t.offsets) + 4*cap(t.texts)) }

// AddWords gives a target offset 64i+k for each set bit k of words[i].
func (b *Buffer) AddWords(t *Target, words []uint64) error {
	if uint64(len(words)) > store.FirstTextOffset/64 {
		return fmt.Errorf("a bitmap of %d words reaches past user 2^36", len(words))
	}
	out := b.stage.NewBuilder()
	shards := slices.Collect(slices.Chunk(words, bitmap.ShardWords))
	sorters := takeSorters(context.Background(), len(shards))
	defer returnSorters(sorters)
	err := parallel.For(context.Background(), len(sorters), len(shards), func(worker, number int) error {
		shard := &sorters[worker].shard
		shard.Reset()
		shard.AddWords(shards[number])
		return out.Put(uint32(number), shard.Shard())
	})
	t.parts = append(t.parts, out.Finish())
	return err
}

// Flush stages whatever is buffered, and makes all parts readable.
func (b *Buffer) Flush(ctx context.Context) error {
	if err := b.spill(ctx); err != nil {
		return err
	}
	return b.stage.Flush()
}

func (b *Buffer) spill(ctx context.Context) error {
	if err := b.assigner.finish(ctx, b.texts.entries); err != nil {
		return err
	}
	if err := b.stageParts(ctx, b.filling); err != nil {
		return err
	}
	// Most users come again, so the table is worth keeping while it leaves room for them.
	if b.size, b.filling = 0, nil; b.texts.size() > b.limit*3/4 {
		b.texts, b.assigner = textTable{}, assigner{store: b.assigner.store}
	}
	return nil
}

// stageParts empties the targets, whose texts must have their offsets.
func (b *Buffer) stageParts(ctx context.Context, targets []*Target) error {
	sorters := takeSorters(ctx, len(targets))
	defer returnSorters(sorters)
	return parallel.For(ctx, len(sorters), len(targets), func(worker, i int) error {
		t, out := targets[i], b.stage.NewBuilder()
		if err := sorters[worker].build(out, sorters[worker].gather(t, &b.assigner)); err != nil {
			return err
		}
		t.offsets, t.texts, t.parts = nil, nil, append(t.parts, out.Finish())
		return nil
	})
}
