package script

import "math"

// A layout is how a number is stored in bytes, for struct and cmsgpack.
type layout struct {
	size      int
	signed    bool
	float     bool
	bigEndian bool
}

func (l layout) shift(i int) int {
	if l.bigEndian {
		i = l.size - 1 - i
	}
	return 8 * i
}

func (l layout) write(out *builder, n float64) {
	bits := unsigned(n)
	if l.float && l.size == 4 {
		bits = uint64(math.Float32bits(float32(n)))
	} else if l.float {
		bits = math.Float64bits(n)
	}
	for i := range l.size {
		out.addBytes(byte(bits >> l.shift(i)))
	}
}

// read returns the number at the start of data.
func (l layout) read(data string) float64 {
	var bits uint64
	for i := range l.size {
		bits |= uint64(data[i]) << l.shift(i)
	}
	switch unused := max(64-8*l.size, 0); {
	case l.float && l.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	case l.float:
		return math.Float64frombits(bits)
	case l.signed:
		return float64(int64(bits) << unused >> unused)
	default:
		return float64(bits)
	}
}
