package script

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

func decodeJSON(f frame) int {
	f.onlyArgument()
	text := f.text(1)
	d := jsonDecoder{frame: f, size: len(text), rest: text}
	value := d.value(0)
	if d.skipSpace(); d.rest != "" {
		d.unexpected("the end")
	}
	return f.returns(value)
}

type jsonDecoder struct {
	frame frame
	size  int
	rest  string
}

func (d *jsonDecoder) position() int { return d.size - len(d.rest) + 1 }

func (d *jsonDecoder) unexpected(want string) {
	found := "invalid token"
	if d.rest == "" {
		found = "T_END"
	}
	d.frame.fail(fmt.Sprintf("Expected %s but found %s at character %d", want, found, d.position()))
}

func (d *jsonDecoder) skipSpace() { d.rest = strings.TrimLeft(d.rest, " \t\r\n") }

func (d *jsonDecoder) accept(token string) (found bool) {
	d.skipSpace()
	d.rest, found = strings.CutPrefix(d.rest, token)
	return found
}

func (d *jsonDecoder) expect(token, description string) {
	if !d.accept(token) {
		d.unexpected(description)
	}
}

func (d *jsonDecoder) value(depth int) lua.LValue {
	d.frame.runner.budget.step()
	switch {
	case d.accept(`"`):
		return d.text()
	case d.accept("{"):
		return d.collection("}", "comma or object end", depth+1, d.field)
	case d.accept("["):
		count := 0
		return d.collection("]", "comma or array end", depth+1, func(t *lua.LTable, depth int) {
			count++
			t.RawSetInt(count, d.value(depth))
		})
	case d.accept("true"):
		return lua.LTrue
	case d.accept("false"):
		return lua.LFalse
	case d.accept("null"):
		return d.frame.runner.sandbox.null
	}
	end := strings.IndexAny(d.rest, ",:]}"+spaces)
	if end < 0 {
		end = len(d.rest)
	}
	n, ok := parseNumber(d.rest[:end])
	if !ok {
		d.unexpected("value")
	}
	d.rest = d.rest[end:]
	return lua.LNumber(n)
}

func (d *jsonDecoder) collection(closer, description string, depth int, member func(*lua.LTable, int)) lua.LValue {
	if depth > maxNesting {
		d.frame.fail(fmt.Sprintf("Found too many nested data structures (%d) at character %d", depth, d.position()-1))
	}
	t := d.frame.CreateTable(1, 1)
	if d.accept(closer) {
		return t
	}
	for more := true; more; more = d.accept(",") {
		member(t, depth)
	}
	d.expect(closer, description)
	return t
}

func (d *jsonDecoder) field(t *lua.LTable, depth int) {
	d.expect(`"`, "object key string")
	key := d.text()
	d.expect(":", "colon")
	t.RawSet(key, d.value(depth))
}

// text reads the rest of a string, after its opening quote.
func (d *jsonDecoder) text() lua.LValue {
	for out := d.frame.builder(); ; {
		end := strings.IndexAny(d.rest, `"\`)
		if end < 0 {
			d.rest = ""
			d.unexpected("the end of a string")
		}
		out.add(d.rest[:end])
		if d.rest = d.rest[end:]; d.accept(`"`) {
			return out.value()
		}
		out.add(string(d.escape()))
	}
}

func (d *jsonDecoder) escape() rune {
	if len(d.rest) > 1 {
		if i := strings.IndexByte(jsonLetters, d.rest[1]); i >= 0 {
			d.rest = d.rest[2:]
			return rune(jsonEscaped[i])
		}
	}
	r := d.codeUnit()
	if utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, d.codeUnit()); r == utf8.RuneError {
			d.unexpected("a surrogate pair")
		}
	}
	return r
}

func (d *jsonDecoder) codeUnit() rune {
	const size = len(`\u0000`)
	digits, ok := strings.CutPrefix(d.rest[:min(size, len(d.rest))], `\u`)
	unit, err := strconv.ParseUint(digits, 16, 16)
	if !ok || err != nil || len(d.rest) < size {
		d.unexpected("an escape code")
	}
	d.rest = d.rest[size:]
	return rune(unit)
}
