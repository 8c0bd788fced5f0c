package script

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringLibrary = library{
	"len":     func(f frame) int { return f.returnInt(len(f.text(1))) },
	"sub":     func(f frame) int { return f.returnText(substring(f.text(1), f.integer(2), f.integerOr(3, -1))) },
	"byte":    stringBytes,
	"char":    stringOfBytes,
	"rep":     repeatString,
	"reverse": transform(slices.Reverse[[]byte]),
	"lower":   transform(swapCase('A', 'Z')),
	"upper":   transform(swapCase('a', 'z')),
	"format":  formatString,
	"find":    findPattern,
	"match":   matchPattern,
	"gmatch":  matchEach,
	"gsub":    substitute,
}

// absolute resolves a position that may count back from the end.
func absolute(position, length int) int {
	if position < 0 {
		return position + length + 1
	}
	return position
}

func substring(s string, first, last int) string {
	first, last = max(absolute(first, len(s)), 1), min(absolute(last, len(s)), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func stringBytes(f frame) int {
	first := f.integerOr(2, 1)
	s := substring(f.text(1), first, f.integerOr(3, first))
	if len(s) > maxResults {
		f.fail("stack overflow (string slice too long)")
	}
	for i := range len(s) {
		f.Push(smallIntegers[s[i]])
	}
	return len(s)
}

func stringOfBytes(f frame) int {
	out := f.builder()
	for i := 1; i <= f.GetTop(); i++ {
		c := f.integer(i)
		if c < 0 || c > math.MaxUint8 {
			f.badArgument(i, "invalid value")
		}
		out.addBytes(byte(c))
	}
	return f.returns(out.value())
}

func repeatString(f frame) int {
	s, count := f.text(1), max(f.integer(2), 0)
	if len(s) > 0 && count > math.MaxInt/len(s) {
		panic(abort{ErrMemory})
	}
	f.runner.budget.reserve(len(s) * count)
	return f.returnText(strings.Repeat(s, count))
}

// transform makes a built-in that edits a copy of a string.
func transform(edit func([]byte)) builtin {
	return func(f frame) int {
		s := f.text(1)
		f.runner.budget.reserve(2 * len(s))
		edited := []byte(s)
		edit(edited)
		return f.returns(lua.LString(edited))
	}
}

// swapCase changes ASCII letters only, since strings are bytes.
func swapCase(first, last byte) func([]byte) {
	return func(s []byte) {
		for i, c := range s {
			if first <= c && c <= last {
				s[i] ^= 'a' ^ 'A'
			}
		}
	}
}
