package hll

import (
	"encoding/binary"
	"math/bits"
)

const (
	hashSeed       = 0xadc83b19
	hashMultiplier = 0xc6a4a7935bd1e995
	hashShift      = 47

	// maxRank is the rank of a hash with no bit set above its index.
	maxRank = 64 - indexBits + 1
)

// locate returns the register that an element falls in, and its rank.
func locate(element []byte) (index int, rank uint8) {
	h := murmur64A(element)
	return int(h % registerCount), uint8(bits.TrailingZeros64(h>>indexBits|1<<(maxRank-1)) + 1)
}

// murmur64A is Austin Appleby's MurmurHash64A.
func murmur64A(data []byte) uint64 {
	h := hashSeed ^ uint64(len(data))*hashMultiplier
	for ; len(data) >= 8; data = data[8:] {
		word := foldHigh(binary.LittleEndian.Uint64(data)*hashMultiplier) * hashMultiplier
		h = (h ^ word) * hashMultiplier
	}
	if len(data) > 0 {
		for i, b := range data {
			h ^= uint64(b) << (8 * i & 63)
		}
		h *= hashMultiplier
	}
	return foldHigh(foldHigh(h) * hashMultiplier)
}

func foldHigh(x uint64) uint64 { return x ^ x>>hashShift }
