package timestamp

import "strings"

// maxDigits is the length of the longest number that always fits in a uint64.
const maxDigits = 19

// A cursor consumes a value from the left. A mismatch is remembered, so that a
// form reads as a plain sequence of steps with one check at its end.
type cursor struct {
	rest   string
	failed bool
}

// done reports whether the whole value has matched.
func (c *cursor) done() bool { return !c.failed && c.rest == "" }

func (c *cursor) require(ok bool) {
	if !ok {
		c.failed = true
	}
}

// peek returns the byte that is i ahead, or 0.
func (c *cursor) peek(i int) byte {
	if i < len(c.rest) {
		return c.rest[i]
	}
	return 0
}

// take consumes b if it comes next.
func (c *cursor) take(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// word consumes w, in any letter case, if it comes next.
func (c *cursor) word(w string) bool {
	if len(c.rest) < len(w) || !strings.EqualFold(c.rest[:len(w)], w) {
		return false
	}
	c.rest = c.rest[len(w):]
	return true
}

// skip consumes any run of the characters in set.
func (c *cursor) skip(set string) { c.rest = strings.TrimLeft(c.rest, set) }

// digits consumes up to limit digits, and returns their value and their number.
func (c *cursor) digits(limit int) (n uint64, width int) {
	s := c.rest
	for limit = min(limit, len(s)); width < limit && isDigit(s[width]); width++ {
		n = n*10 + uint64(s[width]-'0')
	}
	c.rest = s[width:]
	return n, width
}

// number requires between least and most digits.
func (c *cursor) number(least, most int) int {
	n, width := c.digits(most)
	c.require(width >= least)
	return int(n)
}

// fraction consumes the decimals of a number, which never change the day.
func (c *cursor) fraction() {
	if mark := c.peek(0); (mark == '.' || mark == ',') && isDigit(c.peek(1)) {
		c.take(mark)
		c.digits(maxDigits)
	}
}

// name consumes one of names, whole or cut to three letters or more, and
// returns its position from 1. It returns 0 if none comes next.
func (c *cursor) name(names []string) int {
	n := 0
	for isLetter(c.peek(n)) {
		n++
	}
	for i, name := range names {
		if 3 <= n && n <= len(name) && c.word(name[:n]) {
			return i + 1
		}
	}
	return 0
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
