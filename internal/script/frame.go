package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// A builtin is a function that scripts can call. It returns how many results it
// left on top of the stack.
type builtin func(f frame) int

// A library is built-ins by name.
type library map[string]builtin

// A frame is one call of a built-in. Arguments count from 1, and are converted
// or refused as Lua 5.1 does.
type frame struct {
	*lua.LState
	runner *Runner
	name   string
}

// fail raises an error at the calling line. It has a result only so that it can end a function.
func (f frame) fail(message string) lua.LValue {
	raise(f.LState, located(lineAt(f.LState, 1), message))
	return nil
}

func (f frame) badArgument(i int, reason string) {
	f.fail(fmt.Sprintf("bad argument #%d to '%s' (%s)", i, f.name, reason))
}

func (f frame) wrongType(i int, want string) {
	got := "no value"
	if i <= f.GetTop() {
		got = f.Get(i).Type().String()
	}
	f.badArgument(i, want+" expected, got "+got)
}

func (f frame) value(i int) lua.LValue {
	if i > f.GetTop() {
		f.badArgument(i, "value expected")
	}
	return f.Get(i)
}

func (f frame) given(i int) bool { return f.Get(i) != lua.LNil }

func (f frame) text(i int) string {
	s, ok := toString(f.Get(i))
	if !ok {
		f.wrongType(i, "string")
	}
	return s
}

func (f frame) textOr(i int, absent string) string {
	if !f.given(i) {
		return absent
	}
	return f.text(i)
}

func (f frame) number(i int) float64 {
	n, ok := toNumber(f.Get(i))
	if !ok {
		f.wrongType(i, "number")
	}
	return n
}

// integer clamps its argument, so that sums of a few cannot overflow.
func (f frame) integer(i int) int {
	const bound = 1 << 53
	return int(min(max(truncate(f.number(i)), -bound), bound))
}

func (f frame) integerOr(i, absent int) int {
	if !f.given(i) {
		return absent
	}
	return f.integer(i)
}

func (f frame) function(i int) *lua.LFunction {
	function, ok := f.Get(i).(*lua.LFunction)
	if !ok {
		f.wrongType(i, "function")
	}
	return function
}

func (f frame) table(i int) *lua.LTable {
	t, ok := f.Get(i).(*lua.LTable)
	if !ok {
		f.wrongType(i, "table")
	}
	return t
}

// readable returns a table argument for raw reading. It must not reach the script.
func (f frame) readable(i int) *lua.LTable { return f.runner.sandbox.contents(f.table(i)) }

// target returns the first argument, a table that the built-in may change.
func (f frame) target() *lua.LTable {
	t := f.table(1)
	if f.readable(1) != t {
		raise(f.LState, lua.LString(readOnlyMessage))
	}
	return t
}

// apply calls a function for its first result.
func (f frame) apply(function lua.LValue, args ...lua.LValue) lua.LValue {
	f.Push(function)
	f.Call(f.returns(args...), 1)
	result := f.Get(-1)
	f.Pop(1)
	return result
}

func (f frame) returns(values ...lua.LValue) int {
	for _, v := range values {
		f.Push(v)
	}
	return len(values)
}

func (f frame) returnNumber(n float64) int { return f.returns(lua.LNumber(n)) }

func (f frame) returnInt(n int) int { return f.returns(integerValue(int64(n))) }

func (f frame) returnText(s string) int { return f.returns(lua.LString(s)) }
