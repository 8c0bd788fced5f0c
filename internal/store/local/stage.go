package local

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// maxTableBytes bounds what Pebble rewrites when it drops one deleted blob.
const maxTableBytes = 32 << 20

// runWriter writes the blobs of one run.
type runWriter struct {
	run   run
	count uint32
	out   sortedWriter
}

// write returns the slot of a shard, which it makes a blob unless it is small.
func (w *runWriter) write(shard *bitmap.Shard, encoded []byte) (slot, error) {
	if fitsInRecord(shard) {
		return encodedSlot(encoded, shard.Count()), nil
	}
	b := &blob{id: blobID{w.run, w.count}, size: uint32(len(encoded)), count: uint32(shard.Count())}
	w.count++
	if w.out.set(b.id.key(), encoded); w.out.size > maxTableBytes {
		return slot{blob: b}, w.flush()
	}
	return slot{blob: b}, w.out.err
}

// flush needs no sync: what refers to the blobs is committed after them.
func (w *runWriter) flush() error { return w.out.commit(pebble.NoSync) }

// stage implements [store.Stage].
type stage struct {
	s       *Store
	session *session
	mu      sync.Mutex // guards the fields below, and the stage's builders
	// blobs is read without mu when it is published, by which time it is flushed.
	blobs runWriter
	err   error
}

// NewStage implements [store.Store].
func (s *Store) NewStage() store.Stage {
	in := s.shared.Load()
	return &stage{s: s, session: in, blobs: runWriter{run: in.garbage.openRun(), out: sortedWriter{disk: in.disk}}}
}

func (st *stage) NewBuilder() store.Builder { return &builder{stage: st} }

func (st *stage) Flush() error {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.err = cmp.Or(st.err, st.blobs.flush())
	return st.err
}

func (st *stage) Close() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.blobs.out.discard()
	st.session.garbage.abandon(st.blobs.run)
}

type builder struct {
	stage  *stage
	shards []numberedSlot
}

var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (b *builder) Put(number uint32, shard *bitmap.Shard) error {
	if shard.Count() == 0 {
		return nil
	}
	st := b.stage
	if st.s.diskIsLow.Load() {
		return store.ErrDiskFull
	}
	encoded := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(encoded)
	*encoded = shard.AppendEncoded((*encoded)[:0])

	st.mu.Lock()
	defer st.mu.Unlock()
	if st.err == nil {
		var sl slot
		sl, st.err = st.blobs.write(shard, *encoded)
		b.shards = append(b.shards, numberedSlot{number, sl})
	}
	return st.err
}

func (b *builder) Finish() store.Bitmap {
	slices.SortFunc(b.shards, func(x, y numberedSlot) int { return cmp.Compare(x.number, y.number) })
	set := &shardSet{cache: b.stage.session.blobs, stage: b.stage}
	set.insert(b.shards)
	b.shards = nil
	return set.freeze()
}
