package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A directive is one of C's printf conversions.
type directive struct {
	flags     string
	width     int
	precision int // -1 if not given
	verb      byte
}

func formatString(f frame) int {
	format, out := f.text(1), f.builder()
	for arg := 2; ; {
		literal, rest, found := strings.Cut(format, "%")
		out.add(literal)
		if !found {
			return f.returns(out.value())
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			out.add("%")
			continue
		}
		if arg > f.GetTop() {
			f.badArgument(arg, "no value")
		}
		var d directive
		d, format = f.cutDirective(rest)
		d.write(&out, f, arg)
		arg++
	}
}

func (f frame) cutDirective(format string) (d directive, rest string) {
	const flags = "-+ #0"
	rest = strings.TrimLeft(format, flags)
	if d.flags = format[:len(format)-len(rest)]; len(d.flags) > len(flags) {
		f.fail("invalid format (repeated flags)")
	}
	d.precision = -1
	if d.width, rest = f.cutWidth(rest); strings.HasPrefix(rest, ".") {
		d.precision, rest = f.cutWidth(rest[1:])
	}
	if rest == "" {
		f.fail("invalid option '%' to 'format'")
	}
	d.verb = rest[0]
	return d, rest[1:]
}

// cutWidth allows two digits, as Lua does, which bounds the padding.
func (f frame) cutWidth(format string) (width int, rest string) {
	digits, rest := cutDigits(format)
	if len(digits) > 2 {
		f.fail("invalid format (width or precision too long)")
	}
	width, _ = strconv.Atoi(digits)
	return width, rest
}

func cutDigits(s string) (digits, rest string) {
	rest = strings.TrimLeft(s, "0123456789")
	return s[:len(s)-len(rest)], rest
}

func (d directive) write(out *builder, f frame, arg int) {
	switch d.verb {
	case 'd', 'i':
		out.add(fmt.Sprintf(d.spelled('d'), truncate(f.number(arg))))
	case 'u':
		out.add(fmt.Sprintf(d.spelled('d'), unsigned(f.number(arg))))
	case 'o', 'x', 'X':
		out.add(fmt.Sprintf(d.spelled(d.verb), unsigned(f.number(arg))))
	case 'e', 'E', 'f', 'g', 'G':
		d.writeFloat(out, f.number(arg))
	case 'c':
		d.pad(out, string([]byte{byte(f.integer(arg))}))
	case 's':
		s := f.text(arg)
		if d.precision >= 0 {
			s = s[:min(d.precision, len(s))]
		}
		d.pad(out, s)
	case 'q':
		out.addQuoted(f.text(arg), &luaEscapes)
	default:
		f.fail("invalid option '%" + string(d.verb) + "' to 'format'")
	}
}

var luaEscapes = [256]string{'"': `\"`, '\\': `\\`, '\n': "\\\n", '\r': `\r`, 0: `\000`}

func unsigned(n float64) uint64 {
	if n >= 1<<63 && n < 1<<64 {
		return uint64(n)
	}
	return uint64(truncate(n))
}

// spelled returns the directive for package fmt.
func (d directive) spelled(verb byte) string {
	s := "%" + d.flags
	if d.width > 0 {
		s += strconv.Itoa(d.width)
	}
	if d.precision >= 0 {
		s += "." + strconv.Itoa(d.precision)
	}
	return s + string(verb)
}

func (d directive) writeFloat(out *builder, n float64) {
	if math.IsInf(n, 0) || math.IsNaN(n) {
		d.pad(out, formatNumber(n))
		return
	}
	if d.precision < 0 {
		d.precision = 6
	}
	out.add(fmt.Sprintf(d.spelled(d.verb), n))
}

// pad counts bytes, where package fmt would count characters.
func (d directive) pad(out *builder, s string) {
	left, right := strings.Repeat(" ", max(d.width-len(s), 0)), ""
	if strings.Contains(d.flags, "-") {
		left, right = right, left
	}
	out.add(left)
	out.add(s)
	out.add(right)
}
