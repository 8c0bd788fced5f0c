package cluster

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/rollcall/rollcall/internal/bitmap"
)

// bytesPerFlip is about what a place takes in an encoded shard.
const bytesPerFlip = 2

// A shard is a blob, which may be missing, with some places flipped. Its contents never change.
type shard struct {
	blob     blobID
	blobSize uint32
	count    uint32
	flips    *bitmap.Shard // those that are stored with the blob's name

	// Each write since links to the shard before it, so that following the log costs nothing for each user.
	previous *shard
	offsets  []uint64
	written  uint32 // offsets in all the links

	// scratch is all the flips, if a transaction has needed them. It is changed in place, and handed on to the next link.
	scratch *bitmap.Shard
	// contents is not worth a place in the cache, since the next write replaces the shard.
	contents atomic.Pointer[weak.Pointer[bitmap.Shard]]
}

// noShard stands for a shard that a set does not have.
var noShard = new(shard)

func (s *shard) hasFlips() bool { return s.flips != nil || s.previous != nil }

func (s *shard) size() uint64 {
	return uint64(s.blobSize) + bytesPerFlip*(uint64(s.flips.Count())+uint64(s.written))
}

// flipped returns the shard with offsets turned on, or off, none of which was.
func (s *shard) flipped(offsets []uint64, on bool) *shard {
	n := uint32(len(offsets))
	next := &shard{blob: s.blob, blobSize: s.blobSize, count: s.count + n, flips: s.flips, previous: s, offsets: offsets, written: s.written + n}
	if !on {
		next.count = s.count - n
	}
	// Only a link has a scratch, and only one view has the link.
	if s.scratch != nil {
		next.scratch, s.scratch = s.scratch, nil
		flip(next.scratch, offsets)
	}
	return next
}

func flip(dst *bitmap.Shard, offsets []uint64) {
	for _, offset := range offsets {
		_, place := bitmap.Locate(offset)
		dst.Flip(place)
	}
}

// flipLinks applies the writes after an earlier link, in any order.
func (s *shard) flipLinks(dst *bitmap.Shard, after *shard) *bitmap.Shard {
	for link := s; link != after; link = link.previous {
		flip(dst, link.offsets)
	}
	return dst
}

func (s *shard) allFlips() *bitmap.Shard {
	if s.previous == nil {
		return s.flips
	}
	return s.flipLinks(s.flips.Clone(), nil)
}

// flipsForWriter is allFlips inside a transaction, valid until the next write.
func (s *shard) flipsForWriter() *bitmap.Shard {
	if s.previous == nil {
		return s.flips
	}
	if s.scratch == nil {
		s.scratch = s.allFlips()
	}
	return s.scratch
}

func (s *shard) knownContents() *bitmap.Shard {
	if kept := s.contents.Load(); kept != nil {
		return kept.Value()
	}
	return nil
}

var accumulators = sync.Pool{New: func() any { return new(bitmap.Accumulator) }}

// over returns the shard's contents, given its blob's.
func (s *shard) over(base *bitmap.Shard) *bitmap.Shard {
	switch {
	case !s.hasFlips():
		return base
	case base == nil && s.previous == nil:
		return s.flips
	}
	var known *bitmap.Shard
	link := s
	for ; link != nil; link = link.previous {
		if known = link.knownContents(); known != nil {
			break
		}
	}
	if link == s {
		return known
	}
	sum := accumulators.Get().(*bitmap.Accumulator)
	defer accumulators.Put(sum)
	if known != nil {
		sum.Load(known)
		sum.Xor(s.flipLinks(new(bitmap.Shard), link))
	} else {
		sum.Load(base)
		sum.Xor(s.allFlips())
	}
	contents := sum.Shard().Clone()
	s.contents.Store(new(weak.Make(contents)))
	return contents
}
