package store

import "encoding/binary"

// AppendNumbers appends each number as a varint.
func AppendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// AppendSized appends data after its length.
func AppendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// A Decoder reads what the append functions wrote. Its first failure sticks.
type Decoder struct {
	Rest []byte
	Err  error
}

// More reports whether any bytes are left.
func (d *Decoder) More() bool { return len(d.Rest) > 0 }

// Fail marks the bytes as damaged.
func (d *Decoder) Fail() { d.Rest, d.Err = nil, ErrCorrupt }

// Number reads a number.
func (d *Decoder) Number() uint64 {
	n, size := binary.Uvarint(d.Rest)
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.Rest = d.Rest[size:]
	return n
}

// Length reads the number of items or bytes that follow.
func (d *Decoder) Length() int {
	n := d.Number()
	if n > uint64(len(d.Rest)) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Sized reads what [AppendSized] wrote, without copying it.
func (d *Decoder) Sized() []byte {
	n := d.Length()
	data := d.Rest[:n:n]
	d.Rest = d.Rest[n:]
	return data
}

// Space reads the number of a space.
func (d *Decoder) Space() Space {
	space := d.Number()
	if space >= uint64(Spaces) {
		d.Fail()
		return 0
	}
	return Space(space)
}
