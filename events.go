package rollcall

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// Kind tells the sorts of stored things apart.
type Kind string

// The kinds that [DB.Events] lists.
const (
	KindEvent   Kind = "event"
	KindSegment Kind = "segment"
	// KindUV is HyperLogLogs, for [DB.UV]: those of one name's days, or one without a date.
	KindUV Kind = "uv"
)

// An application may keep a key without a date for each of its users, so only some are listed.
const (
	// maxUndated limits the HyperLogLogs, and the long bitmaps.
	maxUndated = 1000
	// maxCalendarBytes is a bitmap that has a bit for each day from 1970 to 2059.
	// One that is no longer may be one user's check-ins.
	maxCalendarBytes = 4 << 10
	// maxShortSegments is how many of those can still be segments of a small application.
	maxShortSegments = 100
)

// EventInfo describes an event, a segment or a UV name.
type EventInfo struct {
	Name string
	Kind Kind
	// Days is how many days it has, from First to Last. All three are zero if its key has no date.
	Days        int
	First, Last Day
	// Entries is a segment's users, or the sum of an event's users on each of its keys. It is zero for a UV name.
	Entries uint64
	// Bytes is about what the values take, without indexes. RedisBytes is their length as Redis strings.
	Bytes, RedisBytes uint64
}

// Events lists the database's events, segments and UV names, largest first. It
// reads the name of every key, and no value.
//
// It leaves out what only BITOP wrote. Of keys without a date that Redis commands
// filled, it lists the 1,000 largest HyperLogLogs and bitmaps. Bitmaps of up to
// 4 KiB are left out if there are more than 100: those are keys for each user.
func (db *DB) Events(ctx context.Context) ([]EventInfo, error) {
	c := catalog{
		dated:    make(map[kindedName]*datedTotals),
		long:     largest[EventInfo]{limit: maxUndated, compare: compareEvents},
		sketches: largest[EventInfo]{limit: maxUndated, compare: compareEvents},
	}
	err := store.Walk(ctx, db.store, db.space, "", func(_ store.Reader, key string, info store.Info) bool {
		if info.Kind == store.Bits && info.Flags&store.Combined == 0 || keyspace.IsSketch(info) {
			if name, day := db.nameOf(db.space.Key(key), info); name.name == key {
				c.addUndated(name, info)
			} else {
				c.addDay(name, day, info)
			}
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return c.list(), nil
}

// kindedName is what a key belongs to. An event and a segment may share a name.
type kindedName struct {
	name string
	kind Kind
}

// nameOf takes a key of a database or of its history. It is called inside a transaction.
func (db *DB) nameOf(key store.Key, info store.Info) (_ kindedName, day Day) {
	if key.Space != key.Space.Database() {
		return kindedName{key.Name, KindEvent}, 0
	}
	name := kindedName{key.Name, KindSegment}
	if event, date, dated := db.timeline.Split(key.Name); dated {
		name, day = kindedName{event, KindEvent}, date
	}
	if keyspace.IsSketch(info) {
		name.kind = KindUV
	}
	return name, day
}

func (db *DB) unknownName(ctx context.Context, what, name string) error {
	listed := func(info store.Info) bool { return info.Kind == store.Bits || keyspace.IsSketch(info) }
	return fmt.Errorf("%w: there is no %s named %q%s", ErrUnknownName, what, name, db.scope().Suggestion(ctx, name, listed))
}

// catalog adds keys up by name.
type catalog struct {
	dated          map[kindedName]*datedTotals
	tracked, short []EventInfo
	long, sketches largest[EventInfo]
}

type datedTotals struct {
	EventInfo
	days []Day // one for each key
}

func (c *catalog) addDay(name kindedName, day Day, info store.Info) {
	totals := c.dated[name]
	if totals == nil {
		totals = &datedTotals{EventInfo: EventInfo{Name: name.name, Kind: name.kind}}
		c.dated[name] = totals
	}
	totals.add(info)
	totals.days = append(totals.days, day)
}

func (c *catalog) addUndated(name kindedName, info store.Info) {
	e := EventInfo{Name: name.name, Kind: name.kind}
	switch e.add(info); {
	case e.Kind == KindUV:
		c.sketches.add(e)
	case info.Flags&store.Tracked != 0:
		c.tracked = append(c.tracked, e)
	case info.Length > maxCalendarBytes:
		c.long.add(e)
	case len(c.short) <= maxShortSegments:
		c.short = append(c.short, e)
	}
}

func (c *catalog) list() []EventInfo {
	list := slices.Concat(c.tracked, c.long.sorted(), c.sketches.sorted())
	if len(c.short) <= maxShortSegments {
		list = append(list, c.short...)
	}
	for _, e := range c.dated {
		slices.Sort(e.days)
		e.First, e.Last = e.days[0], e.days[len(e.days)-1]
		e.Days = len(slices.Compact(e.days))
		list = append(list, e.EventInfo)
	}
	slices.SortFunc(list, compareEvents)
	return list
}

func compareEvents(a, b EventInfo) int {
	order := cmp.Compare(b.Entries, a.Entries)
	if a.Entries == 0 && b.Entries == 0 { // as for UV names
		order = cmp.Compare(b.Bytes, a.Bytes)
	}
	return cmp.Or(order, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func (e *EventInfo) add(info store.Info) {
	e.Entries += info.Count
	e.Bytes += info.Size
	e.RedisBytes += keyspace.RedisLength(info)
}
