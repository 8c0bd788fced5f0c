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
	return store.AppendNumbers(dst, uint64(id.run), uint64(id.index))
}

func appendRecordKey(dst []byte, key store.Key) []byte {
	return append(append(dst, recordPrefix, byte(key.Space)), key.Name...)
}

// spaceRange bounds the records or the deadlines of one space.
func spaceRange(prefix byte, space store.Space) (from, to []byte) {
	return []byte{prefix, byte(space)}, []byte{prefix, byte(space) + 1}
}

func parseRecordKey(key []byte) store.Key { return store.Space(key[1]).Key(string(key[2:])) }

// decoder also reads what only this store writes.
type decoder struct{ store.Decoder }

func newDecoder(data []byte) decoder { return decoder{store.Decoder{Rest: data}} }

func (d *decoder) blobID() blobID { return blobID{run(d.Number()), uint32(d.Number())} }
