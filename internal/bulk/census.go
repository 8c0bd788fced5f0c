package bulk

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// A Census counts distinct users without a store, by their 64-bit hashes. When
// those outgrow its memory it keeps a random share of them, and estimates.
type Census struct {
	seed    maphash.Seed
	hashes  []uint64
	limit   int
	highest uint64 // of the hashes that are kept
}

// NewCensus returns a census that holds about that many bytes.
func NewCensus(limit int64) *Census {
	return &Census{seed: maphash.MakeSeed(), limit: int(min(limit, maxBufferBytes) / 8), highest: math.MaxUint64}
}

// Add takes in users. No text may be one of the numbers in decimal.
func (c *Census) Add(numbers []uint64, texts []string) {
	for _, n := range numbers {
		c.add(maphash.Comparable(c.seed, n))
	}
	for _, text := range texts {
		c.add(maphash.String(c.seed, text))
	}
}

func (c *Census) add(hash uint64) {
	if hash > c.highest {
		return
	}
	if c.hashes = append(c.hashes, hash); len(c.hashes) < c.limit {
		return
	}
	if c.compact(); len(c.hashes) > c.limit/2 {
		c.highest /= 2
		kept, _ := slices.BinarySearch(c.hashes, c.highest+1)
		c.hashes = c.hashes[:kept]
	}
}

func (c *Census) compact() {
	slices.Sort(c.hashes)
	c.hashes = slices.Compact(c.hashes)
}

// Count returns the number of users, and whether that is an estimate.
func (c *Census) Count() (users uint64, estimated bool) {
	c.compact()
	halvings := bits.LeadingZeros64(c.highest)
	return uint64(len(c.hashes)) << halvings, halvings > 0
}
