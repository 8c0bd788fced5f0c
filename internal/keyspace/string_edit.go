package keyspace

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/store"
)

// IncrBy adds to the integer in a key, and returns the sum.
func (t Tx) IncrBy(name string, increment int64) (int64, error) {
	const maxDigits = len("-9223372036854775808")
	s, err := t.String(name)
	if err != nil {
		return 0, err
	}
	n := int64(0)
	if s.Exists {
		if s.length > uint64(maxDigits) {
			return 0, ErrNotInteger
		}
		text, err := s.Bytes()
		if err != nil {
			return 0, err
		}
		var ok bool
		if n, ok = resp.ParseInt(text); !ok {
			return 0, ErrNotInteger
		}
	}
	if (increment > 0 && n > math.MaxInt64-increment) || (increment < 0 && n < math.MinInt64-increment) {
		return 0, Error("ERR increment or decrement would overflow")
	}
	t.k.buffer = strconv.AppendInt(t.k.buffer[:0], n+increment, 10)
	t.Overwrite(name, Value{data: t.k.buffer, kind: store.Bytes})
	return n + increment, nil
}

// Append adds to the end of a string, and returns its new length.
func (t Tx) Append(name string, data []byte) (uint64, error) {
	s, err := t.String(name)
	switch {
	case err != nil:
		return 0, err
	case s.wide:
		return 0, ErrNoBytes
	case !s.Exists:
		t.Set(name, ValueOf(data))
		return uint64(len(data)), nil
	}
	length, err := t.SetRange(name, s.length, data)
	if err == nil {
		t.touch(name)
	}
	return length, err
}

// SetRange overwrites part of a string, which it pads with zeros as needed, and returns its new length.
func (t Tx) SetRange(name string, at uint64, data []byte) (uint64, error) {
	s, err := t.String(name)
	end := at + uint64(len(data))
	switch {
	case err != nil:
		return 0, err
	case s.wide:
		return 0, ErrNoBytes
	case len(data) == 0:
		return s.length, nil
	case end > MaxStringBytes:
		return 0, ErrTooLong
	}
	t.touch(name)
	key := t.db.Key(name)
	if t.Info(name).Kind != store.Bits && (hll.Is(s.bytes) || (at <= s.length && isText(data))) {
		if at > s.length {
			t.w.SpliceBytes(key, len(s.bytes), 0, make([]byte, at-s.length))
		}
		t.w.SpliceBytes(key, int(at), int(min(end, max(at, s.length))-at), data)
		return max(end, s.length), nil
	}
	old := make([]byte, 0, len(data))
	if old, err = s.AppendBytes(old, Span{8 * min(at, s.length), 8 * min(end, s.length)}); err != nil {
		return 0, err
	}
	if err := t.makeBitmap(key); err != nil {
		return 0, err
	}
	if info := t.Info(name); info.Length > MaxStringBytes {
		// The users who made it so long have left, and it needs its own length again.
		t.putBitmap(key, s.bits, s.length)
		t.w.SetFlags(key, info.Flags)
		t.w.SetDeadline(key, info.Deadline)
	}
	if len(data) > maxFlippedBytes {
		err = t.rewriteShards(key, at, old[:len(data)], data)
	} else {
		t.flipDifferences(key, 8*at, old[:len(data)], data)
	}
	t.w.Extend(key, end)
	return max(end, s.length), err
}

// maxFlippedBytes is the longest write that is quicker bit by bit than by whole shards.
const maxFlippedBytes = 2 << 10

// flipDifferences turns the bits from an offset on from old into data.
func (t Tx) flipDifferences(key store.Key, offset uint64, old, data []byte) {
	cleared, set := t.k.offsets[0][:0], t.k.offsets[1][:0]
	for i, c := range data {
		for differing := c ^ old[i]; differing != 0; differing &= differing - 1 {
			if at := offset + uint64(8*i+7-bits.TrailingZeros8(differing)); c&differing&-differing != 0 {
				set = append(set, at)
			} else {
				cleared = append(cleared, at)
			}
		}
	}
	t.w.SetBits(key, cleared, false)
	t.w.SetBits(key, set, true)
	t.k.offsets = [2][]uint64{cleared, set}
}

// rewriteShards is flipDifferences for a long write at a byte offset.
func (t Tx) rewriteShards(key store.Key, at uint64, old, data []byte) error {
	current, changed := t.w.Bitmap(key), new(store.MemoryBitmap)
	piece := make([]byte, bitmap.ShardBytes)
	for len(data) > 0 {
		number, start := uint32(at/bitmap.ShardBytes), at%bitmap.ShardBytes
		shard, err := current.Shard(number)
		if err != nil {
			return err
		}
		clear(piece)
		shard.PutBytes(piece, 0)
		n := copy(piece[start:], data)
		if shard = bitmap.FromBytes(piece); shard.Count() > 0 {
			_ = changed.Put(number, shard) // Memory does not fail.
		} else {
			t.flipDifferences(key, 8*at, old[:n], data[:n]) // An empty shard cannot be put.
		}
		at, old, data = at+uint64(n), old[n:], data[n:]
	}
	t.w.PutShards(key, changed.Finish())
	t.w.SetFlags(key, t.w.Info(key).Flags|store.Shrunk) // It may have.
	return nil
}
