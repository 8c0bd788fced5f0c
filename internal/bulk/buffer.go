// Package bulk turns users that arrive in any order into staged bitmaps,
// HyperLogLogs or just a count, each within a memory limit.
package bulk

import (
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
}

// Parts returns bitmaps whose union is what the target was given up to the last [Buffer.Flush].
func (t *Target) Parts() []store.Bitmap { return t.parts }

// A Buffer collects the users of many targets. Whenever it is full, it stages
// one more part of each.
//
// Text ids enter the dictionary only then, so a small load that is given up
// leaves no trace.
type Buffer struct {
	store store.Transactor
	stage store.Stage

	size, limit int64 // size leaves out the table
	filling     []*Target
	texts       textTable
}

// maxBufferBytes is where a larger buffer stops saving work.
const maxBufferBytes = 1 << 30

// NewBuffer returns a buffer that holds about that many bytes.
func NewBuffer(s store.Transactor, stage store.Stage, limit int64) *Buffer {
	return &Buffer{store: s, stage: stage, limit: min(limit, maxBufferBytes)}
}

// Add gives a target users: offsets, and ids that need the dictionary.
func (b *Buffer) Add(t *Target, offsets []uint64, texts []string) error {
	if len(t.offsets)+len(t.texts) == 0 && len(offsets)+len(texts) > 0 {
		b.filling = append(b.filling, t)
	}
	b.size -= t.bufferedBytes()
	t.offsets = append(t.offsets, offsets...)
	t.texts = b.texts.appendNumbers(t.texts, texts)
	if b.size += t.bufferedBytes(); b.size+b.texts.size() > b.limit {
		return b.spill(context.Background())
	}
	return nil
}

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
	if err := b.texts.assign(ctx, b.store); err != nil {
		return err
	}
	sorters := takeSorters(ctx, len(b.filling))
	defer returnSorters(sorters)
	err := parallel.For(ctx, len(sorters), len(b.filling), func(worker, i int) error {
		t := b.filling[i]
		t.offsets = slices.Grow(t.offsets, len(t.texts))
		for _, number := range t.texts {
			t.offsets = append(t.offsets, b.texts.offsets[number])
		}
		out := b.stage.NewBuilder()
		if err := sorters[worker].build(out, t.offsets); err != nil {
			return err
		}
		t.offsets, t.texts, t.parts = nil, nil, append(t.parts, out.Finish())
		return nil
	})
	if err != nil {
		return err
	}
	// Most users come again, so the table is worth keeping while it leaves room for them.
	if b.size, b.filling = 0, nil; b.texts.size() > b.limit*3/4 {
		b.texts = textTable{}
	}
	return nil
}
