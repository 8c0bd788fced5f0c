// Package timestamp reads the calendar day out of times as files write them.
//
// A time with an offset, and a Unix time, fall on their day in the parser's
// zone. A time without a zone is taken as written. Nothing is guessed: a date
// such as 1/2/2020 yields both of its readings, for the caller to choose from.
package timestamp

import (
	"errors"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
)

// Order says how to read a date that ends in its year, such as 1/2/2020.
type Order uint8

// The orders of day and month.
const (
	Unknown Order = iota
	DayFirst
	MonthFirst
)

// A Reading is what one value says about its day.
type Reading struct {
	// The day under each order. They are equal unless the value is ambiguous.
	IfDayFirst, IfMonthFirst calendar.Day
	// Shows is the order that the value proves, as 31/1/2020 does.
	Shows Order
}

// Ambiguous reports whether the day depends on an order that is not known.
func (r Reading) Ambiguous() bool { return r.IfDayFirst != r.IfMonthFirst }

// Day returns the day under the given order.
func (r Reading) Day(order Order) calendar.Day {
	if order == MonthFirst {
		return r.IfMonthFirst
	}
	return r.IfDayFirst
}

var (
	errUnknownForm = errors.New("not a date or time in a known form; describe it with --time-format, such as '%d.%m.%Y %H:%M'")
	errNoSuchDay   = errors.New("no such day between the years 1900 and 2199")
	errNoSuchTime  = errors.New("no such time of day")
	errNotInOrder  = errors.New("no such day in the order that --day-first or --month-first gave")
	errShortYear   = errors.New("a two-digit year leaves the order open; give --day-first or --month-first, or --time-format such as '%y/%m/%d'")
)

// A Parser reads times. It is not safe for concurrent use; use Clone.
type Parser struct {
	zone   zone
	order  Order
	format string
	now    int64 // Unix seconds
	last   isoDate
}

// NewParser returns a parser of the usual forms or, if format is not empty, of
// that strftime format alone. A nil location means UTC.
func NewParser(location *time.Location, order Order, format string) (*Parser, error) {
	format, err := expandFormat(format)
	if err != nil {
		return nil, err
	}
	if location == nil {
		location = time.UTC
	}
	return &Parser{zone: zone{location: location}, order: order, format: format, now: time.Now().Unix()}, nil
}

// Clone returns a parser with the same settings, for another goroutine.
func (p *Parser) Clone() *Parser {
	clone := *p
	clone.zone.spans = nil
	return &clone
}

// Parse reads one value, which has no space around it.
func (p *Parser) Parse(value string) (Reading, error) {
	if p.format != "" {
		return certain(p.parseFormatted(value))
	}
	if day, ok := p.parseISO(value); ok {
		return certain(day, nil)
	}
	c := cursor{rest: value}
	var m moment
	switch lead, width := c.digits(maxDigits); {
	case width > 4:
		return certain(p.parseNumber(lead, width, c))
	case width == 4:
		m.year = int(lead)
		c.dateAfterYear(&m)
	case width > 0 && c.numberFollows():
		return p.parseYearLast(int(lead), c)
	default:
		c.rest = value
		c.namedDate(&m)
	}
	if !c.finish(&m) {
		return Reading{}, errUnknownForm
	}
	return certain(p.dayOf(&m))
}

// DayOf returns the day of seconds counted from 1970: in UTC if they are an instant, and else on a wall clock.
func (p *Parser) DayOf(seconds int64, instant bool) (calendar.Day, error) {
	if instant {
		return p.zone.day(seconds)
	}
	return wallDay(seconds)
}

// parseYearLast reads a date such as 1/2/2020, with c after its first number.
func (p *Parser) parseYearLast(first int, c cursor) (Reading, error) {
	dayFirst := moment{day: first}
	shortYear := c.dateAfterDay(&dayFirst)
	if !c.finish(&dayFirst) {
		return Reading{}, errUnknownForm
	}
	if shortYear && p.order == Unknown {
		return Reading{}, errShortYear
	}
	monthFirst := dayFirst
	monthFirst.day, monthFirst.month = dayFirst.month, dayFirst.day

	ifDayFirst, dayFirstErr := p.dayOf(&dayFirst)
	ifMonthFirst, monthFirstErr := p.dayOf(&monthFirst)
	var reading Reading
	switch {
	case dayFirstErr != nil && monthFirstErr != nil:
		return Reading{}, dayFirstErr
	case dayFirstErr != nil:
		reading = Reading{ifMonthFirst, ifMonthFirst, MonthFirst}
	case monthFirstErr != nil:
		reading = Reading{ifDayFirst, ifDayFirst, DayFirst}
	default:
		reading = Reading{ifDayFirst, ifMonthFirst, Unknown}
	}
	if p.order == Unknown {
		return reading, nil
	}
	if reading.Shows != Unknown && reading.Shows != p.order {
		return Reading{}, errNotInOrder
	}
	return certain(reading.Day(p.order), nil)
}

func certain(day calendar.Day, err error) (Reading, error) {
	return Reading{IfDayFirst: day, IfMonthFirst: day}, err
}

// A moment is a time as it was written, not yet checked.
type moment struct {
	year, month, day     int
	dayOfYear            int // from 1; when set, it gives the month and the day
	hour, minute, second int
	offset               int // seconds east of UTC
	hasOffset            bool
}

func (p *Parser) dayOf(m *moment) (calendar.Day, error) {
	const leapSecond = 60
	if m.hour > 23 || m.minute > 59 || m.second > leapSecond {
		return 0, errNoSuchTime
	}
	day, ok := calendar.Date(m.year, time.Month(m.month), m.day)
	if !ok {
		return 0, errNoSuchDay
	}
	if !m.hasOffset {
		return day, nil
	}
	clock := m.hour*3600 + m.minute*60 + min(m.second, 59)
	return p.zone.day(int64(day)*secondsPerDay + int64(clock-m.offset))
}
