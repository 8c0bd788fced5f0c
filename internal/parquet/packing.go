package parquet

import (
	"encoding/binary"
	"math"
)

// maxPageRows is the most that a header can say.
const maxPageRows = math.MaxInt32

// unpack fills dst with numbers of width bits, lowest bit first. Bits past the end of data are zero.
func unpack[T int32 | int64](dst []T, data []byte, width int) {
	const window = 9 // bytes that 64 bits can touch
	mask := uint64(1)<<width - 1
	for i := range dst {
		at, shift := i*width/8, i*width%8
		rest := data[min(at, len(data)):]
		if len(rest) < window {
			var padded [window]byte
			copy(padded[:], rest)
			rest = padded[:]
		}
		dst[i] = T((binary.LittleEndian.Uint64(rest)>>shift | uint64(rest[8])<<(64-shift)) & mask)
	}
}

// decodeRuns reads n numbers from runs that are each one repeated value, or groups of eight packed ones.
func decodeRuns(data []byte, width, n int) ([]int32, error) {
	values := make([]int32, n)
	for rest := values; len(rest) > 0; {
		header, used := binary.Uvarint(data)
		if used <= 0 {
			return nil, errShortPage
		}
		data = data[used:]
		length, isPacked := int(min(header>>1, maxPageRows)), header&1 == 1
		count, size := min(length, len(rest)), (width+7)/8
		if isPacked {
			count = min(8*length, len(rest))
			size = (count*width + 7) / 8
		}
		if size > len(data) {
			return nil, errShortPage
		}
		if isPacked {
			unpack(rest[:count], data, width)
		} else {
			unpack(rest[:1], data, width)
			for i := range count {
				rest[i] = rest[0]
			}
		}
		data, rest = data[size:], rest[count:]
	}
	return values, nil
}

// varints reads numbers off the front of data. Its first failure sticks.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	n, used := binary.Uvarint(v.data)
	v.data, v.failed = v.data[max(used, 0):], v.failed || used <= 0
	return n
}

func (v *varints) signed() int64 {
	n := v.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

func (v *varints) take(n int) []byte {
	if v.failed = v.failed || n > len(v.data); v.failed {
		return nil
	}
	taken := v.data[:n]
	v.data = v.data[n:]
	return taken
}

// decodeDeltas reads n integers of that many bits, which are stored as blocks of packed differences.
func decodeDeltas(data []byte, n, bits int) (values []int64, rest []byte, err error) {
	in := varints{data: data}
	blockSize, parts, total, first := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	if in.failed || total != uint64(n) || n == 0 || parts == 0 || blockSize < parts || blockSize > maxPageRows {
		return nil, nil, errShortPage
	}
	values = make([]int64, n)
	values[0] = first
	partSize := int(blockSize / parts)
	for done := 1; done < n; {
		least := in.signed()
		for _, width := range in.take(int(parts)) {
			if done == n {
				break
			}
			part := values[done:min(done+partSize, n)]
			in.failed = in.failed || width > 64
			unpack(part, in.take(partSize*int(width)/8), int(width))
			for range part {
				values[done] += values[done-1] + least
				done++
			}
		}
		if in.failed {
			return nil, nil, errShortPage
		}
	}
	for i, value := range values { // Sums wrap round at the column's own width.
		values[i] = value << (64 - bits) >> (64 - bits)
	}
	return values, in.data, nil
}
