package calendar

import (
	"slices"
	"strconv"
	"strings"
)

// BareEvent is the event of a key that is a date and nothing else.
const BareEvent = "daily"

// SplitKey returns the event and the day that a key names, or false if the key
// does not end in a date. The event shares the key's memory.
func SplitKey(key string) (event string, day Day, ok bool) {
	var written writtenDate
	return written.splitKey(key)
}

// splitKey is SplitKey that leaves the key's spelling in w.
func (w *writtenDate) splitKey(key string) (event string, day Day, ok bool) {
	if !w.scan(key) {
		return "", 0, false
	}
	if day, ok = Date(w.date()); !ok {
		return "", 0, false
	}
	return eventOf(w.prefix), day, true
}

// eventOf names the event whose keys have this prefix before their date.
func eventOf(prefix string) string {
	if prefix != "" && isSeparator(prefix[len(prefix)-1]) {
		prefix = prefix[:len(prefix)-1]
	}
	if prefix == "" {
		return BareEvent
	}
	return prefix
}

// KeyRange is the keys from From up to, but not including, To, in byte order.
type KeyRange struct{ From, To string }

// KeyRanges returns disjoint, ascending ranges that hold every key of event.
// They may hold other keys too, which SplitKey tells apart.
func KeyRanges(event string) []KeyRange {
	if event == "" {
		return nil
	}
	ranges := appendKeyRanges(nil, event, event)
	if event == BareEvent {
		ranges = appendKeyRanges(ranges, event, "")
	}
	slices.SortFunc(ranges, func(a, b KeyRange) int { return strings.Compare(a.From, b.From) })
	return ranges
}

// appendKeyRanges adds a range for each way in which a date can follow stem in a key of event.
func appendKeyRanges(ranges []KeyRange, event, stem string) []KeyRange {
	from, to := strconv.Itoa(minYear), strconv.Itoa(maxYear+1)
	if _, digits := cutDigits(stem); digits == "" && eventOf(stem) == event {
		ranges = append(ranges, KeyRange{stem + from, stem + to})
	}
	for _, separator := range separators {
		prefix := stem + string(separator)
		ranges = append(ranges, KeyRange{prefix + from, prefix + to})
	}
	return ranges
}
