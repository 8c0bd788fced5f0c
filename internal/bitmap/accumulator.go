package bitmap

import "slices"

const (
	// maxMerged is the most values that are combined as arrays. Sorting more
	// costs more than clearing and counting 8 KiB.
	maxMerged = 32
	// maxProbed is the count below which an intersection goes on as an array. A
	// block has 128 cache lines, so probing then reads fewer than half of them.
	maxProbed = 64
)

// An Accumulator is a shard under construction. It copies an operand only when
// it must, so operands may not change while it is in use; another accumulator's
// [Accumulator.Shard] is the exception. The zero value is empty and ready for
// one goroutine to use.
type Accumulator struct {
	blocks  [shardBlocks]block // those outside present are garbage
	present blockMask

	// Each block's own buffers, made on first use.
	words  [shardBlocks]*words
	arrays [shardBlocks][]uint16

	// Working space of one operation.
	dense    []*words
	sparse   []*block
	rejected []uint16
	sieve    Sieve
	view     Shard
}

// Reset empties the accumulator and keeps its buffers.
func (a *Accumulator) Reset() { a.present = 0 }

// Empty reports whether the accumulator holds nothing.
func (a *Accumulator) Empty() bool { return a.present == 0 }

// Shard returns the contents, which are valid until the accumulator next
// changes. [Shard.Clone] keeps them.
func (a *Accumulator) Shard() *Shard {
	a.view = Shard{blocks: a.view.blocks[:0]}
	for i := range a.present.all() {
		a.view.push(i, a.blocks[i])
	}
	return &a.view
}

// Load replaces the contents with s.
func (a *Accumulator) Load(s *Shard) {
	a.Reset()
	for i := range s.mask().all() {
		a.take(i, s.block(i))
	}
}

// AddWords adds place 64i+k for each set bit k of bits[i]. There are at most
// [ShardWords] of them.
func (a *Accumulator) AddWords(bits []uint64) {
	for i := 0; len(bits) > 0; i++ {
		n := min(len(bits), blockWords)
		w := a.ownWords(i)
		for k, word := range bits[:n] {
			w[k] |= word
		}
		a.recount(i)
		bits = bits[n:]
	}
}

// AddPlaces adds places, which may come in any order and repeat.
func (a *Accumulator) AddPlaces(places []uint32) {
	if len(places) <= maxMerged*shardBlocks {
		var few Shard
		for _, place := range places {
			if !few.Has(place) {
				few.Flip(place)
			}
		}
		a.Or(&few)
		return
	}
	for i := range shardBlocks {
		a.ownWords(i)
	}
	for _, place := range places {
		a.words[place>>blockBits%shardBlocks][place>>6%blockWords] |= 1 << (place & 63)
	}
	for i := range shardBlocks {
		a.recount(i)
	}
}

// Or adds the places of all the shards.
func (a *Accumulator) Or(shards ...*Shard) {
	var touched blockMask
	for _, s := range shards {
		touched |= s.mask()
	}
	for i := range touched.all() {
		if only := a.gather(i, shards); only != nil {
			a.take(i, only)
		} else if !a.orSmallArrays(i) {
			a.orIntoWords(i)
		}
	}
}

// gather sorts block i of the accumulator and of the shards into a.dense and
// a.sparse. If just one of them has that block, it returns it.
func (a *Accumulator) gather(i int, shards []*Shard) (only *block) {
	a.dense, a.sparse = a.dense[:0], a.sparse[:0]
	add := func(b *block) {
		if only = b; b.words != nil {
			a.dense = append(a.dense, b.words)
		} else {
			a.sparse = append(a.sparse, b)
		}
	}
	if a.present.has(i) {
		add(&a.blocks[i])
	}
	for _, s := range shards {
		if b := s.block(i); b != nil {
			add(b)
		}
	}
	if len(a.dense)+len(a.sparse) > 1 {
		return nil
	}
	return only
}

func (a *Accumulator) orSmallArrays(i int) (done bool) {
	total := 0
	for _, b := range a.sparse {
		total += len(b.array)
	}
	if len(a.dense) > 0 || total > maxMerged {
		return false
	}
	// The accumulator's own array comes first, so appending cannot overrun it.
	merged := a.arrayBuffer(i, total)[:0]
	for _, b := range a.sparse {
		merged = append(merged, b.array...)
	}
	slices.Sort(merged)
	a.setArray(i, slices.Compact(merged))
	return true
}

func (a *Accumulator) orIntoWords(i int) {
	w := a.wordBuffer(i)
	if len(a.dense) == 0 {
		clear(w[:])
	} else if count := kernels.or(w, a.dense); len(a.sparse) == 0 {
		a.setWords(i, count)
		return
	}
	for _, b := range a.sparse {
		w.setAll(b.array)
	}
	a.recount(i)
}

// And keeps the places that all the shards hold.
func (a *Accumulator) And(shards ...*Shard) {
	for _, s := range shards {
		a.present &= s.mask()
	}
	for i := range a.present.all() {
		if b := &a.blocks[i]; b.words != nil && b.count <= maxProbed {
			a.setArray(i, appendBits(a.arrayBuffer(i, int(b.count))[:0], b.words, int(b.count), 0))
		}
		if a.gather(i, shards); len(a.sparse) == 0 {
			a.setWords(i, kernels.and(a.wordBuffer(i), a.dense))
			continue
		}
		for _, s := range shards {
			if a.present.has(i) {
				a.andBlock(i, s.block(i))
			}
		}
	}
}

// LoadBoth replaces the contents with the places that two shards share. Neither may be its own.
func (a *Accumulator) LoadBoth(first, second *Shard) {
	a.present = first.mask() & second.mask()
	for i := range a.present.all() {
		a.blocks[i] = *first.block(i) // Only borrowed: And rewrites each block into its own buffers.
	}
	a.And(second)
}

func (a *Accumulator) andBlock(i int, other *block) {
	switch own := &a.blocks[i]; {
	case own.words == nil:
		a.filter(i, own.array, other, true)
	case other.words == nil:
		a.filter(i, other.array, own, true)
	default:
		a.setWords(i, a.foldPair(kernels.and, i, own.words, other.words))
	}
}

// AndNot removes the places that s holds.
func (a *Accumulator) AndNot(s *Shard) {
	for i := range (a.present & s.mask()).all() {
		switch own, other := &a.blocks[i], s.block(i); {
		case own.words == nil:
			a.filter(i, own.array, other, false)
		case other.words != nil:
			a.setWords(i, a.foldPair(kernels.notAnd, i, other.words, own.words))
		default:
			w, count := a.ownWords(i), own.count
			for _, v := range other.array {
				count -= int32(w.bit(v))
				w[v>>6] &^= 1 << (v & 63)
			}
			a.setWords(i, count)
		}
	}
}

// Xor keeps the places that either the accumulator or s holds, but not both.
func (a *Accumulator) Xor(s *Shard) {
	for i := range s.mask().all() {
		switch own, other := &a.blocks[i], s.block(i); {
		case !a.present.has(i):
			a.take(i, other)
		case own.words != nil && other.words != nil:
			a.setWords(i, a.foldPair(kernels.xor, i, own.words, other.words))
		case other.words != nil:
			a.setWords(i, a.foldPair(kernels.xor, i, a.ownWords(i), other.words))
		case own.words == nil && own.count+other.count <= maxMerged:
			a.xorSmallArrays(i, other.array)
		default:
			w, count := a.ownWords(i), own.count
			for _, v := range other.array {
				count += int32(1 - 2*w.bit(v))
				w[v>>6] ^= 1 << (v & 63)
			}
			a.setWords(i, count)
		}
	}
}

func (a *Accumulator) xorSmallArrays(i int, other []uint16) {
	own := a.blocks[i].array
	b := block{array: append(a.arrayBuffer(i, len(own)+len(other))[:0], own...)}
	for _, v := range other {
		b.flip(v)
	}
	a.setArray(i, b.array)
}

// filter makes block i the values that b holds (or lacks).
func (a *Accumulator) filter(i int, values []uint16, b *block, held bool) {
	kept := a.arrayBuffer(i, len(values))
	a.rejected = slices.Grow(a.rejected[:0], len(values))[:len(values)]
	if held {
		a.setArray(i, kept[:sift(&a.sieve, b, values, kept, a.rejected)])
	} else {
		a.setArray(i, kept[:len(values)-sift(&a.sieve, b, values, a.rejected, kept)])
	}
}

func (a *Accumulator) foldPair(f fold, i int, first, second *words) int32 {
	a.dense = append(a.dense[:0], first, second)
	return f(a.wordBuffer(i), a.dense)
}

// take makes block i equal to b, which is not the accumulator's own.
func (a *Accumulator) take(i int, b *block) {
	switch {
	case !b.scratch:
		a.set(i, *b)
	case b.words != nil:
		*a.wordBuffer(i) = *b.words
		a.setWords(i, b.count)
	default:
		a.setArray(i, append(a.arrayBuffer(i, len(b.array))[:0], b.array...))
	}
}

// ownWords moves block i's contents into its word buffer and returns that.
func (a *Accumulator) ownWords(i int) *words {
	w := a.wordBuffer(i)
	switch b := &a.blocks[i]; {
	case !a.present.has(i):
		clear(w[:])
	case b.words == nil:
		clear(w[:])
		w.setAll(b.array)
	case b.words != w:
		*w = *b.words
	}
	return w
}

func (a *Accumulator) wordBuffer(i int) *words {
	if a.words[i] == nil {
		a.words[i] = new(words)
	}
	return a.words[i]
}

func (a *Accumulator) arrayBuffer(i, n int) []uint16 {
	if cap(a.arrays[i]) < n {
		a.arrays[i] = make([]uint16, max(n, 2*cap(a.arrays[i])))
	}
	return a.arrays[i][:n]
}

// recount makes block i whatever its word buffer now holds.
func (a *Accumulator) recount(i int) {
	a.dense = append(a.dense[:0], a.words[i])
	a.setWords(i, kernels.or(a.words[i], a.dense))
}

func (a *Accumulator) setWords(i int, count int32) {
	a.set(i, block{words: a.words[i], count: count, scratch: true})
}

func (a *Accumulator) setArray(i int, array []uint16) {
	a.set(i, block{array: array, count: int32(len(array)), scratch: true})
}

func (a *Accumulator) set(i int, b block) {
	a.blocks[i] = b
	if a.present |= 1 << i; b.count == 0 {
		a.present &^= 1 << i
	}
}
