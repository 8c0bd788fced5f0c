package script

import (
	"errors"
	"iter"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const spaces = " \t\n\v\f\r"

// smallIntegers spares the most common results an allocation.
var smallIntegers = func() (values [256]lua.LValue) {
	for n := range values {
		values[n] = lua.LNumber(n)
	}
	return values
}()

func integerValue(n int64) lua.LValue {
	if uint64(n) < uint64(len(smallIntegers)) {
		return smallIntegers[n]
	}
	return lua.LNumber(n)
}

// truncate converts as C does on x86, whatever the platform.
func truncate(n float64) int64 {
	if math.Abs(n) < 1<<63 {
		return int64(n)
	}
	return math.MinInt64
}

func toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return parseNumber(string(v))
	default:
		return 0, false
	}
}

// parseNumber accepts what C's strtod does.
func parseNumber(text string) (float64, bool) {
	const maxLength = 4096 // strconv copies the text that it refuses.
	text = strings.Trim(text, spaces)
	if len(text) > maxLength || strings.Contains(text, "_") {
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

func toString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return formatNumber(float64(v)), true
	default:
		return "", false
	}
}

// describe is tostring without metamethods.
func describe(v lua.LValue) string {
	if s, ok := toString(v); ok {
		return s
	}
	return v.String()
}

// formatNumber is C's %.14g.
func formatNumber(n float64) string {
	switch {
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	case n != 0 && n == math.Trunc(n) && math.Abs(n) < 1e14:
		return strconv.FormatInt(int64(n), 10)
	default:
		return strconv.FormatFloat(n, 'g', 14, 64)
	}
}

func init() {
	// gopher-lua fills an array up to any index below this, so that by default
	// seen[60000000] = true takes a gigabyte. Higher indexes go in the hash part,
	// where its own Len and RawGetInt do not look: use length and item.
	lua.MaxArrayIndex = 1 << 16
}

func item(t *lua.LTable, i int) lua.LValue {
	if 0 < i && i < lua.MaxArrayIndex {
		return t.RawGetInt(i)
	}
	return t.RawGetH(lua.LNumber(i))
}

// length is the # operator: an index that has an item when the next has none.
func length(t *lua.LTable) int {
	present := t.Len()
	if present < lua.MaxArrayIndex-1 {
		return present
	}
	absent := present + 1
	for absent < math.MaxInt32 && item(t, absent) != lua.LNil {
		present, absent = absent, 2*absent
	}
	for absent-present > 1 {
		if middle := (present + absent) / 2; item(t, middle) == lua.LNil {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

// entries yields a table's keys and values in the order of next.
func entries(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := t.Next(lua.LNil); key != lua.LNil && yield(key, value); {
			key, value = t.Next(key)
		}
	}
}

// shape returns how many entries a table has. If every key is a positive
// integer it also returns the highest, and otherwise -1.
func (b *budget) shape(t *lua.LTable) (count, highest int) {
	for key := range entries(t) {
		b.step()
		count++
		if n, _ := key.(lua.LNumber); n < 1 || n > math.MaxInt32 || n != lua.LNumber(int(n)) {
			highest = -1
		} else if highest >= 0 {
			highest = max(highest, int(n))
		}
	}
	return count, highest
}
