package local

import (
	"cmp"
	"encoding/binary"

	"github.com/rollcall/rollcall/internal/store"
)

// The first byte of a Pebble key says what it holds. A checkpoint writes
// garbage, records, the manifest and deadlines in this order, as one table.
const (
	blobPrefix     = 'b' // + run + index: one encoded shard
	garbagePrefix  = 'g' // + run of the checkpoint: blobs to delete
	recordPrefix   = 'k' // + space + name: a key's record
	manifestPrefix = 'm' // the last checkpoint
	deadlinePrefix = 't' // + space + deadline + name: a key that expires
	logPrefix      = 'w' // + last sequence number: a group of transactions
)

// A run numbers one checkpoint or stage. Runs that held blobs are never reused.
type run uint64

// blobID names a blob for good.
type blobID struct {
	run   run
	index uint32
}

func numberedKey(prefix byte, n uint64) []byte {
	return binary.BigEndian.AppendUint64(append(make([]byte, 0, 13), prefix), n)
}

// keyNumber is the inverse of numberedKey.
func keyNumber(key []byte) uint64 { return binary.BigEndian.Uint64(key[1:]) }

func (r run) firstKey() []byte { return numberedKey(blobPrefix, uint64(r)) }

func (id blobID) key() []byte { return binary.BigEndian.AppendUint32(id.run.firstKey(), id.index) }

func (id blobID) compare(other blobID) int {
	return cmp.Or(cmp.Compare(id.run, other.run), cmp.Compare(id.index, other.index))
}

func (id blobID) appendTo(dst []byte) []byte {
	return appendNumbers(dst, uint64(id.run), uint64(id.index))
}

func appendRecordKey(dst []byte, key store.Key) []byte {
	return append(append(dst, recordPrefix, byte(key.Space)), key.Name...)
}

// spaceRange bounds the records or the deadlines of one space.
func spaceRange(prefix byte, space store.Space) (from, to []byte) {
	return []byte{prefix, byte(space)}, []byte{prefix, byte(space) + 1}
}

func parseRecordKey(key []byte) store.Key { return store.Space(key[1]).Key(string(key[2:])) }

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// decoder reads what the append functions wrote. Its first failure sticks.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) more() bool { return len(d.rest) > 0 }

func (d *decoder) fail() { d.rest, d.err = nil, store.ErrCorrupt }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// length reads the number of items or bytes that follow.
func (d *decoder) length() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) sized() []byte {
	n := d.length()
	data := d.rest[:n]
	d.rest = d.rest[n:]
	return data
}

func (d *decoder) blobID() blobID { return blobID{run(d.number()), uint32(d.number())} }

func (d *decoder) space() store.Space {
	space := d.number()
	if space >= uint64(store.Spaces) {
		d.fail()
		return 0
	}
	return store.Space(space)
}
