package bitmap

import (
	"runtime"
	"unsafe"
)

// A Prefetcher loads the memory of many places into the processor's cache at
// once. Testing them one by one would wait for each miss in turn, and a miss
// costs as much as a hundred tests. The zero value is ready to use.
type Prefetcher struct {
	wanted [PrefetchGroup]*uint16
	n      int
}

// PrefetchGroup is how many places a [Prefetcher] takes before each Fetch: many,
// but few enough to stay in the first cache.
const PrefetchGroup = 128

// Add notes a place of a shard, which may be nil.
func (p *Prefetcher) Add(s *Shard, place uint32) {
	b := s.block(int(place >> blockBits))
	if b == nil {
		return
	}
	if v := uint16(place); b.words != nil {
		p.wanted[p.n] = (*uint16)(unsafe.Pointer(&b.words[v>>6]))
	} else {
		p.wanted[p.n] = &b.array[likelyIndex(b.array, v)]
	}
	p.n++
}

// Fetch loads what was noted, and forgets it.
func (p *Prefetcher) Fetch() {
	var sum uint16
	for _, address := range p.wanted[:p.n] {
		sum += *address
	}
	runtime.KeepAlive(sum)
	p.n = 0
}
