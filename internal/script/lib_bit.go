package script

import (
	"fmt"
	"math"
	"math/bits"
)

// bitLibrary is LuaBitOp, which works on 32 bits and gives signed results.
var bitLibrary = library{
	"tobit":   func(f frame) int { return f.returnWord(f.word(1)) },
	"bnot":    func(f frame) int { return f.returnWord(^f.word(1)) },
	"bswap":   func(f frame) int { return f.returnWord(bits.ReverseBytes32(f.word(1))) },
	"band":    bitwise(func(a, b uint32) uint32 { return a & b }),
	"bor":     bitwise(func(a, b uint32) uint32 { return a | b }),
	"bxor":    bitwise(func(a, b uint32) uint32 { return a ^ b }),
	"lshift":  shift(func(w uint32, n int) uint32 { return w << n }),
	"rshift":  shift(func(w uint32, n int) uint32 { return w >> n }),
	"arshift": shift(func(w uint32, n int) uint32 { return uint32(int32(w) >> n) }),
	"rol":     shift(bits.RotateLeft32),
	"ror":     shift(func(w uint32, n int) uint32 { return bits.RotateLeft32(w, -n) }),
	"tohex":   wordToHex,
}

// word rounds an argument and wraps it to 32 bits: the sum has it in the low bits of its mantissa.
func (f frame) word(i int) uint32 { return uint32(math.Float64bits(f.number(i) + (1<<52 + 1<<51))) }

func (f frame) returnWord(w uint32) int { return f.returnInt(int(int32(w))) }

func bitwise(op func(a, b uint32) uint32) builtin {
	return func(f frame) int {
		w := f.word(1)
		for i := 2; i <= f.GetTop(); i++ {
			w = op(w, f.word(i))
		}
		return f.returnWord(w)
	}
}

func shift(op func(w uint32, n int) uint32) builtin {
	return func(f frame) int { return f.returnWord(op(f.word(1), int(f.word(2)%32))) }
}

func wordToHex(f frame) int {
	format, digits := "%08x", f.integerOr(2, 8)
	if digits < 0 {
		format, digits = "%08X", -digits
	}
	return f.returnText(fmt.Sprintf(format, f.word(1))[8-min(digits, 8):])
}
