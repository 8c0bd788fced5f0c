package local

import (
	"math/bits"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"
)

const (
	// missesBeforeFilter spares a process that only meets a few new ids the cost of building one.
	missesBeforeFilter = 4096
	// namesPerMiss are read into the filter after each miss that it could not yet answer, so that nobody waits for all of them.
	namesPerMiss = 256
	// namesPerWord lets about one missing name in fifty through.
	namesPerWord = 6
	// filterHeadroom is how many times the present names a new filter has room for.
	filterHeadroom = 4
)

// nameFilter is a Bloom filter of the dictionary's ids that are not in memory.
// Most ids of a large load are new, and Pebble takes microseconds to say so.
// It is filled from the disk in order, and by each eviction.
type nameFilter struct {
	misses int
	words  []uint64
	// It has the names before filledTo, or all of them if full.
	filledTo string
	full     bool
}

func (f *nameFilter) locate(name string) (word *uint64, mask uint64) {
	hash := xxh3.HashString(name)
	at, _ := bits.Mul64(hash, uint64(len(f.words)))
	return &f.words[at], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (f *nameFilter) add(name string) {
	if f.words != nil {
		word, mask := f.locate(name)
		*word |= mask
	}
}

func (f *nameFilter) excludes(name string) bool {
	if !f.full && name >= f.filledTo {
		return false
	}
	word, mask := f.locate(name)
	return *word&mask != mask
}

// noteMiss does a little towards the filter, after the disk was asked for a name that it lacks.
func (t *spaceTable) noteMiss(d *disk, maxBytes int64) error {
	f := &t.filter
	if f.misses++; f.misses < missesBeforeFilter {
		return nil
	}
	if have, needed := int64(len(f.words)), t.count.Keys/namesPerWord+1; have < min(needed, maxBytes/8) {
		*f = nameFilter{misses: f.misses, words: make([]uint64, min(filterHeadroom*needed, maxBytes/8))}
	}
	if f.full || f.words == nil {
		return nil
	}
	_, end := spaceRange(recordPrefix, t.space)
	return d.iterate(appendRecordKey(nil, t.space.Key(f.filledTo)), end, func(it *pebble.Iterator) error {
		more := it.First()
		for n := 0; more && n < namesPerMiss; n, more = n+1, it.Next() {
			f.add(string(it.Key()[2:]))
		}
		if f.full = !more && it.Error() == nil; more {
			f.filledTo = parseRecordKey(it.Key()).Name
		}
		return nil
	})
}
