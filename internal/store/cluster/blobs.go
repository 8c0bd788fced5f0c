package cluster

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/maypok86/otter/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// maxBlobBytes is twice the largest shard.
	maxBlobBytes = 256 << 10
	// blobsPerPipeline bounds what a node must buffer for one reader.
	blobsPerPipeline = 128
)

// errLost is also what a process meets after a pause that outlasted its lease.
var errLost = fmt.Errorf("%w, or this process was paused too long: the store lacks a key", store.ErrCorrupt)

// A run is the random number of one stage, which counts its blobs from zero.
type run uint64

func (r run) String() string { return strconv.FormatUint(uint64(r), 36) }

// blobID names a blob for good. The zero value names none.
type blobID struct {
	run   run
	index uint32
}

func (id blobID) exists() bool { return id.run != 0 }

func (id blobID) appendTo(dst []byte) []byte {
	return store.AppendNumbers(dst, uint64(id.run), uint64(id.index))
}

func decodeBlobID(d *store.Decoder) blobID { return blobID{run(d.Number()), uint32(d.Number())} }

// blobRange is consecutive blobs of a run.
type blobRange struct {
	first blobID
	count uint32
}

func (r blobRange) ids() []blobID {
	ids := make([]blobID, r.count)
	for i := range r.count {
		ids[i] = blobID{r.first.run, r.first.index + i}
	}
	return ids
}

func (r blobRange) appendTo(dst []byte) []byte {
	return store.AppendNumbers(r.first.appendTo(dst), uint64(r.count))
}

func decodeBlobRange(d *store.Decoder) blobRange {
	return blobRange{decodeBlobID(d), uint32(d.Number())}
}

// A parcel is bytes that are either at hand, or in blobs because they are long.
type parcel struct {
	inline []byte
	pieces blobRange
}

func (p parcel) appendTo(dst []byte) []byte {
	return store.AppendSized(p.pieces.appendTo(dst), p.inline)
}

func decodeParcel(d *store.Decoder) parcel {
	return parcel{pieces: decodeBlobRange(d), inline: d.Sized()}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// sealed returns a copy of data that ends in its checksum.
func sealed(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(append(make([]byte, 0, len(data)+crc32.Size), data...), crc32.Checksum(data, castagnoli))
}

func unsealed(data []byte) (_ []byte, intact bool) {
	end := len(data) - crc32.Size
	if end < 0 {
		return nil, false
	}
	return data[:end:end], crc32.Checksum(data[:end], castagnoli) == binary.LittleEndian.Uint32(data[end:])
}

// blobs reads the cluster's blobs, and keeps those in use decoded. It is safe for concurrent use.
type blobs struct {
	router *redisnet.Router
	prefix string

	shards *otter.Cache[blobID, *bitmap.Shard]
	nodes  *otter.Cache[blobID, *node]
	values *otter.Cache[blobID, *value] // by first piece
}

func newBlobs(router *redisnet.Router, prefix string, memory int64) *blobs {
	return &blobs{
		router: router, prefix: prefix,
		shards: newCache[blobID](memory*3/8, (*bitmap.Shard).MemSize),
		nodes:  newCache[blobID](memory/16, (*node).memSize),
		values: newCache[blobID](memory/16, (*value).memSize),
	}
}

func newCache[K comparable, V any](bytes int64, memSize func(V) int) *otter.Cache[K, V] {
	const entryOverhead = 128
	return otter.Must(&otter.Options[K, V]{
		MaximumWeight: uint64(bytes),
		Weigher:       func(_ K, v V) uint32 { return uint32(memSize(v) + entryOverhead) },
	})
}

func (b *blobs) key(id blobID) string {
	return b.prefix + ":" + id.run.String() + ":" + strconv.FormatUint(uint64(id.index), 10)
}

// read passes each blob to use, without the cache.
func (b *blobs) read(ids []blobID, use func(blobID, []byte) error) error {
	for batch := range slices.Chunk(ids, blobsPerPipeline) {
		replies, err := b.router.Do(b.commands("GET", batch)...)
		if err != nil {
			return err
		}
		for i, id := range batch {
			data, intact := unsealed(redisnet.Bytes(replies[i]))
			switch {
			case replies[i].IsNil():
				return fmt.Errorf("%w, %s", errLost, b.key(id))
			case !intact:
				return fmt.Errorf("%w: key %s fails its checksum", store.ErrCorrupt, b.key(id))
			}
			if err := use(id, data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *blobs) commands(name string, ids []blobID) []redisnet.Command {
	commands := make([]redisnet.Command, len(ids))
	for i, id := range ids {
		commands[i] = redisnet.NewCommand(name, b.key(id))
	}
	return commands
}

func (b *blobs) unpack(p parcel) (data []byte, err error) {
	if p.pieces.count == 0 {
		return p.inline, nil
	}
	err = b.read(p.pieces.ids(), func(_ blobID, piece []byte) error { data = append(data, piece...); return nil })
	return data, err
}

// loadShards returns the shard of each id, and nil for one that names none.
func (b *blobs) loadShards(ids []blobID) ([]*bitmap.Shard, error) {
	shards := make([]*bitmap.Shard, len(ids))
	var missing []blobID
	var places []int
	for i, id := range ids {
		if !id.exists() {
			continue
		}
		if shards[i], _ = b.shards.GetIfPresent(id); shards[i] == nil {
			missing, places = append(missing, id), append(places, i)
		}
	}
	return shards, b.read(missing, func(id blobID, data []byte) error {
		shard, err := bitmap.Decode(data)
		if err != nil {
			return errors.Join(store.ErrCorrupt, err)
		}
		b.shards.Set(id, shard)
		shards[places[0]], places = shard, places[1:]
		return nil
	})
}

func (b *blobs) delete(ids []blobID) error {
	const keysPerPipeline = 4096
	for _, id := range ids {
		b.shards.Invalidate(id)
		b.nodes.Invalidate(id)
		b.values.Invalidate(id)
	}
	for batch := range slices.Chunk(ids, keysPerPipeline) {
		if _, err := b.router.Do(b.commands("UNLINK", batch)...); err != nil {
			return err
		}
	}
	return nil
}
