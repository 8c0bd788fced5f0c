package keyspace

import (
	"bytes"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// MaxStringBytes is Redis's limit on a string.
	MaxStringBytes = 512 << 20
	// maxQuickBytes is how much a command works through while it holds everyone else up: about 100 µs.
	maxQuickBytes = 256 << 10
)

// A String is the value of a string key. The zero value is a missing key.
type String struct {
	Exists bool
	length uint64
	wide   bool // it has users past MaxStringBytes

	// One of these holds it.
	bytes []byte
	bits  store.Bitmap
}

// String returns a key's value. If any of it [String.IsLarge], it stays valid for as
// long as the transaction is held.
func (t Tx) String(name string) (String, error) {
	key := t.db.Key(name)
	info := t.w.Info(key)
	if info.Kind == store.List {
		return String{}, ErrWrongType
	}
	s := String{Exists: info.Kind != store.None, length: info.Length, bytes: t.w.Bytes(key)}
	if uint64(len(s.bytes)) == s.length {
		return s, nil
	}
	if s.bits = t.w.Bitmap(key); s.length <= MaxStringBytes {
		return s, nil
	}
	// Its length is no use as a string's, but the users that made it so may have left.
	numbers := s.bits.Shards()
	if s.length = 0; len(numbers) > 0 {
		last := numbers[len(numbers)-1]
		shard, err := s.bits.Shard(last)
		if err != nil {
			return String{}, err
		}
		s.length = bitmap.Offset(last, shard.Last())/8 + 1
	}
	s.wide = s.length > MaxStringBytes
	return s, nil
}

// IsLarge reports whether a span is better read outside the transaction.
func (s String) IsLarge(span Span) bool { return s.bits != nil && span.Bytes() > maxQuickBytes }

// Len returns the length in bytes.
func (s String) Len() (uint64, error) {
	if s.wide {
		return 0, ErrNoBytes
	}
	return s.length, nil
}

// A Range is positions from First through Last, as GETRANGE and BITCOUNT take
// them: a negative one counts from the end.
type Range struct {
	First, Last int64
	InBits      bool // otherwise in bytes
}

// Whole is the range of a whole string.
var Whole = Range{First: 0, Last: -1}

// A Span is the bits from From up to To.
type Span struct{ From, To uint64 }

// Bytes returns the length of a span that came from a range of bytes.
func (s Span) Bytes() int { return int((s.To - s.From) / 8) }

// Resolve clips a range to the string, as Redis does.
func (s String) Resolve(r Range) (Span, error) {
	if s.wide && (r.First < 0 || r.Last < 0) {
		return Span{}, ErrNoBytes
	}
	units, unit := int64(s.length), uint64(8)
	if r.InBits {
		units, unit = 8*units, 1
	}
	clip := func(position int64) int64 {
		if position < 0 {
			return max(position+units, 0)
		}
		return position
	}
	first, last := clip(r.First), min(clip(r.Last), units-1)
	if first > last {
		return Span{}, nil
	}
	return Span{uint64(first) * unit, uint64(last+1) * unit}, nil
}

// IsBackward reports a range that GETRANGE and BITCOUNT take as empty before they clip it.
func (r Range) IsBackward() bool { return r.First < 0 && r.Last < 0 && r.First > r.Last }

// AppendBytes appends a span of whole bytes to dst.
func (s String) AppendBytes(dst []byte, span Span) ([]byte, error) {
	from, to := span.From/8, span.To/8
	if s.bits == nil {
		return append(dst, s.bytes[from:to]...), nil
	}
	dst = slices.Grow(dst, int(to-from))[:len(dst)+int(to-from)]
	out := dst[len(dst)-int(to-from):]
	for piece := range slices.Chunk(out, bitmap.ShardBytes) {
		clearPiece(piece)
	}
	return dst, eachShard(s.bits, span, func(shard *bitmap.Shard, base uint64, part Span) bool {
		shard.PutBytes(out[(base+part.From)/8-from:(base+part.To)/8-from], int(part.From/8))
		return true
	})
}

// clearPiece is a call, so that a collection can begin between two. During a clear it cannot.
//
//go:noinline
func clearPiece(piece []byte) { clear(piece) }

// eachShard visits the shards of b that a span touches, with the part of each that it covers.
func eachShard(b store.Bitmap, span Span, visit func(shard *bitmap.Shard, base uint64, part Span) (more bool)) error {
	numbers := b.Shards()
	first, _ := bitmap.Locate(span.From)
	skipped, _ := slices.BinarySearch(numbers, first)
	for _, number := range numbers[skipped:] {
		base := bitmap.Offset(number, 0)
		if base >= span.To {
			break
		}
		shard, err := b.Shard(number)
		if err != nil || !visit(shard, base, Span{max(span.From, base) - base, min(span.To-base, bitmap.ShardSize)}) {
			return err
		}
	}
	return nil
}

// Bytes returns the whole value.
func (s String) Bytes() ([]byte, error) {
	if s.bits == nil {
		return s.bytes, nil
	}
	span, err := s.Resolve(Whole)
	if err != nil {
		return nil, err
	}
	return s.AppendBytes(nil, span)
}

// Equal reports whether the value is exactly those bytes.
func (s String) Equal(other []byte) (bool, error) {
	if s.length != uint64(len(other)) {
		return false, nil
	}
	own, err := s.Bytes()
	return bytes.Equal(own, other), err
}

// bitmap returns the value's set bits.
func (s String) bitmap() store.Bitmap {
	if s.bits != nil {
		return s.bits
	}
	return bitmapOf(s.bytes)
}

// CountBits counts the set bits of a span.
func (s String) CountBits(span Span) (count uint64, err error) {
	err = eachShard(s.bitmap(), span, func(shard *bitmap.Shard, _ uint64, part Span) bool {
		count += uint64(shard.Rank(uint32(part.To)) - shard.Rank(uint32(part.From)))
		return true
	})
	return count, err
}

// FindBit returns the first position of a span whose bit has that value, or the span's end.
func (s String) FindBit(span Span, on bool) (position uint64, err error) {
	if s.wide {
		return 0, ErrNoBytes
	}
	position, found := span.From, false
	err = eachShard(s.bitmap(), span, func(shard *bitmap.Shard, base uint64, part Span) bool {
		if !on && position < base {
			return false // The shards in between are empty.
		}
		place := uint64(shard.Next(uint32(part.From), on))
		position, found = base+min(place, part.To), place < part.To
		return !found
	})
	if on && !found {
		return span.To, err
	}
	return position, err
}
