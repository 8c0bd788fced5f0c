package keyspace

import (
	"bytes"
	"context"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/store"
)

// A Value is a string on its way into a key.
type Value struct {
	data   []byte
	kind   store.Kind
	staged store.Bitmap
}

// ValueOf decides how a string is to be kept. It holds on to the slice.
func ValueOf(data []byte) Value {
	if isText(data) || hll.Is(data) {
		return Value{data: data, kind: store.Bytes}
	}
	return Value{data: data, kind: store.Bits}
}

func isText(data []byte) bool {
	for i, c := range data {
		if c < ' ' || c > '~' {
			return !bytes.ContainsFunc(data[i:], func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r' }) &&
				utf8.Valid(data[i:])
		}
	}
	return true
}

// IsLarge reports whether the value is better staged ahead of its transaction.
func (v Value) IsLarge() bool { return v.kind == store.Bits && len(v.data) > maxQuickBytes }

// Stage does most of the work of storing a large value.
func (v Value) Stage(ctx context.Context, stage store.Stage) (_ Value, err error) {
	if v.staged, err = buildBitmap(ctx, stage.NewBuilder(), v.data); err != nil {
		return v, err
	}
	return v, stage.Flush()
}

func buildBitmap(ctx context.Context, out store.Builder, data []byte) (store.Bitmap, error) {
	pieces := slices.Collect(slices.Chunk(data, bitmap.ShardBytes))
	err := parallel.For(ctx, parallel.Workers(ctx, len(pieces)), len(pieces), func(_, number int) error {
		return out.Put(uint32(number), bitmap.FromBytes(pieces[number]))
	})
	return out.Finish(), err
}

func bitmapOf(data []byte) store.Bitmap {
	b, _ := buildBitmap(context.Background(), new(store.MemoryBitmap), data) // Memory does not fail.
	return b
}

// Set replaces a key of any type, and its deadline.
func (t Tx) Set(name string, v Value) {
	key := t.db.Key(name)
	if t.dropPages(name); v.kind == store.Bytes || len(v.data) <= store.MaxBitsAsBytes {
		if t.w.PutBytes(key, v.kind, v.data); v.kind == store.Bytes && hll.Is(v.data) {
			t.w.SetFlags(key, store.Sketch)
		}
		return
	}
	if v.staged == nil {
		v.staged = bitmapOf(v.data)
	}
	t.putBitmap(key, v.staged, uint64(len(v.data)))
}

func (t Tx) putBitmap(key store.Key, b store.Bitmap, length uint64) {
	t.w.Delete(key)
	t.w.PutShards(key, b)
	t.w.Extend(key, length)
}

// Overwrite is [Tx.Set] that keeps the key's deadline.
func (t Tx) Overwrite(name string, v Value) {
	deadline := t.Info(name).Deadline
	t.Set(name, v)
	t.w.SetDeadline(t.db.Key(name), deadline)
}
