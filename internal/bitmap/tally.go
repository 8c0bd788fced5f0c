package bitmap

// TallyBatch is the most shards that a [Tally] adds at once. A full batch takes
// about one pass for each, and a single shard one for each digit.
const TallyBatch = 16

// A Tally counts, for each place, how many shards hold it. The zero value is
// empty and ready for one goroutine to use.
type Tally struct {
	Numbers

	// Working space for dense blocks.
	addends    []block
	carryWords [TallyBatch / 2]words
	// And for the others.
	sparse  Shard
	carries [2]Accumulator
}

// noWords is the second addend of one that has no partner.
var noWords = block{words: new(words)}

// Add adds one to the count of each place of each shard. There are at most [TallyBatch].
func (t *Tally) Add(shards ...*Shard) {
	for i := range shardBlocks {
		t.addends = t.addends[:0]
		for _, s := range shards {
			if b := s.block(i); b != nil && b.words != nil {
				t.addends = append(t.addends, *b)
			}
		}
		t.addDense(i)
	}
	for _, s := range shards {
		t.sparse = Shard{blocks: t.sparse.blocks[:0]}
		for i := range s.mask().all() {
			if b := s.block(i); b.words == nil {
				t.sparse.push(i, *b)
			}
		}
		t.addSparse(&t.sparse)
	}
}

// addDense is carry-save addition in block i: each pair of addends goes into a
// digit in one pass, and leaves one addend for the next digit.
func (t *Tally) addDense(i int) {
	for k, addends := 0, t.addends; len(addends) > 0; k++ {
		t.widen(k + 1)
		digit, count := t.digits[k].ownWords(i), int32(0)
		if t.digits[k].present.has(i) {
			count = t.digits[k].blocks[i].count
		}
		if len(addends)%2 == 1 {
			addends = append(addends, noWords)
		}
		carries := addends[:0]
		for ; len(addends) > 0; addends = addends[2:] {
			a, b, carry := addends[0], addends[1], &t.carryWords[len(carries)]
			total := count + a.count + b.count
			if count = kernels.add(digit, carry, a.words, b.words); count < total {
				carries = append(carries, block{words: carry, count: (total - count) / 2})
			}
		}
		t.digits[k].setWords(i, count)
		addends = carries
	}
}

func (t *Tally) addSparse(s *Shard) {
	for k := 0; s.Count() > 0; k++ {
		t.widen(k + 1)
		carry := &t.carries[k%2]
		carry.LoadBoth(s, t.digits[k].Shard())
		t.digits[k].Xor(s)
		s = carry.Shard()
	}
}
