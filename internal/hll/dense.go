package hll

import "encoding/binary"

const (
	packedSize = registerCount * registerBits / 8
	denseSize  = HeaderSize + packedSize

	groupRegisters = 4
	groupSize      = groupRegisters * registerBits / 8
)

type (
	// packed is the body of a dense value.
	packed [packedSize]byte
	// registers is the working form, with a byte for each register.
	registers [registerCount]uint8
	// A group is the fewest whole bytes that hold whole registers.
	group [groupSize]byte
)

func bodyOf(dense []byte) *packed { return (*packed)(dense[HeaderSize:]) }

// groupAt returns the offset in a dense value of a register's group.
func groupAt(index int) int { return HeaderSize + index/groupRegisters*groupSize }

func groupOf(dense []byte, index int) *group { return (*group)(dense[groupAt(index):]) }

func shiftOf(index int) uint { return uint(index) % groupRegisters * registerBits }

func (g *group) bits() uint32 { return uint32(g[0]) | uint32(g[1])<<8 | uint32(g[2])<<16 }

func (g *group) rank(index int) uint8 { return uint8(g.bits()>>shiftOf(index)) & registerMask }

// raise lifts a register to rank, and reports whether it was lower.
func (g *group) raise(index int, rank uint8) bool {
	old := g.rank(index)
	if old >= rank {
		return false
	}
	bits := g.bits() + uint32(rank-old)<<shiftOf(index)
	*g = group{byte(bits), byte(bits >> 8), byte(bits >> 16)}
	return true
}

func countDense(dense []byte) uint64 {
	var r registers
	kernels.merge(&r, bodyOf(dense))
	return r.estimate()
}

func (r *registers) estimate() uint64 {
	var h histogram
	kernels.tally(&h, r)
	return h.estimate()
}

// makeDense overwrites all but the header of value with r, growing it if need be.
func makeDense(value []byte, r *registers) []byte {
	value = append(value[:HeaderSize], make([]byte, packedSize)...)
	value[encodingAt] = encodingDense
	body := bodyOf(value)
	for i := range registerCount / 8 {
		bits := squeeze(binary.LittleEndian.Uint64(r[8*i:]))
		binary.LittleEndian.PutUint32(body[6*i:], uint32(bits))
		binary.LittleEndian.PutUint16(body[6*i+4:], uint16(bits>>32))
	}
	return value
}

// spread moves eight registers from the low 48 bits of x to a byte each.
func spread(x uint64) uint64 {
	x = x&0x00000000_00ffffff | x<<8&0x00ffffff_00000000
	x = x&0x00000fff_00000fff | x<<4&0x0fff0000_0fff0000
	return x&0x003f003f_003f003f | x<<2&0x3f003f00_3f003f00
}

// squeeze undoes spread.
func squeeze(x uint64) uint64 {
	x = x&0x003f003f_003f003f | x&0x3f003f00_3f003f00>>2
	x = x&0x00000fff_00000fff | x&0x0fff0000_0fff0000>>4
	return x&0x00000000_00ffffff | x&0x00ffffff_00000000>>8
}
