package local

import (
	"bytes"

	"github.com/rollcall/rollcall/internal/store"
)

// record is the state of one key. The zero value is a missing key.
type record struct {
	kind  store.Kind
	flags store.Flags
	// bytesFrozen means that a checkpoint may be reading bytes.
	bytesFrozen bool
	length      uint64
	deadline    int64
	version     uint64

	bytes  []byte    // of a Bytes key
	shards *shardSet // of a Bits key
}

func (r *record) info() store.Info {
	info := store.Info{
		Kind: r.kind, Flags: r.flags, Length: r.length, Deadline: r.deadline, Version: r.version,
		Size: uint64(len(r.bytes)),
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
	return r.shards.residentBytes + int64(len(r.shards.slots)+1)*slotOverhead
}

func (r *record) appendTo(dst []byte) []byte {
	info := r.info()
	dst = appendNumbers(dst, uint64(r.kind), uint64(r.flags), r.length, uint64(r.deadline), r.version)
	if r.kind == store.Bits {
		return r.shards.appendTo(appendNumbers(dst, info.Count, info.Size))
	}
	return append(dst, r.bytes...)
}

// info reads the head of a record, which is all that a scan needs.
func (d *decoder) info() store.Info {
	info := store.Info{
		Kind: store.Kind(d.number()), Flags: store.Flags(d.number()),
		Length: d.number(), Deadline: int64(d.number()), Version: d.number(),
	}
	switch info.Kind {
	case store.Bits:
		info.Count, info.Size = d.number(), d.number()
	case store.Bytes:
		info.Size = info.Length
	default:
		d.fail()
	}
	return info
}

func decodeRecord(data []byte, cache *blobCache) (record, error) {
	d := decoder{rest: data}
	info := d.info()
	r := record{kind: info.Kind, flags: info.Flags, length: info.Length, deadline: info.Deadline, version: info.Version}
	if info.Kind == store.Bits {
		r.shards = d.shardSet(cache)
	} else {
		r.bytes = bytes.Clone(d.rest)
	}
	if got := r.info(); got.Count != info.Count || (r.kind == store.Bytes && got.Size != info.Size) {
		d.fail()
	}
	return r, d.err
}
