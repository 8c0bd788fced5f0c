package timestamp

import "strings"

var (
	months = []string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	weekdays = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
)

const (
	// spaces include the no-break ones that web pages and locale data put in times.
	spaces = " \u00a0\u202f"
	// punctuation is what may stand around the name of a month or a weekday.
	punctuation = spaces + ",-/."
)

func isDateSeparator(b byte) bool { return b == '-' || b == '/' || b == '.' }

// dateSeparator requires a date separator and returns it.
func (c *cursor) dateSeparator() byte {
	separator := c.peek(0)
	c.require(isDateSeparator(separator) && c.take(separator))
	return separator
}

// numberFollows reports whether a date separator and a digit come next.
func (c *cursor) numberFollows() bool { return isDateSeparator(c.peek(0)) && isDigit(c.peek(1)) }

// dateAfterYear reads the rest of 2020-01-31, 2020/1/31, 2020-Jan-31 or 2020年1月31日.
func (c *cursor) dateAfterYear(m *moment) {
	switch {
	case c.numberFollows():
		separator := c.dateSeparator()
		m.month = c.number(1, 2)
		c.require(c.take(separator))
		m.day = c.number(1, 2)
	case c.word("年"):
		m.month = c.number(1, 2)
		c.require(c.word("月"))
		m.day = c.number(1, 2)
		c.require(c.word("日"))
		return
	default:
		m.month = c.monthName()
		m.day = c.number(1, 2)
	}
	c.require(!isDigit(c.peek(0)))
}

// dateAfterDay reads the rest of 31/1/2020, and reports whether the year had two digits.
func (c *cursor) dateAfterDay(m *moment) (shortYear bool) {
	separator := c.dateSeparator()
	m.month = c.number(1, 2)
	c.require(c.take(separator))
	return c.year(m)
}

// namedDate reads 31 Jan 2020, 31-JAN-20 or January 31st, 2020, after an
// optional weekday. The time may come before the year, as date(1) prints it.
func (c *cursor) namedDate(m *moment) {
	c.name(weekdays)
	c.skip(punctuation)
	if isDigit(c.peek(0)) {
		m.day = c.ordinal()
		m.month = c.monthName()
	} else {
		m.month = c.monthName()
		m.day = c.ordinal()
		c.skip(punctuation)
	}
	if c.peek(2) == ':' {
		c.clock(m)
		c.skip(spaces)
	}
	c.year(m)
}

func (c *cursor) monthName() int {
	c.skip(punctuation)
	month := c.name(months)
	c.require(month > 0)
	c.skip(punctuation)
	return month
}

func (c *cursor) ordinal() int {
	day := c.number(1, 2)
	c.require(!isDigit(c.peek(0))) // "Jan 2020" is not the 20th of January
	_ = c.word("st") || c.word("nd") || c.word("rd") || c.word("th")
	return day
}

// year requires a year of four digits or of two, and reports whether it had two.
func (c *cursor) year(m *moment) (short bool) {
	n, width := c.digits(maxDigits)
	c.require(width == 2 || width == 4)
	if m.year = int(n); width == 2 {
		m.year = fullYear(m.year)
	}
	return width == 2
}

// fullYear places a two-digit year between 1969 and 2068, as POSIX does.
func fullYear(year int) int {
	if year >= 69 {
		return 1900 + year
	}
	return 2000 + year
}

// finish reads the time of day, if there is one, and reports whether the whole value has matched.
func (c *cursor) finish(m *moment) bool {
	if c.rest == "" {
		return c.done()
	}
	// ISO times are spared the slower search through a set of characters.
	_ = c.take('T') || c.take(' ')
	if !isDigit(c.peek(0)) {
		c.skip(spaces + ",:_t")
	}
	// Windows in Chinese puts the half of the day first. Only beside an offset would that bear on the day.
	halved := !isDigit(c.peek(0)) && (c.word("上午") || c.word("下午"))
	if halved {
		c.skip(spaces)
	}
	c.clock(m)
	// Java names the zone after its offset.
	if m.hasOffset && c.peek(0) == '[' && strings.HasSuffix(c.rest, "]") {
		c.rest = ""
	}
	c.require(!halved || !m.hasOffset)
	return c.done()
}

// clock reads 8:26, 08:26:00.123, 08.26.00, 082600, 8:26 PM or 8时26分, and the offset after it.
func (c *cursor) clock(m *moment) {
	m.hour = c.number(1, 2)
	switch mark := c.peek(0); {
	case mark == ':', mark == '.' && c.peek(3) == '.': // One point alone begins a fraction of the hour.
		c.take(mark)
		if m.minute = c.number(2, 2); c.take(mark) {
			m.second = c.number(2, 2)
		}
	case isDigit(mark):
		m.minute = c.number(2, 2)
		m.second = c.number(0, 2)
	case c.word("时"):
		m.minute = c.number(1, 2)
		if c.require(c.word("分")); isDigit(c.peek(0)) {
			m.second = c.number(1, 2)
			c.require(c.word("秒"))
		}
	}
	c.fraction()
	if c.rest == "" || c.zulu(m) {
		return
	}
	if !isSign(c.peek(0)) {
		c.skip(spaces)
		c.meridiem(m)
		c.skip(spaces)
	}
	c.offset(m)
}

// meridiem applies AM or PM to the hour, and reports whether one came next.
func (c *cursor) meridiem(m *moment) bool {
	pm := c.word("PM") || c.word("p.m.")
	if !pm && !c.word("AM") && !c.word("a.m.") {
		return false
	}
	c.require(m.hour <= 12)
	if m.hour %= 12; pm {
		m.hour += 12
	}
	return true
}

func (c *cursor) zulu(m *moment) bool {
	m.hasOffset = c.take('Z') || c.take('z')
	return m.hasOffset
}

// offset reads Z, UTC, GMT+1, +0100 or -05:00, if one comes next. Other
// abbreviations are left unread: CST alone is three different zones.
func (c *cursor) offset(m *moment) {
	m.hasOffset = c.zulu(m) || c.word("UTC") || c.word("GMT")
	sign := c.peek(0)
	if !isSign(sign) {
		return
	}
	c.take(sign)
	hours := c.number(1, 2)
	c.take(':')
	minutes, width := c.digits(2)
	c.require(hours < 24 && minutes < 60 && width != 1) // +130 could be 1:30 or 13:00.
	m.offset, m.hasOffset = hours*3600+int(minutes)*60, true
	if sign == '-' {
		m.offset = -m.offset
	}
	// Go and JavaScript print the zone's name after its offset.
	if c.peek(0) == ' ' && (isLetter(c.peek(1)) || strings.HasSuffix(c.rest, ")")) {
		c.rest = ""
	}
}

func isSign(b byte) bool { return b == '+' || b == '-' }
