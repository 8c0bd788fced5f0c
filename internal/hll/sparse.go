package hll

import (
	"encoding/binary"
)

// A sparse body is a sequence of runs, each of registers with the same rank.
// Ranks and lengths are stored less one.
//
//	00llllll           up to 64 empty registers
//	01llllll llllllll  up to 16,384 empty registers
//	1rrrrrll           up to 4 registers of a rank up to 32
const (
	longEmptyTag = 0x40
	rankedTag    = 0x80

	maxShortEmptyRun = 64
	maxRankedRun     = 4
	maxSparseRank    = 32

	// maxSparseSize is Redis's default hll-sparse-max-bytes. It counts the header.
	maxSparseSize = 3000
)

type run struct {
	at, size      int // its bytes in the value
	first, length int // its registers
}

func (r run) endAt() int    { return r.at + r.size }
func (r run) endIndex() int { return r.first + r.length }

// rankIn returns the rank of the run's registers.
func (r run) rankIn(value []byte) uint8 {
	if value[r.at] < rankedTag {
		return 0
	}
	return value[r.at]&^rankedTag>>2 + 1
}

// beforeRuns is the run of nothing that the first run follows.
var beforeRuns = run{at: HeaderSize}

// next decodes the run after r, if the value holds a whole one.
func (r run) next(value []byte) (run, bool) {
	size, length := decodeRun(value[r.endAt():])
	return run{at: r.endAt(), size: size, first: r.endIndex(), length: length}, size > 0
}

// decodeRun measures the first of runs. Its size is 0 if it is missing or cut short.
func decodeRun(runs []byte) (size, length int) {
	if len(runs) == 0 {
		return 0, 0
	}
	switch b := int(runs[0]); {
	case b >= rankedTag:
		return 1, b%maxRankedRun + 1
	case b < longEmptyTag:
		return 1, b + 1
	case len(runs) > 1:
		return 2, (b-longEmptyTag)<<8 + int(runs[1]) + 1
	}
	return 0, 0
}

// appendRun encodes a run. One of no registers takes no bytes.
func appendRun(dst []byte, rank uint8, length int) []byte {
	switch {
	case length == 0:
		return dst
	case rank > 0:
		return append(dst, rankedRun(rank, length))
	case length <= maxShortEmptyRun:
		return append(dst, byte(length-1))
	default:
		return binary.BigEndian.AppendUint16(dst, longEmptyTag<<8|uint16(length-1))
	}
}

func rankedRun(rank uint8, length int) byte { return rankedTag | (rank-1)<<2 | byte(length-1) }

// addSparse counts a sparse value's registers, which its runs must cover exactly.
func (h *histogram) addSparse(value []byte) error {
	r := beforeRuns
	for r.endAt() < len(value) {
		var ok bool
		if r, ok = r.next(value); !ok || r.endIndex() > registerCount {
			return ErrCorrupt
		}
		h[r.rankIn(value)] += uint32(r.length)
	}
	if r.endIndex() != registerCount {
		return ErrCorrupt
	}
	return nil
}

// shortRun decodes each one-byte run without a branch, since empty and ranked ones come in no order.
var shortRun = func() (table [256]struct{ length, rank, more uint8 }) {
	for b := range table {
		if size, length := decodeRun([]byte{byte(b)}); size == 1 {
			table[b].length, table[b].rank = uint8(length), run{}.rankIn([]byte{byte(b)})
		}
		if table[b].rank > 0 {
			table[b].more = table[b].length - 1
		}
	}
	return table
}()

// mergeSparse raises the registers to a sparse value's, whose runs must cover them exactly.
func (r *registers) mergeSparse(value []byte) error {
	first := 0
	for at := HeaderSize; at < len(value); at++ {
		short := shortRun[value[at]]
		length := int(short.length)
		if length == 0 {
			_, length = decodeRun(value[at:])
			at++
		}
		if length == 0 || first+length > registerCount {
			return ErrCorrupt
		}
		for i := first + int(short.more); i >= first; i-- {
			r[i] = max(r[i], short.rank)
		}
		first += length
	}
	if first != registerCount {
		return ErrCorrupt
	}
	return nil
}

// findRun returns the run that holds a register, and the one before it. It
// searches on from a run that ends at or before that register. Like Redis, it
// does not notice damage further on.
func findRun(value []byte, from run, index int) (previous, found run, err error) {
	// Few of a small value's runs are short, so looking for eight would not pay.
	const minCrowdedSize = 1000
	at, first, lastSize, lastLength := from.endAt(), from.endIndex(), from.size, from.length
	for {
		if len(value) >= minCrowdedSize && at+8 <= len(value) {
			total, last := shortRuns(binary.LittleEndian.Uint64(value[at:]))
			if total > 0 && first+total <= index {
				at, first, lastSize, lastLength = at+8, first+total, 1, last
				continue
			}
		}
		size, length := decodeRun(value[at:])
		if size == 0 {
			return run{}, run{}, ErrCorrupt
		}
		if index < first+length {
			previous = run{at: at - lastSize, size: lastSize, first: first - lastLength, length: lastLength}
			return previous, run{at: at, size: size, first: first, length: length}, nil
		}
		at, first, lastSize, lastLength = at+size, first+length, size, length
	}
}

// shortRuns returns the total length of eight runs and that of the last, or 0
// unless each takes one byte. A large sparse value has hardly any other kind.
func shortRuns(word uint64) (total, last int) {
	const evenBytes = 0x00ff00ff_00ff00ff
	ranked := word >> 7 & eachByte
	if word>>6&eachByte&^ranked != 0 {
		return 0, 0
	}
	lengths := word&(0x3f*eachByte-0x3c*ranked) + eachByte
	return int((lengths + lengths>>8) & evenBytes * 0x00010001_00010001 >> 48), int(lengths >> 56)
}

// joinRuns joins neighbours of equal rank after an edit that follows previous.
// It takes exactly as many steps as Redis, since how far it looks decides the bytes.
func joinRuns(value []byte, previous run) []byte {
	const steps = 5
	before := run{at: previous.at}
	for range steps {
		left, ok := before.next(value)
		if !ok {
			break
		}
		rank := left.rankIn(value)
		right, ok := left.next(value)
		if length := left.length + right.length; ok && rank > 0 && rank == right.rankIn(value) && length <= maxRankedRun {
			value[left.at] = rankedRun(rank, length)
			value = append(value[:right.at], value[right.endAt():]...)
		} else {
			before = left
		}
	}
	return value
}
