package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCaptures   = 32 // as in Lua
	maxMatchDepth = 5000
	noMatch       = -1
)

// The ends of captures that have no text.
const (
	openCapture     = -1
	positionCapture = -2
)

type capture struct{ start, end int }

// A matcher matches a Lua pattern by backtracking, a step of the budget at a time.
// Its methods take what is left of the pattern, and a position in the subject.
type matcher struct {
	frame    frame
	subject  string
	captures []capture
	depth    int
}

// matchAt returns where a match that starts at a position ends, or noMatch.
func (m *matcher) matchAt(at int, pattern string) int {
	m.captures = m.captures[:0]
	return m.attempt(at, pattern)
}

// search returns the first match that starts at a position or later.
func (m *matcher) search(from int, pattern string, anchored bool) (start, end int) {
	for start = from; start <= len(m.subject); start++ {
		if end = m.matchAt(start, pattern); end != noMatch || anchored {
			return start, end
		}
	}
	return noMatch, noMatch
}

func (m *matcher) attempt(at int, pattern string) int {
	if m.depth++; m.depth > maxMatchDepth {
		m.frame.fail("pattern too complex")
	}
	end := m.sequence(at, pattern)
	m.depth--
	return end
}

func (m *matcher) sequence(at int, pattern string) int {
	for ; at != noMatch; m.step() {
		switch {
		case pattern == "":
			return at
		case strings.HasPrefix(pattern, "()"):
			return m.open(capture{at, positionCapture}, pattern[2:])
		case pattern[0] == '(':
			return m.open(capture{at, openCapture}, pattern[1:])
		case pattern[0] == ')':
			return m.close(at, pattern[1:])
		case pattern == "$":
			return advance(at, 0, at == len(m.subject))
		case strings.HasPrefix(pattern, "%b"):
			at, pattern = m.balanced(at, pattern[2:])
		case strings.HasPrefix(pattern, "%f"):
			at, pattern = m.frontier(at, pattern[2:])
		case len(pattern) > 1 && pattern[0] == '%' && inClass(pattern[1], 'd'):
			c := m.finished(int(pattern[1]) - '1')
			repeated := c.end >= 0 && strings.HasPrefix(m.subject[at:], m.subject[c.start:c.end])
			at, pattern = advance(at, c.end-c.start, repeated), pattern[2:]
		default:
			class, rest := m.cutClass(pattern)
			if rest != "" && strings.IndexByte("*+-?", rest[0]) >= 0 {
				return m.repetition(at, class, rest[0], rest[1:])
			}
			at, pattern = advance(at, 1, m.accepts(at, class)), rest
		}
	}
	return noMatch
}

func advance(at, n int, matched bool) int {
	if matched {
		return at + n
	}
	return noMatch
}

func (m *matcher) step() { m.frame.runner.budget.step() }

func (m *matcher) repetition(at int, class string, quantifier byte, rest string) int {
	if quantifier == '-' {
		for ; ; at++ {
			if end := m.attempt(at, rest); end != noMatch || !m.accepts(at, class) {
				return end
			}
		}
	}
	longest := at
	for (quantifier != '?' || longest == at) && m.accepts(longest, class) {
		longest++
	}
	if quantifier == '+' {
		at++
	}
	for ; longest >= at; longest-- {
		if end := m.attempt(longest, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) open(c capture, rest string) int {
	before := len(m.captures)
	if before == maxCaptures {
		m.frame.fail("too many captures")
	}
	m.captures = append(m.captures, c)
	end := m.attempt(c.start, rest)
	if end == noMatch {
		m.captures = m.captures[:before]
	}
	return end
}

func (m *matcher) close(at int, rest string) int {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].end != openCapture {
		i--
	}
	if i < 0 {
		m.frame.fail("invalid pattern capture")
	}
	m.captures[i].end = at
	end := m.attempt(at, rest)
	if end == noMatch {
		m.captures[i].end = openCapture
	}
	return end
}

func (m *matcher) finished(i int) capture {
	if i < 0 || i >= len(m.captures) || m.captures[i].end == openCapture {
		m.frame.fail("invalid capture index")
	}
	return m.captures[i]
}

func (m *matcher) balanced(at int, pattern string) (end int, rest string) {
	if len(pattern) < 2 {
		m.frame.fail("unbalanced pattern")
	}
	if !strings.HasPrefix(m.subject[at:], pattern[:1]) {
		return noMatch, ""
	}
	for depth, i := 1, at+1; i < len(m.subject); i++ {
		m.step()
		switch m.subject[i] {
		case pattern[1]:
			if depth--; depth == 0 {
				return i + 1, pattern[2:]
			}
		case pattern[0]:
			depth++
		}
	}
	return noMatch, ""
}

func (m *matcher) frontier(at int, pattern string) (end int, rest string) {
	if !strings.HasPrefix(pattern, "[") {
		m.frame.fail("missing '[' after '%f' in pattern")
	}
	set, rest := m.cutClass(pattern)
	var before, after byte
	if at > 0 {
		before = m.subject[at-1]
	}
	if at < len(m.subject) {
		after = m.subject[at]
	}
	return advance(at, 0, !m.inSet(before, set) && m.inSet(after, set)), rest
}

// cutClass splits off the part of a pattern that matches one byte.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	end := 1
	switch pattern[0] {
	case '%':
		if end++; end > len(pattern) {
			m.frame.fail("malformed pattern (ends with '%')")
		}
	case '[':
		if strings.HasPrefix(pattern, "[^") {
			end++
		}
		for first := end; end < len(pattern) && (end == first || pattern[end] != ']'); end++ {
			m.step()
			if pattern[end] == '%' {
				end++
			}
		}
		if end++; end > len(pattern) {
			m.frame.fail("malformed pattern (missing ']')")
		}
	}
	return pattern[:end], pattern[end:]
}

func (m *matcher) accepts(at int, class string) bool {
	m.step()
	if at == len(m.subject) {
		return false
	}
	switch c := m.subject[at]; class[0] {
	case '.':
		return true
	case '%':
		return inClass(c, class[1])
	case '[':
		return m.inSet(c, class)
	default:
		return c == class[0]
	}
}

func (m *matcher) inSet(c byte, set string) bool {
	members, negated := strings.CutPrefix(set[1:len(set)-1], "^")
	for ; members != ""; m.step() {
		var found bool
		switch {
		case members[0] == '%' && len(members) > 1:
			found, members = inClass(c, members[1]), members[2:]
		case len(members) > 2 && members[1] == '-':
			found, members = members[0] <= c && c <= members[2], members[3:]
		default:
			found, members = c == members[0], members[1:]
		}
		if found {
			return !negated
		}
	}
	return negated
}

// inClass reports whether c matches a percent sign and the byte that follows it.
func inClass(c, class byte) bool {
	const lowerCase = 'a' ^ 'A'
	letter, digit := c|lowerCase-'a' < 26, c-'0' < 10
	var in bool
	switch class | lowerCase {
	case 'a':
		in = letter
	case 'c':
		in = c < ' ' || c == 0x7f
	case 'd':
		in = digit
	case 'l':
		in = c-'a' < 26
	case 'p':
		in = ' ' < c && c < 0x7f && !letter && !digit
	case 's':
		in = strings.IndexByte(spaces, c) >= 0
	case 'u':
		in = c-'A' < 26
	case 'w':
		in = letter || digit
	case 'x':
		in = digit || c|lowerCase-'a' < 6
	case 'z':
		in = c == 0
	default:
		return c == class
	}
	return in == (class&lowerCase != 0)
}

// captured returns a capture of the match from start to end. A pattern without any captures it all.
func (m *matcher) captured(i, start, end int) lua.LValue {
	if i == 0 && len(m.captures) == 0 {
		return lua.LString(m.subject[start:end])
	}
	if i < len(m.captures) && m.captures[i].end == openCapture {
		m.frame.fail("unfinished capture")
	}
	c := m.finished(i)
	if c.end == positionCapture {
		return lua.LNumber(c.start + 1)
	}
	return lua.LString(m.subject[c.start:c.end])
}

func (m *matcher) allCaptured(start, end int) []lua.LValue {
	values := make([]lua.LValue, max(len(m.captures), 1))
	for i := range values {
		values[i] = m.captured(i, start, end)
	}
	return values
}
