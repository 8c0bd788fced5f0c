package cluster

import "github.com/rollcall/rollcall/internal/store"

// opCode says what an op does with its fields. The numbers are stored.
type opCode uint8

const (
	opBegin       opCode = iota // a transaction of version n
	opSetBits                   // offsets, none of which was set
	opClearBits                 // offsets, all of which were
	opPutShards                 // shards, and a length of at least n
	opExtend                    // to the length n
	opPutBytes                  // data, of kind n
	opSpliceBytes               // data, in place of m bytes at n
	opSetFlags                  // n
	opSetDeadline               // n
	opDelete
	opRename // to the name in data
	opClear  // the key's space
	opAdopt  // the first m blobs of run n: the next fold deletes those that no record has
	opCodes
)

// An op is one write, as the log keeps it. Applying one never needs the contents of a shard.
type op struct {
	code    opCode
	key     store.Key
	n, m    uint64
	data    []byte
	offsets []uint64 // ascending
	shards  *shardSet
}

// replaces reports whether the op makes earlier ones on its key pointless.
func (o *op) replaces() bool { return o.code == opPutBytes || o.code == opDelete }

func (o *op) appendTo(dst []byte) []byte {
	dst = store.AppendSized(store.AppendNumbers(dst, uint64(o.code), uint64(o.key.Space)), o.key.Name)
	switch o.code {
	case opSetBits, opClearBits:
		dst = store.AppendNumbers(dst, uint64(len(o.offsets)))
		previous := uint64(0)
		for _, offset := range o.offsets {
			dst, previous = store.AppendNumbers(dst, offset-previous), offset
		}
		return dst
	case opPutShards:
		return store.AppendSized(store.AppendNumbers(dst, o.n), o.shards.encode())
	}
	return store.AppendSized(store.AppendNumbers(dst, o.n, o.m), o.data)
}

func (b *blobs) decodeOps(data []byte) (ops []op, err error) {
	d := &store.Decoder{Rest: data}
	for d.More() && err == nil {
		o := op{code: opCode(d.Number()), key: store.Space(d.Number()).Key(string(d.Sized()))}
		switch {
		case o.code >= opCodes || o.key.Space > deadlines:
			d.Fail()
		case o.code == opSetBits || o.code == opClearBits:
			o.offsets = make([]uint64, d.Length())
			previous := uint64(0)
			for i := range o.offsets {
				previous += d.Number()
				o.offsets[i] = previous
			}
		case o.code == opPutShards:
			o.n = d.Number()
			o.shards, err = b.decodeShardSet(d.Sized())
		default:
			o.n, o.m, o.data = d.Number(), d.Number(), d.Sized()
		}
		ops = append(ops, o)
	}
	if err != nil {
		return nil, err
	}
	return ops, d.Err
}
