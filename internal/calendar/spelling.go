package calendar

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// KeyFor returns the key that a new day of event is written to, given the
// event's keys, newest first (nil if there are none). It follows the spelling
// of the newest key, so that an application finds the day where it expects it.
// With no keys the result is EVENT:YYYY-MM-DD.
func KeyFor(event string, day Day, newestFirst iter.Seq[string]) string {
	if newestFirst != nil {
		if s, ok := spellingOf(event, newestFirst); ok {
			return s.key(day)
		}
	}
	return event + ":" + day.String()
}

// spelling is all that a dated key says besides its day.
type spelling struct {
	prefix     string
	separator  byte // zero in YYYYMMDD
	month, day padding
}

// padding says how a month or a day below 10 is written.
type padding uint8

const (
	unshown padding = iota // the keys seen so far have no such number
	padded
	unpadded
)

// spellingOf reads only as many keys as it takes to settle the padding.
func spellingOf(event string, newestFirst iter.Seq[string]) (s spelling, found bool) {
	for key := range newestFirst {
		var written writtenDate
		if name, _, ok := written.splitKey(key); !ok || name != event {
			continue
		}
		if !found {
			s, found = spelling{prefix: written.prefix, separator: written.separator}, true
		}
		if written.prefix != s.prefix || written.separator != s.separator {
			continue
		}
		s.month, s.day = paddingOf(written.month), paddingOf(written.day)
		if s.month != unshown || s.day != unshown || s.separator == 0 {
			break
		}
	}
	return s, found
}

func paddingOf(digits string) padding {
	switch {
	case len(digits) == 1:
		return unpadded
	case digits[0] == '0':
		return padded
	default:
		return unshown
	}
}

// usualPadding is the best guess when no key shows any: bitmapist never pads.
func (s spelling) usualPadding() padding {
	bitmapist := strings.HasPrefix(s.prefix, "trackist_") || strings.HasPrefix(s.prefix, "bitmapist_")
	if bitmapist && strings.HasSuffix(s.prefix, "_") && s.separator == '-' {
		return unpadded
	}
	return padded
}

func (s spelling) key(d Day) string {
	year, month, day := d.Date()
	usual := s.usualPadding()
	key := strconv.AppendInt([]byte(s.prefix), int64(year), 10)
	key = s.appendField(key, int(month), cmp.Or(s.month, s.day, usual))
	key = s.appendField(key, day, cmp.Or(s.day, s.month, usual))
	return string(key)
}

func (s spelling) appendField(key []byte, n int, p padding) []byte {
	if s.separator != 0 {
		key = append(key, s.separator)
	}
	if n < 10 && p == padded {
		key = append(key, '0')
	}
	return strconv.AppendInt(key, int64(n), 10)
}
