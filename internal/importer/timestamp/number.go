package timestamp

import (
	"errors"

	"github.com/rollcall/rollcall/internal/calendar"
)

// A number is taken for a Unix time only from 1980 up to 2100. In that range no
// two units overlap, and counters and spreadsheet serials do not pass for 1970.
const (
	minUnix = 315_532_800
	maxUnix = 4_102_444_800
)

var (
	errNotATime   = errors.New("this number is neither YYYYMMDD nor a Unix time between 1980 and 2100; export a spreadsheet's dates as text, or give --time-format (%s for Unix seconds)")
	errUnixOrHour = errors.New("this number could be a future Unix time or a date and an hour; give --time-format %s or --time-format %Y%m%d%H")
)

// parseNumber reads a value that begins with the number n, of width digits; c is after it.
func (p *Parser) parseNumber(n uint64, width int, c cursor) (calendar.Day, error) {
	const dateWidth, hourWidth, minuteWidth, secondWidth = 8, 10, 12, 14
	if width == dateWidth {
		m := compactMoment(n * 1e6)
		c.fraction()
		if !c.finish(&m) {
			return 0, errUnknownForm
		}
		return p.dayOf(&m)
	}
	if c.fraction(); !c.done() {
		return 0, errUnknownForm
	}
	if width == hourWidth && int64(n) > p.now {
		m := compactMoment(n * 1e4)
		if _, err := p.dayOf(&m); err == nil {
			return 0, errUnixOrHour
		}
	}
	if seconds, ok := unixSeconds(n); ok {
		return p.zone.day(seconds)
	}
	switch width {
	case minuteWidth:
		n *= 100
	case secondWidth:
	default:
		return 0, errNotATime
	}
	m := compactMoment(n)
	return p.dayOf(&m)
}

// unixSeconds reads n as seconds, milliseconds, microseconds or nanoseconds.
func unixSeconds(n uint64) (int64, bool) {
	for range 4 {
		if n < maxUnix {
			return int64(n), n >= minUnix
		}
		n /= 1000
	}
	return 0, false
}

// compactMoment reads n as YYYYMMDDhhmmss.
func compactMoment(n uint64) moment {
	return moment{
		year: int(n / 1e10), month: int(n / 1e8 % 100), day: int(n / 1e6 % 100),
		hour: int(n / 1e4 % 100), minute: int(n / 100 % 100), second: int(n % 100),
	}
}
