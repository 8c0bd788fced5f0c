package timestamp

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
)

// directives are the letters that parseFormatted knows.
const directives = "YymbdjaHMSfpzs%"

// synonyms rewrites the other directives in terms of those.
var synonyms = strings.NewReplacer(
	"%%", "%%", "%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%T", "%H:%M:%S", "%R", "%H:%M",
	"%B", "%b", "%h", "%b", "%A", "%a", "%e", "%d", "%I", "%H", "%k", "%H", "%l", "%H",
	"%-d", "%d", "%-m", "%m", "%-H", "%H", "%-I", "%H", "%:z", "%z", "%Z", "%z",
)

var errNotInFormat = errors.New("does not match --time-format")

// expandFormat checks a strftime format and returns it without synonyms.
func expandFormat(format string) (string, error) {
	if format == "" {
		return "", nil
	}
	expanded := synonyms.Replace(format)
	var used []byte
	for c := (cursor{rest: expanded}); c.rest != ""; c.rest = c.rest[1:] {
		if !c.take('%') {
			continue
		}
		if strings.IndexByte(directives, c.peek(0)) < 0 {
			return "", fmt.Errorf("--time-format %q: %%%.1s is not a known directive", format, c.rest)
		}
		used = append(used, c.peek(0))
	}
	has := func(letters string) bool { return strings.ContainsAny(string(used), letters) }
	if givesDay := has("s") || has("Yy") && (has("j") || has("mb") && has("d")); !givesDay {
		return "", fmt.Errorf("--time-format %q needs a year, a month and a day, as in '%%Y-%%m-%%d', or %%s", format)
	}
	return expanded, nil
}

func (p *Parser) parseFormatted(value string) (calendar.Day, error) {
	c := cursor{rest: value}
	var m moment
	for i := 0; i < len(p.format); i++ {
		switch b := p.format[i]; b {
		case '%':
			i++
			c.directive(p.format[i], &m)
		case ' ':
			c.skip(spaces)
		default:
			c.require(c.take(b))
		}
	}
	if !c.done() {
		return 0, errNotInFormat
	}
	if m.dayOfYear > 0 {
		date := time.Date(m.year, time.January, m.dayOfYear, 0, 0, 0, 0, time.UTC)
		if date.Year() != m.year {
			return 0, errNoSuchDay
		}
		m.month, m.day = int(date.Month()), date.Day()
	}
	return p.dayOf(&m)
}

func (c *cursor) directive(letter byte, m *moment) {
	switch letter {
	case 'Y':
		m.year = c.number(4, 4)
	case 'y':
		m.year = fullYear(c.number(2, 2))
	case 'm':
		m.month = c.number(1, 2)
	case 'b':
		m.month = c.name(months)
		c.require(m.month > 0)
	case 'd':
		m.day = c.number(1, 2)
	case 'j':
		m.dayOfYear = c.number(1, 3)
	case 'a':
		c.require(c.name(weekdays) > 0)
	case 'H':
		m.hour = c.number(1, 2)
	case 'M':
		m.minute = c.number(1, 2)
	case 'S':
		m.second = c.number(1, 2)
	case 'f':
		c.number(1, 9)
	case 'p':
		c.require(c.meridiem(m))
	case 'z':
		c.offset(m)
		c.require(m.hasOffset)
	case 's':
		t := time.Unix(int64(c.number(1, 10)), 0).UTC()
		m.year, m.dayOfYear, m.hasOffset = t.Year(), t.YearDay(), true
		m.hour, m.minute, m.second = t.Clock()
	case '%':
		c.require(c.take('%'))
	}
}
