package bitmap

import "math/bits"

// A fold combines one or more blocks into dst, which may be one of them, and
// returns how many bits the result has. It reads all sources in step, which
// keeps several memory streams in flight.
type fold func(dst *words, sources []*words) int32

// kernelSet is one implementation of the inner loops.
type kernelSet struct {
	name         string
	or, and, xor fold
	// notAnd takes two sources, and keeps what the second has and the first lacks.
	notAnd fold
	// meet counts the bits that two blocks share, and marks the words that hold them.
	meet func(a, b *words, marked *wordMask) int32
	// add is a full adder for each bit: it adds a and b to digit, and returns how
	// many bits that then has. Carry may be a or b.
	add func(digit, carry, a, b *words) int32
}

var plainKernels = kernelSet{name: "go", or: orPlain, and: andPlain, xor: xorPlain, notAnd: notAndPlain, meet: meetPlain, add: addPlain}

// kernels is the fastest set that this processor runs.
var kernels = supportedKernels()[0]

// KernelName names the instructions in use: "avx512", "avx2" or "go".
func KernelName() string { return kernels.name }

func countWords(w *words) int32 {
	count := 0
	for _, word := range w {
		count += bits.OnesCount64(word)
	}
	return int32(count)
}

// The plain folds take four words at a time, so that the loop over sources is
// paid once for the four. They are spelled out because Go does not inline an
// operator passed as a function.

func store4(dst *words, i int, a, b, c, d uint64) int {
	dst[i], dst[i+1], dst[i+2], dst[i+3] = a, b, c, d
	return bits.OnesCount64(a) + bits.OnesCount64(b) + bits.OnesCount64(c) + bits.OnesCount64(d)
}

func orPlain(dst *words, sources []*words) int32 {
	count := 0
	for i := 0; i < blockWords-3; i += 4 {
		var a, b, c, d uint64
		for _, w := range sources {
			a, b, c, d = a|w[i], b|w[i+1], c|w[i+2], d|w[i+3]
		}
		count += store4(dst, i, a, b, c, d)
	}
	return int32(count)
}

func andPlain(dst *words, sources []*words) int32 {
	count := 0
	for i := 0; i < blockWords-3; i += 4 {
		a, b, c, d := ^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)
		for _, w := range sources {
			a, b, c, d = a&w[i], b&w[i+1], c&w[i+2], d&w[i+3]
		}
		count += store4(dst, i, a, b, c, d)
	}
	return int32(count)
}

func xorPlain(dst *words, sources []*words) int32 {
	count := 0
	for i := 0; i < blockWords-3; i += 4 {
		var a, b, c, d uint64
		for _, w := range sources {
			a, b, c, d = a^w[i], b^w[i+1], c^w[i+2], d^w[i+3]
		}
		count += store4(dst, i, a, b, c, d)
	}
	return int32(count)
}

func notAndPlain(dst *words, sources []*words) int32 {
	without, from := sources[0], sources[1]
	for i := range dst {
		dst[i] = from[i] &^ without[i]
	}
	return countWords(dst)
}

// wordMask has one bit for each word of a block.
type wordMask [blockWords / 64]uint64

func meetPlain(a, b *words, marked *wordMask) int32 {
	count := 0
	for i := range marked {
		var marks uint64
		for k := range 64 {
			shared := a[i*64+k] & b[i*64+k]
			count += bits.OnesCount64(shared)
			marks = marks>>1 | (shared|-shared)&(1<<63)
		}
		marked[i] = marks
	}
	return int32(count)
}

func addPlain(digit, carry, a, b *words) int32 {
	for i, d := range digit {
		one := a[i] ^ b[i]
		digit[i], carry[i] = d^one, a[i]&b[i]|d&one
	}
	return countWords(digit)
}
