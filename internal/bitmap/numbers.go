package bitmap

import "math/bits"

// Numbers holds a number for each place, as one shard for each binary digit.
// The zero value is all zeros, and ready for one goroutine to use.
type Numbers struct {
	// digits[k] holds the places whose number has digit k set. Those from used on are spare.
	digits []*Accumulator
	used   int
	parts  []*Accumulator // working space, one for each digit
}

// Reset sets every number to zero and keeps the buffers.
func (n *Numbers) Reset() { n.used = 0 }

// widen makes sure that so many digits are in use.
func (n *Numbers) widen(digits int) {
	for ; n.used < digits; n.used++ {
		if n.used == len(n.digits) {
			n.digits, n.parts = append(n.digits, new(Accumulator)), append(n.parts, new(Accumulator))
		}
		n.digits[n.used].Reset()
	}
}

// Set gives the places of s a number that is not negative.
func (n *Numbers) Set(s *Shard, number int) {
	if s.Count() == 0 {
		return
	}
	n.widen(bits.Len(uint(number)))
	for k, digit := range n.digits[:n.used] {
		if number>>k&1 == 1 {
			digit.Or(s)
		} else {
			digit.AndNot(s)
		}
	}
}

// Copy gives the places of s the numbers that they have in from.
func (n *Numbers) Copy(s *Shard, from *Numbers) {
	if s.Count() == 0 {
		return
	}
	n.widen(from.used)
	for k, digit := range n.digits[:n.used] {
		if digit.AndNot(s); k < from.used {
			n.parts[0].LoadBoth(s, from.digits[k].Shard())
			digit.Or(n.parts[0].Shard())
		}
	}
}

// AtLeast sets dst to the places whose number is a positive least, or more.
func (n *Numbers) AtLeast(dst *Accumulator, least int) {
	if bits.Len(uint(least)) > n.used {
		dst.Reset()
		return
	}
	// dst holds the places whose number, cut to the digits so far, reaches least cut likewise.
	lowest := bits.TrailingZeros(uint(least))
	dst.Load(n.digits[lowest].Shard())
	for k := lowest + 1; k < n.used; k++ {
		if digit := n.digits[k].Shard(); least>>k&1 == 1 {
			dst.And(digit)
		} else {
			dst.Or(digit)
		}
	}
}

// Histogram adds to counts[v] how many places have the number v, for each v but zero.
func (n *Numbers) Histogram(counts []uint64) {
	for top := range n.used {
		// These are the places whose highest digit is top.
		part := n.parts[top]
		part.Load(n.digits[top].Shard())
		for _, higher := range n.digits[top+1 : n.used] {
			part.AndNot(higher.Shard())
		}
		n.split(part, top, 1<<top, counts)
	}
}

// split counts places that agree with number from that digit up, and uses them up.
func (n *Numbers) split(places *Accumulator, digit, number int, counts []uint64) {
	left := places.Shard().Count()
	for k := digit - 1; k >= 0 && left > 0; k-- {
		ones := n.parts[k]
		ones.LoadBoth(places.Shard(), n.digits[k].Shard())
		if left -= ones.Shard().Count(); k > 0 {
			places.AndNot(ones.Shard())
		}
		n.split(ones, k, number|1<<k, counts)
	}
	if left > 0 {
		counts[number] += uint64(left)
	}
}
