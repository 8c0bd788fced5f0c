package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
)

// longestWindow is the number of days in the calendar.
const longestWindow = int(calendar.MaxDay-calendar.MinDay) + 1

var daysPerUnit = map[string]int{"d": 1, "day": 1, "days": 1, "w": 7, "week": 7, "weeks": 7}

// window reads the inside of the current token, a tokenWindow.
func (p *parser) window() (w Window, err error) {
	inside := p.trim(span{p.token.start + 1, p.token.end - 1})
	text := p.text(inside)
	w = Window{query: p.query, pos: inside.start}
	switch dots := strings.Index(text, ".."); {
	case text == "":
		err = p.errorAt(p.token.start, "the window is empty: write [..] for all days")
	case dots >= 0:
		dots += inside.start
		w.first, w.last, err = p.between(span{inside.start, dots}, span{dots + len(".."), inside.end})
	case len(text) >= len("last") && isKeyword(text[:len("last")], "last"):
		w.first, w.last, err = p.recent(p.trim(span{inside.start + len("last"), inside.end}))
	default:
		w.first, w.last, err = p.period(inside)
	}
	if err != nil {
		return Window{}, err
	}
	return w, w.checkOrder()
}

// between returns the start of one period and the end of another.
func (p *parser) between(from, to span) (first, last bound, err error) {
	if first, _, err = p.period(p.trim(from)); err != nil {
		return first, last, err
	}
	_, last, err = p.period(p.trim(to))
	return first, last, err
}

// period returns the ends of a day, week, month or year. They are open if s is empty.
func (p *parser) period(s span) (first, last bound, err error) {
	text := p.text(s)
	switch {
	case text == "":
		return bound{}, bound{}, nil
	case isKeyword(text, "today"):
		return bound{atToday, 0}, bound{atToday, 0}, nil
	case isKeyword(text, "yesterday"):
		return bound{atToday, -1}, bound{atToday, -1}, nil
	}
	days, err := calendar.ParsePeriod(text)
	if err != nil {
		cause := err.Error()
		if strings.ContainsAny(text, " ,~") {
			cause += "; a longer window is FIRST..LAST or last 30d"
		}
		return bound{}, bound{}, &Error{Query: p.query, Pos: s.start, Cause: cause, Err: err}
	}
	return bound{atEpoch, days.First}, bound{atEpoch, days.Last}, nil
}

// recent reads what follows "last", such as "30d" or "7 full days".
func (p *parser) recent(s span) (first, last bound, err error) {
	text := p.text(s)
	afterCount := strings.TrimLeft(text, "0123456789")
	count := text[:len(text)-len(afterCount)]
	unit, full := strings.CutPrefix(strings.ToLower(strings.TrimSpace(afterCount)), "full")
	unitDays, known := daysPerUnit[strings.TrimSpace(unit)]
	if count == "" || !known {
		return first, last, p.errorAt(s.start,
			`"last" takes a number of days or weeks, as in last 30d, last 7 full days or last 4 weeks`)
	}
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 || n > longestWindow/unitDays {
		return first, last, p.errorAt(s.start, fmt.Sprintf(`"last" takes from 1 to %d days`, longestWindow))
	}
	last = bound{anchor: atToday}
	if full {
		last.days = -1
	}
	return bound{atToday, last.days - calendar.Day(n*unitDays) + 1}, last, nil
}
