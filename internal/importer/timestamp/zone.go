package timestamp

import (
	"math"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
)

const secondsPerDay = 24 * 60 * 60

// maxSpans keeps the search of remembered offsets cheaper than asking the location.
const maxSpans = 64

// A zone finds the local day of instants. It remembers the offsets that it has
// met, because a look-up in a time.Location can cost more than parsing a row.
type zone struct {
	location *time.Location
	spans    []span
}

// A span is a run of Unix seconds, from start up to end, with one offset.
type span struct{ start, end, offset int64 }

func (z *zone) day(unix int64) (calendar.Day, error) { return wallDay(unix + z.offset(unix)) }

func wallDay(local int64) (calendar.Day, error) {
	const start = int64(calendar.MinDay) * secondsPerDay
	const end = (int64(calendar.MaxDay) + 1) * secondsPerDay
	if local < start || local >= end {
		return 0, errNoSuchDay
	}
	return calendar.MinDay + calendar.Day((local-start)/secondsPerDay), nil
}

func (z *zone) offset(unix int64) int64 {
	for _, s := range z.spans {
		if s.start <= unix && unix < s.end {
			return s.offset
		}
	}
	t := time.Unix(unix, 0).In(z.location)
	_, offset := t.Zone()
	if len(z.spans) < maxSpans {
		start, end := t.ZoneBounds()
		s := span{start: start.Unix(), end: end.Unix(), offset: int64(offset)}
		if end.IsZero() {
			s.end = math.MaxInt64
		}
		z.spans = append(z.spans, s)
	}
	return int64(offset)
}
