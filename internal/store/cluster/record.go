package cluster

import (
	"errors"

	"github.com/rollcall/rollcall/internal/store"
)

// A record is a key as it was at some time, and never changes.
type record struct {
	store.Info
	// value is nil while it is only in the pieces.
	value  *value
	pieces blobRange
}

// value has shards for a key of kind [store.Bits], and bytes for any other.
type value struct {
	bytes  []byte
	shards *shardSet
}

// missing is the record of a key that does not exist.
var missing = &record{value: new(value)}

func (r *record) exists() bool { return r.Kind != store.None }

func (v *value) memSize() int {
	if v.shards == nil {
		return len(v.bytes)
	}
	const shardOverhead = 64
	size := 0
	for _, s := range v.shards.shards {
		if size += shardOverhead; s.flips != nil {
			size += s.flips.MemSize()
		}
	}
	return size
}

func (v *value) encode() []byte {
	if v.shards != nil {
		return v.shards.encode()
	}
	return v.bytes
}

func (b *blobs) decodeValue(kind store.Kind, data []byte) (*value, error) {
	if kind != store.Bits {
		return &value{bytes: data}, nil
	}
	shards, err := b.decodeShardSet(data)
	return &value{shards: shards}, err
}

// value returns a record's value, which it fetches if need be.
func (b *blobs) value(r *record) (*value, error) {
	if r.value != nil {
		return r.value, nil
	}
	if v, cached := b.values.GetIfPresent(r.pieces.first); cached {
		return v, nil
	}
	data, err := b.unpack(parcel{pieces: r.pieces})
	if err != nil {
		return nil, err
	}
	v, err := b.decodeValue(r.Kind, data)
	if err == nil {
		b.values.Set(r.pieces.first, v)
	}
	return v, err
}

// eachBlob visits the blobs that a record owns. Those of a damaged value cannot
// be known, which must not keep the key from being deleted.
func (b *blobs) eachBlob(r *record, visit func(blobID)) error {
	for _, id := range r.pieces.ids() {
		visit(id)
	}
	if r.Kind != store.Bits {
		return nil
	}
	v, err := b.value(r)
	if err != nil {
		return unlessCorrupt(err)
	}
	for _, s := range v.shards.shards {
		if s.blob.exists() {
			visit(s.blob)
		}
	}
	return nil
}

func unlessCorrupt(err error) error {
	if errors.Is(err, store.ErrCorrupt) {
		return nil
	}
	return err
}

func (r *record) appendTo(dst []byte) []byte {
	dst = store.AppendNumbers(dst, uint64(r.Kind), uint64(r.Flags), r.Length, uint64(r.Deadline), r.Version, r.Count, r.Size)
	if r.value == nil {
		return parcel{pieces: r.pieces}.appendTo(dst)
	}
	return parcel{inline: r.value.encode()}.appendTo(dst)
}

func (b *blobs) decodeRecord(d *store.Decoder) *record {
	r := &record{Info: store.Info{
		Kind: store.Kind(d.Number()), Flags: store.Flags(d.Number()), Length: d.Number(),
		Deadline: int64(d.Number()), Version: d.Number(), Count: d.Number(), Size: d.Number(),
	}}
	body := decodeParcel(d)
	if r.pieces = body.pieces; r.pieces.count == 0 {
		var err error
		if r.value, err = b.decodeValue(r.Kind, body.inline); err != nil {
			d.Fail()
		}
	}
	return r
}
