package local

import (
	"bytes"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// maxSmallBitmap is the length up to which a bitmap that is written bit by bit
// stays a plain string: a user's check-ins for a few years. There may be
// millions of those, and shards would take several times the memory.
const maxSmallBitmap = 128

// record is the state of one key. The zero value is a missing key.
type record struct {
	kind  store.Kind
	flags store.Flags
	// bytesFrozen means that bytes is shared, and must be copied before it is changed.
	bytesFrozen bool
	setBits     uint32 // in bytes, of a Bits key
	length      uint64
	deadline    int64
	version     uint64

	// The value is in shards if it has them, and in bytes otherwise.
	bytes  []byte
	shards *shardSet
}

// recordOf takes the slice.
func recordOf(kind store.Kind, value []byte) record {
	r := record{kind: kind, length: uint64(len(value)), bytes: value}
	if kind == store.Bits {
		r.setBits = uint32(bitmap.CountBytes(value))
	}
	return r
}

func (r *record) info() store.Info {
	info := store.Info{
		Kind: r.kind, Flags: r.flags, Length: r.length, Deadline: r.deadline, Version: r.version,
		Count: uint64(r.setBits), Size: uint64(len(r.bytes)),
	}
	if r.shards != nil {
		info.Count, info.Size = r.shards.count, uint64(r.shards.blobBytes+r.shards.residentBytes)
	}
	return info
}

// freeze returns a copy that later writes to r do not reach.
func (r *record) freeze() record {
	r.bytesFrozen = true
	if r.shards != nil {
		r.shards.freeze()
	}
	return *r
}

// shardsOfBytes returns a small bitmap as shards.
func (r *record) shardsOfBytes(cache *blobCache) *shardSet {
	s := &shardSet{cache: cache}
	if r.setBits > 0 {
		s.put(0, slot{resident: bitmap.FromBytes(r.bytes)})
	}
	return s
}

// thawShards makes a missing key or a bitmap into shards that may be changed in place.
func (r *record) thawShards(cache *blobCache) {
	if r.shards == nil {
		r.kind, r.shards, r.bytes, r.setBits = store.Bits, r.shardsOfBytes(cache), nil, 0
	}
	r.shards = r.shards.thawed()
}

// staysSmall reports whether a missing key or a bitmap is a plain string after growing to that length.
func (r *record) staysSmall(length uint64) bool {
	return r.shards == nil && max(length, r.length) <= maxSmallBitmap
}

// copySmall gives a small bitmap bytes of its own, at least that long.
func (r *record) copySmall(length uint64) {
	r.kind, r.length, r.bytesFrozen = store.Bits, max(r.length, length), false
	old := r.bytes
	r.bytes = make([]byte, r.length)
	copy(r.bytes, old)
}

func (r *record) hasSmallBit(offset uint64) bool {
	return r.kind == store.Bits && offset/8 < uint64(len(r.bytes)) && r.bytes[offset/8]&(0x80>>(offset%8)) != 0
}

func (r *record) blobIDs() []blobID {
	if r.shards == nil {
		return nil
	}
	return r.shards.appendBlobIDs(nil)
}

func (r *record) memSize() int64 {
	if r.shards == nil {
		return int64(cap(r.bytes))
	}
	return r.shards.memSize()
}

// A stored record's value is one of these, after its head.
const (
	storedBytes = iota
	storedShards
)

func (r *record) appendTo(dst []byte) []byte {
	info := r.info()
	dst = store.AppendNumbers(dst, uint64(r.kind), uint64(r.flags), r.length, uint64(r.deadline), r.version, info.Count, info.Size)
	if r.shards != nil {
		return r.shards.appendTo(append(dst, storedShards))
	}
	return append(append(dst, storedBytes), r.bytes...)
}

// info reads the head of a record, which is all that a scan needs.
func (d *decoder) info() store.Info {
	info := store.Info{
		Kind: store.Kind(d.Number()), Flags: store.Flags(d.Number()),
		Length: d.Number(), Deadline: int64(d.Number()), Version: d.Number(), Count: d.Number(), Size: d.Number(),
	}
	if info.Kind > store.List {
		d.Fail()
	}
	return info
}

func decodeRecord(data []byte, cache *blobCache) (record, error) {
	d := newDecoder(data)
	info := d.info()
	r := record{kind: info.Kind, length: info.Length}
	if d.Number() == storedShards {
		r.shards = d.shardSet(cache)
	} else {
		r = recordOf(info.Kind, bytes.Clone(d.Rest))
	}
	r.flags, r.deadline, r.version = info.Flags, info.Deadline, info.Version
	if got := r.info(); got.Count != info.Count || got.Length != info.Length {
		d.Fail()
	}
	return r, d.Err
}
