package workload

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// A stream is a sequence of random words from the wyrand generator. A year at
// full scale takes five billion of them, and unlike the generators of
// math/rand/v2 this one inlines to a single multiplication.
type stream uint64

// newStream returns a stream that is unrelated to those with other arguments.
func newStream(seed uint64, purpose string, day int) stream {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, day, purpose))
	return stream(binary.LittleEndian.Uint64(sum[:]))
}

// half returns a word in which each bit is set with a chance of 1/2.
func (s *stream) half() uint64 {
	*s += 0xa0761d6478bd642f
	hi, lo := bits.Mul64(uint64(*s), uint64(*s)^0xe7037ed1a0b428db)
	return hi ^ lo
}

// quarter returns a word in which each bit is set with a chance of 1/4.
func (s *stream) quarter() uint64 {
	return s.half() & s.half() //nolint:staticcheck // each call draws a new word
}

// eighth returns a word in which each bit is set with a chance of 1/8.
func (s *stream) eighth() uint64 {
	return s.quarter() & s.half()
}
