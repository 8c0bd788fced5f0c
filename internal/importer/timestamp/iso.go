package timestamp

import (
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
)

const dateLength, dateTimeLength = len(time.DateOnly), len(time.DateTime)

// An isoDate is a date such as 2020-01-31, with its day.
type isoDate struct {
	text [dateLength]byte
	day  calendar.Day
}

// parseISO is a shortcut for the commonest forms: 2020-01-31, perhaps with
// 08:26:00, a fraction and Z. It leaves all others, and all faults, to the cursor.
func (p *Parser) parseISO(value string) (calendar.Day, bool) {
	if len(value) < dateLength || value[4] != '-' || value[7] != '-' {
		return 0, false
	}
	if value[:dateLength] != string(p.last.text[:]) {
		day, ok := calendar.Date(100*pair(value, 0)+pair(value, 2), time.Month(pair(value, 5)), pair(value, 8))
		if !ok {
			return 0, false
		}
		copy(p.last.text[:], value)
		p.last.day = day
	}
	if len(value) < dateTimeLength {
		return p.last.day, len(value) == dateLength
	}
	hour, minute, second := pair(value, 11), pair(value, 14), pair(value, 17)
	if value[10] != ' ' && value[10] != 'T' || value[13] != ':' || value[16] != ':' || hour > 23 || minute > 59 || second > 59 {
		return 0, false
	}
	c := cursor{rest: value[dateTimeLength:]}
	if c.rest != "" {
		c.fraction()
	}
	if c.rest != "Z" {
		return p.last.day, c.done()
	}
	day, err := p.zone.day(int64(p.last.day)*secondsPerDay + int64(hour*3600+minute*60+second))
	return day, err == nil
}

// pair reads two digits. Anything else gives a number too large for any part of a time.
func pair(value string, at int) int {
	tens, ones := value[at]-'0', value[at+1]-'0'
	if tens > 9 || ones > 9 {
		return 10_000
	}
	return int(tens)*10 + int(ones)
}
