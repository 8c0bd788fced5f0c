package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

var mathLibrary = library{
	"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor),
	"sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "log": unary(math.Log), "log10": unary(math.Log10),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan),
	"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
	"atan2": dyadic(math.Atan2), "pow": dyadic(math.Pow), "fmod": dyadic(math.Mod), "mod": dyadic(math.Mod),
	"max": extreme(math.Max), "min": extreme(math.Min),

	"deg":   unary(func(x float64) float64 { return x / (math.Pi / 180) }),
	"rad":   unary(func(x float64) float64 { return x * (math.Pi / 180) }),
	"ldexp": func(f frame) int { return f.returnNumber(math.Ldexp(f.number(1), f.integer(2))) },
	"frexp": func(f frame) int {
		fraction, exponent := math.Frexp(f.number(1))
		return f.returns(lua.LNumber(fraction), lua.LNumber(exponent))
	},
	"modf": func(f frame) int {
		whole, fraction := math.Modf(f.number(1))
		return f.returns(lua.LNumber(whole), lua.LNumber(fraction))
	},
	"random": random,
	"randomseed": func(f frame) int {
		f.runner.random.seed(uint32(f.integer(1)))
		return 0
	},
}

func unary(op func(float64) float64) builtin {
	return func(f frame) int { return f.returnNumber(op(f.number(1))) }
}

func dyadic(op func(a, b float64) float64) builtin {
	return func(f frame) int { return f.returnNumber(op(f.number(1), f.number(2))) }
}

func extreme(choose func(a, b float64) float64) builtin {
	return func(f frame) int {
		best := f.number(1)
		for i := 2; i <= f.GetTop(); i++ {
			best = choose(best, f.number(i))
		}
		return f.returnNumber(best)
	}
}

func random(f frame) int {
	fraction, low, last := f.runner.random.next(), 1, f.GetTop()
	switch last {
	case 0:
		return f.returnNumber(fraction)
	case 1:
	case 2:
		low = f.integer(1)
	default:
		f.fail("wrong number of arguments")
	}
	high := f.integer(last)
	if low > high {
		f.badArgument(last, "interval is empty")
	}
	return f.returnNumber(math.Floor(fraction*float64(high-low+1)) + float64(low))
}

// rand48 is POSIX's lrand48, so that a seed gives the numbers that it does in Redis.
type rand48 uint64

func (r *rand48) seed(seed uint32) { *r = rand48(seed)<<16 | 0x330E }

// next returns a number in [0, 1).
func (r *rand48) next() float64 {
	*r = (*r*0x5DEECE66D + 0xB) % (1 << 48)
	return float64(*r>>17%math.MaxInt32) / math.MaxInt32
}
