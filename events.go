package rollcall

import (
	"cmp"
	"context"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// Kind tells the sorts of stored things apart.
type Kind string

// The kinds that [DB.Events] lists.
const (
	KindEvent   Kind = "event"
	KindSegment Kind = "segment"
)

// EventInfo describes an event or a segment.
type EventInfo struct {
	Name string
	Kind Kind
	// Days is how many days an event has, from First to Last. All three are zero for a segment.
	Days        int
	First, Last Day
	// Entries is a segment's users, or the sum of an event's users on each of its keys.
	Entries uint64
	// Bytes is about what the sets take, without indexes. RedisBytes is their length as Redis strings.
	Bytes, RedisBytes uint64
}

// Events lists the database's events, and the segments that Rollcall filled,
// largest first. It reads the name of every key.
func (db *DB) Events(ctx context.Context) ([]EventInfo, error) {
	var list []EventInfo
	events := make(map[string]*eventTotals)
	err := store.Walk(ctx, db.store, db.space, "", func(_ store.Reader, key string, info store.Info) bool {
		if info.Kind != store.Bits || info.Flags&store.Combined != 0 {
			return true
		}
		if name, day, dated := db.timeline.Split(key); dated {
			if events[name] == nil {
				events[name] = &eventTotals{EventInfo: EventInfo{Name: name, Kind: KindEvent}}
			}
			events[name].add(info)
			events[name].days = append(events[name].days, day)
		} else if info.Flags&store.Tracked != 0 {
			segment := EventInfo{Name: key, Kind: KindSegment}
			segment.add(info)
			list = append(list, segment)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		slices.Sort(e.days)
		e.First, e.Last = e.days[0], e.days[len(e.days)-1]
		e.Days = len(slices.Compact(e.days))
		list = append(list, e.EventInfo)
	}
	slices.SortFunc(list, func(a, b EventInfo) int {
		return cmp.Or(cmp.Compare(b.Entries, a.Entries), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return list, nil
}

type eventTotals struct {
	EventInfo
	days []Day // one for each key
}

func (e *EventInfo) add(info store.Info) {
	e.Entries += info.Count
	e.Bytes += info.Size
	// Redis cannot hold offsets past 2^32. An application would number those users itself.
	if info.Length <= 1<<29 {
		e.RedisBytes += info.Length
	} else {
		e.RedisBytes += (info.Count + 7) / 8
	}
}
