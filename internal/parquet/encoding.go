package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

func errEncoding(e format.Encoding) error {
	return fmt.Errorf("the %s encoding is not supported here; write the file with the default encodings", e)
}

// decode reads exactly n values that do not refer to a dictionary.
func (c *Column) decode(encoding format.Encoding, data []byte, n int, room *room) (s stored, err error) {
	switch {
	case encoding == format.Plain:
		return c.decodePlain(data, n)
	case encoding == format.ByteStreamSplit && c.valueBytes() > 0:
		return c.decodeSplit(data, n)
	case encoding == format.RLE && c.physical == format.Boolean:
		return decodeBooleanRuns(data, n)
	case encoding == format.DeltaBinaryPacked && (c.physical == format.Int32 || c.physical == format.Int64):
		s.numbers, _, err = decodeDeltas(data, n, 8*c.valueBytes())
	case encoding == format.DeltaLengthByteArray && c.holdsBytes():
		s.texts, err = decodeLengthsFirst(data, n)
	case encoding == format.DeltaByteArray && c.holdsBytes():
		s.texts, err = decodePrefixed(data, n, room)
	default:
		err = errEncoding(encoding)
	}
	return s, err
}

// valueBytes returns the size of a plain value, or zero if that is not a fixed number of bytes.
func (c *Column) valueBytes() int {
	switch c.physical {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return c.width
	}
	return 0
}

func (c *Column) decodePlain(data []byte, n int) (s stored, err error) {
	width := c.valueBytes()
	switch {
	case n < 0 || n > 8*len(data):
		return s, errShortPage
	case c.physical == format.ByteArray:
		s.texts, err = decodeByteArrays(data, n)
	case c.physical == format.Boolean:
		s.numbers = make([]int64, n)
		unpack(s.numbers, data, 1)
	case width <= 0 || n > len(data)/width:
		return s, errShortPage
	case c.physical == format.FixedLenByteArray:
		s.texts = make([]string, n)
		for i, all := 0, string(data); i < n; i++ {
			s.texts[i] = all[i*width:][:width]
		}
	default:
		s.numbers = decodeNumbers(data, n, width)
	}
	return s, err
}

func decodeNumbers(data []byte, n, width int) []int64 {
	numbers := make([]int64, n)
	for i := range numbers {
		switch value := data[i*width:]; width {
		case 4:
			numbers[i] = int64(int32(binary.LittleEndian.Uint32(value)))
		case 8:
			numbers[i] = int64(binary.LittleEndian.Uint64(value))
		default: // nanoseconds into a Julian day
			day := int64(binary.LittleEndian.Uint32(value[8:])) - julianEpoch
			numbers[i] = day*secondsPerDay + int64(binary.LittleEndian.Uint64(value))/1e9
		}
	}
	return numbers
}

func decodeByteArrays(data []byte, n int) ([]string, error) {
	if n > len(data)/4 {
		return nil, errShortPage
	}
	texts, all := make([]string, n), string(data)
	for i := range texts {
		value, rest, err := cutSized(data)
		if err != nil {
			return nil, err
		}
		end := len(all) - len(rest)
		texts[i], data = all[end-len(value):end], rest
	}
	return texts, nil
}

// decodeSplit reads values whose first bytes all come first, then their second, and so on.
func (c *Column) decodeSplit(data []byte, n int) (stored, error) {
	width := c.valueBytes()
	if len(data) != n*width {
		return stored{}, errShortPage
	}
	plain := make([]byte, len(data))
	for k := range width {
		for i, b := range data[k*n:][:n] {
			plain[i*width+k] = b
		}
	}
	return c.decodePlain(plain, n)
}

func decodeBooleanRuns(data []byte, n int) (s stored, err error) {
	if data, _, err = cutSized(data); err != nil {
		return s, err
	}
	values, err := decodeRuns(data, 1, n)
	for _, value := range values {
		s.numbers = append(s.numbers, int64(value))
	}
	return s, err
}

// decodeIndexes reads n indexes into a dictionary of that size.
func decodeIndexes(data []byte, n, size int) ([]int32, error) {
	if len(data) == 0 || data[0] > 32 {
		return nil, errShortPage
	}
	indexes, err := decodeRuns(data[1:], int(data[0]), n)
	for _, i := range indexes {
		if i < 0 || int(i) >= size {
			return nil, damaged("a value is not in its dictionary")
		}
	}
	return indexes, err
}

// decodeLengthsFirst reads byte arrays that follow all of their lengths.
func decodeLengthsFirst(data []byte, n int) ([]string, error) {
	lengths, data, err := decodeDeltas(data, n, 32)
	if err != nil {
		return nil, err
	}
	texts, all := make([]string, n), string(data)
	for i, length := range lengths {
		if length < 0 || length > int64(len(all)) {
			return nil, errShortPage
		}
		texts[i], all = all[:length], all[length:]
	}
	return texts, nil
}

// decodePrefixed reads byte arrays that each begin with part of the one before.
func decodePrefixed(data []byte, n int, room *room) ([]string, error) {
	shared, data, err := decodeDeltas(data, n, 32)
	if err != nil {
		return nil, err
	}
	texts, err := decodeLengthsFirst(data, n)
	previous := ""
	for i, suffix := range texts {
		if shared[i] < 0 || shared[i] > int64(len(previous)) {
			return nil, damaged("a value shares more than the one before it has")
		}
		if err := room.spend(shared[i]); err != nil {
			return nil, fmt.Errorf("a page: %w", err)
		}
		previous = previous[:shared[i]] + suffix
		texts[i] = previous
	}
	return texts, err
}
