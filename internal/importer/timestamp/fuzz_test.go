package timestamp

import (
	"testing"
	"time"
)

// layouts are forms that need no flag, as package time writes them.
var layouts = []string{
	time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, time.RFC1123Z, time.RubyDate, time.ANSIC,
	"2006/1/2 15:04", "20060102", "20060102T150405Z0700", "2006年1月2日 15:04:05", "2006年1月2日 15时04分05秒", "02/Jan/2006:15:04:05 -0700",
	"January 2, 2006 3:04 PM", "2006-01-02 15:04:05.999999 -0700 MST", "02-Jan-2006 03.04.05.000000 PM -07:00",
	"2006-01-02T15:04:05Z07:00[Europe/Paris]",
}

func hasOffset(layout string) bool {
	at := func(offset int) string {
		return time.Date(2020, 1, 2, 3, 4, 5, 0, time.FixedZone("X", offset)).Format(layout)
	}
	return at(0) != at(3600)
}

func FuzzWrittenTimesAreReadBack(f *testing.F) {
	f.Add(uint32(1_584_115_200), uint32(0), int8(0))
	f.Add(uint32(1_582_934_399), uint32(999_999_999), int8(-22))
	f.Add(uint32(946_641_600), uint32(120), int8(23))
	f.Fuzz(func(t *testing.T, seconds, nanoseconds uint32, quarters int8) {
		p := newParser(t, Unknown, "")
		written := time.Unix(int64(seconds), int64(nanoseconds)).In(time.FixedZone("ABC", int(quarters)%57*900))
		for _, layout := range layouts {
			want := written
			if hasOffset(layout) {
				want = written.In(p.zone.location)
			}
			expectDay(t, p, written.Format(layout), want.Format(time.DateOnly))
		}
	})
}

func FuzzAnyValue(f *testing.F) {
	for _, value := range []string{"2020-02-29 23:59:59.5Z", "1/2/2020 4:00 PM", "13.2.20", "Fri Mar 13 16:00:00 +0000 2020", "1584115200000"} {
		f.Add(value, "")
	}
	f.Add("Friday 13 March 2020, 4PM +0000", "%A %-d %B %Y, %I%p %z")
	f.Add("2020-366 %", "%Y-%j %%")
	f.Fuzz(func(t *testing.T, value, format string) {
		p, err := NewParser(time.UTC, Unknown, format)
		if err != nil {
			return
		}
		reading, err := p.Parse(value)
		if again, againErr := p.Parse(value); again != reading || (err == nil) != (againErr == nil) {
			t.Fatalf("got %v, %v, and from what was remembered %v, %v", reading, err, again, againErr)
		}
		if instant, bad := time.Parse(time.RFC3339, value); bad == nil && err == nil && format == "" {
			expectDay(t, p, value, instant.UTC().Format(time.DateOnly))
		}
		for _, order := range []Order{DayFirst, MonthFirst} {
			if p.order = order; err != nil || reading.Shows != Unknown && reading.Shows != order {
				continue
			}
			if !reading.Day(order).Valid() {
				t.Fatalf("%v is out of range", reading)
			}
			expectDay(t, p, value, reading.Day(order).String())
		}
	})
}
