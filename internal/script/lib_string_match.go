package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// startOfSearch returns the offset that the third argument names.
func (f frame) startOfSearch(subject string) int {
	return min(max(absolute(f.integerOr(3, 1), len(subject))-1, 0), len(subject))
}

func (f frame) firstMatch() (m *matcher, start, end int) {
	m = &matcher{frame: f, subject: f.text(1)}
	pattern, anchored := strings.CutPrefix(f.text(2), "^")
	start, end = m.search(f.startOfSearch(m.subject), pattern, anchored)
	return m, start, end
}

func findPattern(f frame) int {
	subject, pattern := f.text(1), f.text(2)
	if lua.LVAsBool(f.Get(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-") {
		from := f.startOfSearch(subject)
		offset := strings.Index(subject[from:], pattern)
		if offset < 0 {
			return f.returns(lua.LNil)
		}
		return f.returnInt(from+offset+1) + f.returnInt(from+offset+len(pattern))
	}
	m, start, end := f.firstMatch()
	if end == noMatch {
		return f.returns(lua.LNil)
	}
	results := f.returnInt(start+1) + f.returnInt(end)
	if len(m.captures) > 0 {
		results += f.returns(m.allCaptured(start, end)...)
	}
	return results
}

func matchPattern(f frame) int {
	m, start, end := f.firstMatch()
	if end == noMatch {
		return f.returns(lua.LNil)
	}
	return f.returns(m.allCaptured(start, end)...)
}

func matchEach(f frame) int {
	m, pattern, from := matcher{subject: f.text(1)}, f.text(2), 0
	return f.returns(f.runner.sandbox.function("gmatch", func(f frame) int {
		m.frame, m.depth = f, 0
		start, end := m.search(from, pattern, false)
		if end == noMatch {
			return 0
		}
		from = max(end, start+1)
		return f.returns(m.allCaptured(start, end)...)
	}))
}

func substitute(f frame) int {
	m, out := matcher{frame: f, subject: f.text(1)}, f.builder()
	pattern, anchored := strings.CutPrefix(f.text(2), "^")
	replacement, limit := f.Get(3), f.integerOr(4, len(m.subject)+1)
	if t := replacement.Type(); !lua.LVCanConvToString(replacement) && t != lua.LTTable && t != lua.LTFunction {
		f.badArgument(3, "string/function/table expected")
	}
	if anchored {
		limit = min(limit, 1)
	}
	count, copied := 0, 0
	for from := 0; count < limit; count++ {
		start, end := m.search(from, pattern, anchored)
		if end == noMatch {
			break
		}
		out.add(m.subject[copied:start])
		m.replace(&out, replacement, start, end)
		copied, from = end, max(end, start+1)
	}
	out.add(m.subject[copied:])
	return f.returns(out.value()) + f.returnInt(count)
}

func (m *matcher) replace(out *builder, replacement lua.LValue, start, end int) {
	var value lua.LValue
	switch replacement.(type) {
	case *lua.LTable:
		value = m.frame.GetTable(replacement, m.captured(0, start, end))
	case *lua.LFunction:
		value = m.frame.apply(replacement, m.allCaptured(start, end)...)
	default:
		m.expand(out, describe(replacement), start, end)
		return
	}
	text, ok := toString(value)
	if lua.LVIsFalse(value) {
		text = m.subject[start:end]
	} else if !ok {
		m.frame.fail("invalid replacement value (a " + value.Type().String() + ")")
	}
	out.add(text)
}

// expand writes a template with %0 to %9 filled in.
func (m *matcher) expand(out *builder, template string, start, end int) {
	for {
		literal, rest, _ := strings.Cut(template, "%")
		out.add(literal)
		switch {
		case rest == "":
			return
		case rest[0] == '0':
			out.add(m.subject[start:end])
		case inClass(rest[0], 'd'):
			out.add(describe(m.captured(int(rest[0]-'1'), start, end)))
		default:
			out.add(rest[:1])
		}
		template = rest[1:]
	}
}
