package cluster

import (
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// A query reads shards in order, so a miss fetches this many of them, or this many bytes.
const readAheadShards, readAheadBytes = 32, 512 << 10

// A shardSet is a [store.Bitmap]. A write makes a new one, which shares the shards that it leaves alone.
type shardSet struct {
	blobs   *blobs
	numbers []uint32
	shards  []*shard // none is empty
	count   uint64
}

func (s *shardSet) Count() uint64    { return s.count }
func (s *shardSet) Shards() []uint32 { return s.numbers }

func (s *shardSet) Shard(number uint32) (*bitmap.Shard, error) {
	at, found := slices.BinarySearch(s.numbers, number)
	if !found {
		return nil, nil
	}
	wanted := s.shards[at]
	if !wanted.blob.exists() {
		return wanted.over(nil), nil
	}
	if base, cached := s.blobs.shards.GetIfPresent(wanted.blob); cached {
		return wanted.over(base), nil
	}
	var ids []blobID
	for bytes := uint32(0); at < len(s.shards) && len(ids) < readAheadShards && bytes < readAheadBytes; at++ {
		ids, bytes = append(ids, s.shards[at].blob), bytes+s.shards[at].blobSize
	}
	bases, err := s.blobs.loadShards(ids)
	if bases[0] == nil { // The others' failure is theirs to report.
		return nil, err
	}
	return wanted.over(bases[0]), nil
}

func (s *shardSet) find(number uint32) *shard {
	if at, found := slices.BinarySearch(s.numbers, number); found {
		return s.shards[at]
	}
	return noShard
}

func (s *shardSet) add(number uint32, added *shard) {
	if added.count > 0 {
		s.numbers, s.shards, s.count = append(s.numbers, number), append(s.shards, added), s.count+uint64(added.count)
	}
}

// size is about how many bytes the set takes in the cluster.
func (s *shardSet) size() (bytes uint64) {
	for _, sh := range s.shards {
		bytes += sh.size()
	}
	return bytes
}

// byShard cuts ascending offsets where their shard changes.
func byShard(offsets []uint64) (numbers []uint32, parts [][]uint64) {
	most := min(len(offsets), blobsPerPipeline)
	numbers, parts = make([]uint32, 0, most), make([][]uint64, 0, most)
	for len(offsets) > 0 {
		number, _ := bitmap.Locate(offsets[0])
		n := 1
		for n < len(offsets) && offsets[n] < bitmap.Offset(number+1, 0) {
			n++
		}
		numbers, parts, offsets = append(numbers, number), append(parts, offsets[:n]), offsets[n:]
	}
	return numbers, parts
}

// differing keeps, in place, those of the ascending offsets whose bit is not
// already on, or off. It is called inside a transaction.
func (s *shardSet) differing(offsets []uint64, on bool) ([]uint64, error) {
	kept, probes := offsets[:0], make([]probe, 0, bitmap.PrefetchGroup/2)
	numbers, parts := byShard(offsets)
	ids := make([]blobID, 0, min(len(numbers), blobsPerPipeline))
	for batch := range slices.Chunk(numbers, blobsPerPipeline) {
		ids = ids[:0]
		for _, number := range batch {
			ids = append(ids, s.find(number).blob)
		}
		bases, err := s.blobs.loadShards(ids)
		if err != nil {
			return nil, err
		}
		for i, number := range batch {
			flips := s.find(number).flipsForWriter()
			for _, offset := range parts[i] {
				if probes = append(probes, probe{offset, bases[i], flips}); len(probes) == cap(probes) {
					kept, probes = appendDiffering(kept, probes, on), probes[:0]
				}
			}
		}
		parts = parts[len(batch):]
	}
	return appendDiffering(kept, probes, on), nil
}

// A probe is an offset, and the two parts of its shard.
type probe struct {
	offset      uint64
	base, flips *bitmap.Shard
}

// appendDiffering lets the probes' cache misses overlap, which are most of a write's time.
func appendDiffering(dst []uint64, probes []probe, on bool) []uint64 {
	var ahead bitmap.Prefetcher
	for _, p := range probes {
		_, place := bitmap.Locate(p.offset)
		ahead.Add(p.base, place)
		ahead.Add(p.flips, place)
	}
	ahead.Fetch()
	for _, p := range probes {
		if _, place := bitmap.Locate(p.offset); (p.base.Has(place) != p.flips.Has(place)) != on {
			dst = append(dst, p.offset)
		}
	}
	return dst
}

// flipped returns the set with the result of differing turned on, or off. It reads no blob.
func (s *shardSet) flipped(offsets []uint64, on bool) *shardSet {
	numbers, parts := byShard(offsets)
	shards := make([]*shard, len(numbers))
	for i, number := range numbers {
		shards[i] = s.find(number).flipped(parts[i], on)
	}
	return s.with(numbers, shards)
}

// with returns the set with some shards replaced. An empty one is removed.
func (s *shardSet) with(numbers []uint32, shards []*shard) *shardSet {
	most := len(s.numbers) + len(numbers)
	next := &shardSet{blobs: s.blobs, numbers: make([]uint32, 0, most), shards: make([]*shard, 0, most)}
	at := 0
	for i, number := range numbers {
		for ; at < len(s.numbers) && s.numbers[at] <= number; at++ {
			if s.numbers[at] < number {
				next.add(s.numbers[at], s.shards[at])
			}
		}
		next.add(number, shards[i])
	}
	for ; at < len(s.numbers); at++ {
		next.add(s.numbers[at], s.shards[at])
	}
	return next
}

func (s *shardSet) encode() (data []byte) {
	var flips []byte
	for i, sh := range s.shards {
		if flips = flips[:0]; sh.hasFlips() {
			flips = sh.allFlips().AppendEncoded(flips)
		}
		data = store.AppendNumbers(data, uint64(s.numbers[i]), uint64(sh.count), uint64(sh.blobSize))
		if sh.blobSize > 0 {
			data = sh.blob.appendTo(data)
		}
		data = store.AppendSized(data, flips)
	}
	return data
}

func (b *blobs) decodeShardSet(data []byte) (*shardSet, error) {
	s, d := &shardSet{blobs: b}, &store.Decoder{Rest: data}
	for d.More() {
		number, sh := uint32(d.Number()), &shard{count: uint32(d.Number()), blobSize: uint32(d.Number())}
		if sh.blobSize > 0 {
			sh.blob = decodeBlobID(d)
		}
		if flips := d.Sized(); len(flips) > 0 {
			if sh.flips, _ = bitmap.Decode(flips); sh.flips == nil {
				d.Fail()
			}
		}
		s.add(number, sh)
	}
	return s, d.Err
}
