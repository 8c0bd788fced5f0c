package bitmap

// A Tally counts, for each place, how many shards hold it. The zero value is
// empty and ready for one goroutine to use.
type Tally struct {
	Numbers
	carries [2]Accumulator
}

// Add adds one to the count of each place of s.
func (t *Tally) Add(s *Shard) {
	for k := 0; s.Count() > 0; k++ {
		t.widen(k + 1)
		carry := &t.carries[k%2]
		carry.Load(s)
		carry.And(t.digits[k].Shard())
		t.digits[k].Xor(s)
		s = carry.Shard()
	}
}
