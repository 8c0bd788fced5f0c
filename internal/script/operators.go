package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// The globals that rewritten code calls. No identifier can spell or shadow them.
const (
	concatOperator = "(concat)"
	lengthOperator = "(length)"
	boundOperator  = "(bound)"
	valuesOperator = "(values)"
	extendOperator = "(extend)"
)

var operators = library{
	concatOperator: concatenate,
	lengthOperator: lengthOf,
	boundOperator:  loopBound,
	valuesOperator: func(f frame) int { return f.GetTop() },
	extendOperator: extend,
}

// stringArithmetic takes over from gopher-lua, which reads "010" as octal.
var stringArithmetic = library{
	"__add": arithmetic(func(a, b float64) float64 { return a + b }),
	"__sub": arithmetic(func(a, b float64) float64 { return a - b }),
	"__mul": arithmetic(func(a, b float64) float64 { return a * b }),
	"__div": arithmetic(func(a, b float64) float64 { return a / b }),
	"__mod": arithmetic(func(a, b float64) float64 { return a - math.Floor(a/b)*b }),
	"__pow": arithmetic(math.Pow),
	"__unm": func(f frame) int { return f.returnNumber(-f.operand(1)) },
}

func arithmetic(op func(a, b float64) float64) builtin {
	return func(f frame) int {
		if other, ok := f.Get(2).(*lua.LTable); ok {
			if method := f.GetMetaField(other, f.name); method != lua.LNil {
				return f.returns(f.apply(method, f.Get(1), other))
			}
		}
		return f.returnNumber(op(f.operand(1), f.operand(2)))
	}
}

func (f frame) operand(i int) float64 {
	n, ok := toNumber(f.Get(i))
	if !ok {
		f.fail("attempt to perform arithmetic on a " + f.Get(i).Type().String() + " value")
	}
	return n
}

// concatenate joins its arguments from the right, each run of strings at once.
func concatenate(f frame) int {
	for top := f.GetTop(); top > 1; top = f.GetTop() {
		first := top + 1
		for first > 1 && lua.LVCanConvToString(f.Get(first-1)) {
			first--
		}
		var joined lua.LValue
		if first < top {
			joined = f.join(first, top)
		} else {
			first = top - 1
			joined = f.concatenateObjects(f.Get(first), f.Get(top))
		}
		f.SetTop(first - 1)
		f.Push(joined)
	}
	return 1
}

func (f frame) join(first, last int) lua.LValue {
	parts, size := make([]string, 0, 8), 0
	for i := first; i <= last; i++ {
		part := f.text(i)
		parts, size = append(parts, part), size+len(part)
	}
	out := f.builder()
	out.grow(size)
	for _, part := range parts {
		out.add(part)
	}
	return out.value()
}

func (f frame) concatenateObjects(left, right lua.LValue) lua.LValue {
	for _, operand := range []lua.LValue{left, right} {
		if method := f.GetMetaField(operand, "__concat"); method != lua.LNil {
			return f.apply(method, left, right)
		}
	}
	if lua.LVCanConvToString(left) {
		left = right
	}
	return f.fail("attempt to concatenate a " + left.Type().String() + " value")
}

func lengthOf(f frame) int {
	switch v := f.Get(1).(type) {
	case lua.LString:
		return f.returnInt(len(v))
	case *lua.LTable:
		return f.returnInt(length(v))
	default:
		return f.returns(f.fail("attempt to get length of a " + v.Type().String() + " value"))
	}
}

func loopBound(f frame) int {
	if n, ok := toNumber(f.Get(1)); ok {
		return f.returnNumber(n)
	}
	return 1 // The loop itself complains.
}

// extend stores its arguments after the second in a table, from the index given.
func extend(f frame) int {
	t, first := f.target(), f.integer(2)
	for i := 3; i <= f.GetTop(); i++ {
		t.RawSetInt(first+i-3, f.Get(i))
	}
	return f.returns(t)
}
