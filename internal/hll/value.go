package hll

import (
	"encoding/binary"
	"errors"
)

const (
	indexBits     = 14
	registerCount = 1 << indexBits
	registerBits  = 6
	registerMask  = 1<<registerBits - 1

	magic      = "HYLL"
	encodingAt = 4
	// HeaderSize is the length of what comes before the registers.
	HeaderSize = 16

	encodingDense  = 0
	encodingSparse = 1

	// staleBit, in the byte at staleAt, disowns the cached count.
	staleAt  = HeaderSize - 1
	staleBit = 0x80
)

// CacheAt is the offset in a value of the bytes that [CacheBytes] returns.
const CacheAt = 8

// StandardError is the relative standard error of a count: 1.04/√16384.
const StandardError = 1.04 / 128

// The texts are Redis's replies, error code included.
var (
	// ErrNotHLL means that a value's header is wrong, or a dense value's length.
	ErrNotHLL = errors.New("WRONGTYPE Key is not a valid HyperLogLog string value.") //nolint:revive,staticcheck // Redis's text
	// ErrCorrupt means that a sparse value's runs do not add up to the registers.
	ErrCorrupt = errors.New("INVALIDOBJ Corrupted HLL object detected")
)

// New returns what PFADD with no elements leaves in a new key.
func New() []byte {
	value := make([]byte, HeaderSize, HeaderSize+2)
	copy(value, magic)
	value[encodingAt], value[staleAt] = encodingSparse, staleBit
	return appendRun(value, 0, registerCount)
}

// Is reports whether value has a valid header. It may still be corrupt.
func Is(value []byte) bool {
	if len(value) < HeaderSize || string(value[:len(magic)]) != magic {
		return false
	}
	return value[encodingAt] == encodingSparse || isDense(value) && len(value) == denseSize
}

func isDense(value []byte) bool { return value[encodingAt] == encodingDense }
func isStale(value []byte) bool { return value[staleAt]&staleBit != 0 }

// Count estimates how many distinct elements were added to value. Unless the
// answer was cached, PFCOUNT goes on to write CacheBytes(n) at CacheAt.
func Count(value []byte) (n uint64, cached bool, err error) {
	if !Is(value) {
		return 0, false, ErrNotHLL
	}
	if !isStale(value) {
		return binary.LittleEndian.Uint64(value[CacheAt:]), true, nil
	}
	if isDense(value) {
		return countDense(value), false, nil
	}
	var h histogram
	if err := h.addSparse(value); err != nil {
		return 0, false, err
	}
	return h.estimate(), false, nil
}

// CacheBytes returns the part of a header that caches the count n.
func CacheBytes(n uint64) (cache [8]byte) {
	binary.LittleEndian.PutUint64(cache[:], n)
	return cache
}
