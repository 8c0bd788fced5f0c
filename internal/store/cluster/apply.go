package cluster

import (
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// A witness is told each change that an op makes, with what the key was before.
type witness func(change store.Change, before store.Info)

func unwitnessed(store.Change, store.Info) {}

func (v *view) applyAll(ops []op, tell witness) error {
	for i := range ops {
		if err := v.apply(&ops[i], tell); err != nil {
			return err
		}
	}
	return nil
}

// apply makes a write, for the transaction that asks for it and for every process that follows the log.
func (v *view) apply(o *op, tell witness) error {
	switch {
	case o.code == opBegin:
		v.version = o.n
	case o.code == opAdopt:
		v.adopted = append(v.adopted, blobRange{blobID{run: run(o.n)}, uint32(o.m)})
	case o.code == opClear:
		v.clear(o.key.Space)
		tell(store.Change{Key: o.key, Cleared: true}, store.Info{})
	case o.code == opRename:
		return v.rename(o.key, o.key.Space.Key(string(o.data)), tell)
	case o.key.Space.IsUnordered():
		// The op is a put or a delete, and finding the old record would cost a round trip.
		next, _, _ := v.edited(missing, o)
		v.changed.Set(pathOf(o.key), next)
		v.ids.forget(o.key.Name)
	default:
		old, err := v.get(o.key)
		if err != nil {
			return err
		}
		next, change, err := v.edited(old, o)
		if err != nil {
			return err
		}
		v.put(o.key, old, next)
		change.Key, change.Info = o.key, next.Info
		tell(change, old.Info)
	}
	return nil
}

func (v *view) rename(from, to store.Key, tell witness) error {
	source, err := v.get(from)
	if err != nil {
		return err
	}
	target, err := v.get(to)
	if err != nil {
		return err
	}
	moved := *source
	moved.Version = v.version
	v.put(from, source, missing)
	tell(store.Change{Key: from, Replaced: true}, source.Info)
	v.put(to, target, &moved)
	tell(store.Change{Key: to, Info: moved.Info, Replaced: true}, target.Info)
	return nil
}

// edited returns what an op makes of a record.
func (v *view) edited(old *record, o *op) (*record, store.Change, error) {
	next := *old
	switch o.code {
	case opDelete:
		return missing, store.Change{Replaced: true}, nil
	case opSetFlags:
		next.Flags = store.Flags(o.n)
		return &next, store.Change{}, nil
	case opSetDeadline:
		next.Deadline = int64(o.n)
		return &next, store.Change{}, nil
	case opPutBytes:
		return v.withBytes(store.Info{Kind: store.Kind(o.n)}, o.data), store.Change{Replaced: true}, nil
	}
	was, err := v.blobs.value(old)
	if err != nil {
		return nil, store.Change{}, err
	}
	if o.code != opSpliceBytes {
		next, change := v.editedBits(old.Info, v.shardsOf(was), o)
		return next, change, nil
	}
	if o.n+o.m > uint64(len(was.bytes)) {
		return nil, store.Change{}, fmt.Errorf("%w: key %q is shorter than a write expects", store.ErrCorrupt, o.key.Name)
	}
	if !old.exists() {
		next.Kind = store.Bytes
	}
	return v.withBytes(next.Info, slices.Concat(was.bytes[:o.n], o.data, was.bytes[o.n+o.m:])), store.Change{Replaced: true}, nil
}

func (v *view) withBytes(info store.Info, data []byte) *record {
	info.Length, info.Size, info.Version = uint64(len(data)), uint64(len(data)), v.version
	return &record{Info: info, value: &value{bytes: data}}
}

func (v *view) shardsOf(val *value) *shardSet {
	if val.shards == nil {
		return &shardSet{blobs: v.blobs}
	}
	return val.shards
}

func (v *view) editedBits(info store.Info, shards *shardSet, o *op) (*record, store.Change) {
	change, length := store.Change{Replaced: true}, o.n
	switch o.code {
	case opSetBits:
		shards, length = shards.flipped(o.offsets, true), o.offsets[len(o.offsets)-1]/8+1
		change = store.Change{Flipped: o.offsets, On: true}
	case opClearBits:
		shards, change = shards.flipped(o.offsets, false), store.Change{Flipped: o.offsets}
		info.Flags |= store.Shrunk
	case opPutShards:
		shards = shards.with(o.shards.numbers, o.shards.shards)
	case opExtend:
		change.Replaced = info.Kind == store.None
	}
	if change.Replaced || len(change.Flipped) > 0 {
		info.Version = v.version
	}
	info.Kind, info.Length, info.Count, info.Size = store.Bits, max(info.Length, length), shards.count, shards.size()
	return &record{Info: info, value: &value{shards: shards}}, change
}
