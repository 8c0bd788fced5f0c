package cluster

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// flushBytes of blobs share one wait for the replicas.
	flushBytes = 4 << 20
	// maxInlinePlaces in a shard take less room in its record than a key's overhead.
	maxInlinePlaces = 48
)

// A stage writes the blobs of one run. The log knows of the run before any of
// them exists, so that they are deleted if their writer dies.
type stage struct {
	log   log
	blobs *blobs
	run   run

	mu          sync.Mutex // guards the fields below
	count       uint32
	queued      []redisnet.Command
	queuedBytes int
	reserved    bool
	handedOver  bool // to the log, or given up
	err         error
}

// NewStage implements [store.Store].
func (s *Store) NewStage() store.Stage { return s.newStage() }

func (s *Store) newStage() *stage {
	return &stage{log: s.log, blobs: s.blobs, run: run(rand.Uint64() | 1)}
}

// add writes the pieces as consecutive blobs, and returns the first.
func (st *stage) add(pieces ...[]byte) (blobID, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	first := blobID{st.run, st.count}
	for _, piece := range pieces {
		st.queued = append(st.queued, redisnet.NewCommand("SET", st.blobs.key(blobID{st.run, st.count}), redisnet.Binary(sealed(piece))))
		st.count++
		if st.queuedBytes += len(piece); st.queuedBytes >= flushBytes {
			st.flush()
		}
	}
	return first, st.err
}

// parcel moves data to blobs if it is longer than maxInline.
func (st *stage) parcel(data []byte, maxInline int) (parcel, error) {
	if len(data) <= maxInline {
		return parcel{inline: data}, nil
	}
	pieces := slices.Collect(slices.Chunk(data, maxBlobBytes))
	first, err := st.add(pieces...)
	return parcel{pieces: blobRange{first, uint32(len(pieces))}}, err
}

// shard stores contents that are not empty.
func (st *stage) shard(contents *bitmap.Shard) (*shard, error) {
	count := uint32(contents.Count())
	if count <= maxInlinePlaces {
		return &shard{flips: contents.Packed(), count: count}, nil
	}
	data := contents.AppendEncoded(nil)
	id, err := st.add(data)
	return &shard{blob: id, blobSize: uint32(len(data)), count: count}, err
}

func (st *stage) Flush() error {
	st.mu.Lock()
	defer st.mu.Unlock()
	if len(st.queued) > 0 {
		st.flush()
	}
	return st.err
}

// reserveAndFlush is Flush that makes the run known to the log even if it has no blobs.
func (st *stage) reserveAndFlush() error {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.flush()
	return st.err
}

func (st *stage) flush() {
	if st.err == nil {
		st.err = st.log.do(replicated, "reserve", st.run.String(), number(uint64(st.count)), flag(!st.reserved))
		st.reserved = true
	}
	if st.err == nil && len(st.queued) > 0 {
		_, st.err = st.blobs.router.DoReplicated(st.queued...)
	}
	st.queued, st.queuedBytes = nil, 0
}

// written returns the stage's blobs, if a transaction may still publish them.
func (st *stage) written() (_ blobRange, ok bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return blobRange{blobID{run: st.run}, st.count}, !st.handedOver && len(st.queued) == 0 && st.err == nil
}

// handOver notes that the run is no longer the stage's, and reports whether it still was.
func (st *stage) handOver() bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	held := st.reserved && !st.handedOver
	st.handedOver = true
	return held
}

// Close leaves the deleting to a fold. The log ignores it if the run was published after all.
func (st *stage) Close() {
	if st.handOver() {
		_ = st.log.do(hinted, "abandon", st.run.String()) // Otherwise it goes with this process's lease.
	}
}

func (st *stage) NewBuilder() store.Builder { return &builder{stage: st} }

type builder struct {
	stage *stage

	mu     sync.Mutex // guards the fields below
	shards []numberedShard
	length uint64
}

type numberedShard struct {
	number uint32
	*shard
}

func (b *builder) Put(number uint32, contents *bitmap.Shard) error {
	if contents.Count() == 0 {
		return nil
	}
	stored, err := b.stage.shard(contents)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shards, b.length = append(b.shards, numberedShard{number, stored}), max(b.length, lengthThrough(number, contents))
	return err
}

// lengthThrough returns the length of a string that ends with a shard's last place.
func lengthThrough(number uint32, contents *bitmap.Shard) uint64 {
	return bitmap.Offset(number, contents.Last())/8 + 1
}

func (b *builder) Finish() store.Bitmap {
	slices.SortFunc(b.shards, func(x, y numberedShard) int { return cmp.Compare(x.number, y.number) })
	staged := stagedBitmap{&shardSet{blobs: b.stage.blobs}, b.stage, b.length}
	for _, s := range b.shards {
		staged.add(s.number, s.shard)
	}
	return staged
}

// A stagedBitmap can become a key's without a copy.
type stagedBitmap struct {
	*shardSet
	stage  *stage
	length uint64
}
