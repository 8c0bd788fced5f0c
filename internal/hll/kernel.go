package hll

import "encoding/binary"

// A kernelSet is one implementation of the inner loops. Its merge raises each
// register of dst to the rank in src, and its tally fills in a zero histogram.
//
// They are methods rather than function values, through which 16 KiB of
// registers would escape to the heap on every count.
type kernelSet string

const plainKernels kernelSet = "go"

// kernels is the fastest set that this processor runs.
var kernels = supportedKernels()[0]

// eachByte, times a byte, repeats it across a word.
const eachByte = 0x01010101_01010101

func mergePlain(dst *registers, src *packed) {
	const topBits = 0x80 * eachByte
	for i := range registerCount / 8 {
		from, to := src[6*i:][:6], dst[8*i:][:8]
		a := spread(uint64(binary.LittleEndian.Uint32(from)) | uint64(binary.LittleEndian.Uint16(from[4:]))<<32)
		b := binary.LittleEndian.Uint64(to)
		// Each byte is 128+a-b, so it keeps its top bit where a is at least b.
		excess := (a | topBits) - b
		higher := excess & topBits
		binary.LittleEndian.PutUint64(to, b+excess&(higher-higher>>7))
	}
}

func tallyPlain(h *histogram, r *registers) {
	// Neighbours often have the same rank. Separate tables keep an increment
	// from waiting for the one before.
	var tables [4]histogram
	for i := 0; i < registerCount-3; i += 4 {
		tables[0][r[i]&registerMask]++
		tables[1][r[i+1]&registerMask]++
		tables[2][r[i+2]&registerMask]++
		tables[3][r[i+3]&registerMask]++
	}
	for rank := range h {
		h[rank] = tables[0][rank] + tables[1][rank] + tables[2][rank] + tables[3][rank]
	}
}
