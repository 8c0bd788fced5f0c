package script

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// jsonLibrary is cjson with its default settings. Package encoding/json cannot
// stand in: it is not interruptible, and it alters bytes that are not UTF-8.
var jsonLibrary = library{"encode": encodeJSON, "decode": decodeJSON}

// The bytes that JSON can escape with a letter, and those letters.
const (
	jsonEscaped = "\"\\/\b\f\n\r\t"
	jsonLetters = `"\/bfnrt`
)

var jsonEscapes = func() (escapes [256]string) {
	for c := range escapes {
		if inClass(byte(c), 'c') {
			escapes[c] = fmt.Sprintf(`\u%04x`, c)
		}
	}
	for i := range len(jsonEscaped) {
		escapes[jsonEscaped[i]] = `\` + jsonLetters[i:i+1]
	}
	return escapes
}()

func (f frame) onlyArgument() lua.LValue {
	if f.GetTop() != 1 {
		f.badArgument(1, "expected 1 argument")
	}
	return f.Get(1)
}

func encodeJSON(f frame) int {
	e := jsonEncoder{f.builder(), f}
	e.encode(f.onlyArgument(), 0)
	return f.returns(e.value())
}

type jsonEncoder struct {
	builder
	frame frame
}

func (e *jsonEncoder) refuse(v lua.LValue, reason string) {
	e.frame.fail("Cannot serialise " + v.Type().String() + ": " + reason)
}

func (e *jsonEncoder) encode(value lua.LValue, depth int) {
	switch v := value.(type) {
	case lua.LString:
		e.addQuoted(string(v), &jsonEscapes)
	case lua.LNumber:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			e.refuse(v, "must not be NaN or Inf")
		}
		e.add(formatNumber(float64(v)))
	case lua.LBool:
		e.add(v.String())
	case *lua.LTable:
		e.table(v, depth+1)
	case *lua.LNilType, *lua.LUserData: // The only userdata is cjson.null.
		e.add("null")
	default:
		e.refuse(v, "type not supported")
	}
}

func (e *jsonEncoder) table(t *lua.LTable, depth int) {
	const alwaysDense = 10 // An array this short may have any number of holes.
	if depth > maxNesting {
		e.frame.fail(fmt.Sprintf("Cannot serialise, excessive nesting (%d)", depth))
	}
	count, highest := e.budget.shape(t)
	if highest <= 0 {
		e.object(t, depth)
		return
	}
	if highest > max(2*count, alwaysDense) {
		e.refuse(t, "excessively sparse array")
	}
	e.add("[")
	for i := range highest {
		if i > 0 {
			e.add(",")
		}
		e.encode(item(t, i+1), depth)
	}
	e.add("]")
}

func (e *jsonEncoder) object(t *lua.LTable, depth int) {
	e.add("{")
	separator := ""
	for key, value := range entries(t) {
		name, ok := toString(key)
		if !ok {
			e.refuse(key, "table key must be a number or string")
		}
		e.add(separator)
		e.addQuoted(name, &jsonEscapes)
		e.add(":")
		e.encode(value, depth)
		separator = ","
	}
	e.add("}")
}
