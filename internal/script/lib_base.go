package script

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var baseLibrary = library{
	"assert":       assert,
	"error":        raiseError,
	"pcall":        pcall,
	"xpcall":       xpcall,
	"getmetatable": func(f frame) int { return f.returns(f.GetMetatable(f.value(1))) },
	"setmetatable": setMetatable,
	"rawequal":     func(f frame) int { return f.returns(lua.LBool(f.value(1) == f.value(2))) },
	"rawget":       func(f frame) int { return f.returns(f.readable(1).RawGet(f.value(2))) },
	"rawset":       rawSet,
	"next":         nextEntry,
	"pairs":        func(f frame) int { return f.returns(f.runner.sandbox.nextEntry, f.table(1), lua.LNil) },
	"ipairs":       func(f frame) int { return f.returns(f.runner.sandbox.nextItem, f.table(1), integerValue(0)) },
	"select":       selectArguments,
	"unpack":       unpack,
	"tonumber":     convertToNumber,
	"tostring":     convertToString,
	"type":         func(f frame) int { return f.returnText(f.value(1).Type().String()) },
}

func assert(f frame) int {
	if lua.LVIsFalse(f.value(1)) {
		f.fail(f.textOr(2, "assertion failed!"))
	}
	return f.GetTop()
}

func raiseError(f frame) int {
	value, level := f.Get(1), f.integerOr(2, 1)
	if message, ok := toString(value); ok && level > 0 {
		f.runner.budget.reserve(len(message))
		value = located(lineAt(f.LState, level), message)
	}
	raise(f.LState, value)
	return 0
}

func pcall(f frame) int {
	f.value(1)
	failed := f.protectedCall(f.GetTop())
	if failed == nil {
		return f.GetTop()
	}
	// Redis's pcall hands over the text of an error table, for older scripts' sake.
	if t, ok := failed.value.(*lua.LTable); ok && lua.LVCanConvToString(t.RawGetString("err")) {
		return f.returns(lua.LFalse, t.RawGetString("err"))
	}
	return f.returns(lua.LFalse, failed.value)
}

func xpcall(f frame) int {
	handler := f.value(2)
	f.SetTop(1)
	failed := f.protectedCall(1)
	if failed == nil {
		return f.GetTop()
	}
	if f.protectedCall(f.returns(handler, failed.value)) != nil {
		return f.returns(lua.LFalse, lua.LString("error in error handling"))
	}
	return f.returns(lua.LFalse, f.Get(2))
}

func setMetatable(f frame) int {
	t, metatable := f.target(), f.Get(2)
	if f.GetTop() < 2 || metatable != lua.LNil && metatable.Type() != lua.LTTable {
		f.badArgument(2, "nil or table expected")
	}
	if f.GetMetaField(t, "__metatable") != lua.LNil {
		f.fail("cannot change a protected metatable")
	}
	t.Metatable = metatable
	return f.returns(t)
}

func rawSet(f frame) int {
	t := f.target()
	f.RawSet(t, f.value(2), f.value(3))
	return f.returns(t)
}

func nextEntry(f frame) int {
	key, value := f.readable(1).Next(f.Get(2))
	if key == lua.LNil {
		return f.returns(key)
	}
	return f.returns(key, value)
}

func nextItem(f frame) int {
	i := f.integer(2) + 1
	value := item(f.table(1), i)
	if value == lua.LNil {
		return 0
	}
	return f.returns(integerValue(int64(i)), value)
}

func selectArguments(f frame) int {
	count := f.GetTop() - 1
	if s, ok := f.Get(1).(lua.LString); ok && s == "#" {
		return f.returnInt(count)
	}
	first := f.integer(1)
	if first < 0 {
		first += count + 1
	}
	if first < 1 {
		f.badArgument(1, "index out of range")
	}
	return max(count-first+1, 0)
}

func unpack(f frame) int {
	t := f.table(1)
	first, last := f.integerOr(2, 1), f.integerOr(3, length(t))
	if last-first >= maxResults {
		f.fail("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		f.Push(item(t, i))
	}
	return max(last-first+1, 0)
}

func convertToNumber(f frame) int {
	base := f.integerOr(2, 10)
	if base == 10 {
		if n, ok := toNumber(f.value(1)); ok {
			return f.returnNumber(n)
		}
		return f.returns(lua.LNil)
	}
	if base < 2 || base > 36 {
		f.badArgument(2, "base out of range")
	}
	digits := strings.Trim(f.text(1), spaces)
	if base == 16 {
		digits = strings.TrimPrefix(strings.TrimPrefix(digits, "0x"), "0X")
	}
	if n, err := strconv.ParseUint(digits, base, 64); err == nil {
		return f.returnNumber(float64(n))
	}
	return f.returns(lua.LNil)
}

func convertToString(f frame) int {
	if method := f.GetMetaField(f.value(1), "__tostring"); method != lua.LNil {
		return f.returns(f.apply(method, f.Get(1)))
	}
	return f.returnText(describe(f.Get(1)))
}
