package rollcall

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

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
	list, _, err := db.EventsPage(ctx, 0, math.MaxInt)
	return list, err
}

// DefaultEvents is how many names the command line and RC.EVENTS list, unless they are told.
const DefaultEvents = 1000

// EventsPage returns up to limit of the names that [DB.Events] lists, after
// skipping offset, and how many there are in all. Its memory follows those two
// numbers, which matters where each user's keys have a prefix of their own.
func (db *DB) EventsPage(ctx context.Context, offset, limit int) (page []EventInfo, total int, err error) {
	return db.KindPage(ctx, "", offset, limit)
}

// KindPage is [DB.EventsPage] for the names of one kind, or of all if that is empty.
func (db *DB) KindPage(ctx context.Context, kind Kind, offset, limit int) (page []EventInfo, total int, err error) {
	if offset < 0 || limit < 0 {
		return nil, 0, fmt.Errorf("a page cannot have %d names after %d", limit, offset)
	}
	c := catalog{
		listed:   largest[EventInfo]{limit: offset + min(limit, math.MaxInt-offset), compare: compareEvents},
		long:     largest[EventInfo]{limit: maxUndated, compare: compareEvents},
		sketches: largest[EventInfo]{limit: maxUndated, compare: compareEvents},
	}
	err = store.Walk(ctx, db.store, db.space, "", func(_ store.Reader, key string, info store.Info) bool {
		c.closeBefore(key)
		if info.Kind == store.Bits && info.Flags&store.Combined == 0 || keyspace.IsSketch(info) {
			switch name, day := db.nameOf(db.space.Key(key), info); {
			case kind != "" && name.kind != kind:
			case name.name == key:
				c.addUndated(name, info)
			default:
				c.addDay(name, day, info)
			}
		}
		return true
	})
	if err != nil {
		return nil, 0, err
	}
	page = c.list()
	return page[min(offset, len(page)):], c.listed.added, nil
}

// Keys returns how many keys the database has, of every type. It reads none of them.
func (db *DB) Keys() (keys int64, err error) {
	err = db.store.View(func(tx store.Reader) error { keys = tx.Count(db.space).Keys; return nil })
	return keys, err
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

// catalog adds keys up by name. They come in order.
type catalog struct {
	listed largest[EventInfo]
	open   []*datedTotals // names that later keys may belong to

	// Which of these are listed is known only at the end.
	short          []EventInfo
	long, sketches largest[EventInfo]
}

type datedTotals struct {
	EventInfo
	days []Day // one for each key
}

func (c *catalog) addDay(name kindedName, day Day, info store.Info) {
	at := slices.IndexFunc(c.open, func(e *datedTotals) bool { return e.Name == name.name && e.Kind == name.kind })
	if at < 0 {
		at, c.open = len(c.open), append(c.open, &datedTotals{EventInfo: EventInfo{Name: name.name, Kind: name.kind}})
	}
	c.open[at].add(info)
	c.open[at].days = append(c.open[at].days, day)
}

// closeBefore lists the names that have had all their keys. Those begin with
// the name, or are bare dates, which sort before their event.
func (c *catalog) closeBefore(key string) {
	c.open = slices.DeleteFunc(c.open, func(e *datedTotals) bool {
		passed := key > e.Name && !strings.HasPrefix(key, e.Name)
		if passed {
			c.listed.add(e.finish())
		}
		return passed
	})
}

func (e *datedTotals) finish() EventInfo {
	slices.Sort(e.days)
	e.First, e.Last = e.days[0], e.days[len(e.days)-1]
	e.Days = len(slices.Compact(e.days))
	return e.EventInfo
}

func (c *catalog) addUndated(name kindedName, info store.Info) {
	e := EventInfo{Name: name.name, Kind: name.kind}
	switch e.add(info); {
	case e.Kind == KindUV:
		c.sketches.add(e)
	case info.Flags&store.Tracked != 0:
		c.listed.add(e)
	case info.Length > maxCalendarBytes:
		c.long.add(e)
	case len(c.short) <= maxShortSegments:
		c.short = append(c.short, e)
	}
}

func (c *catalog) list() []EventInfo {
	if len(c.short) > maxShortSegments {
		c.short = nil
	}
	for _, e := range slices.Concat(c.short, c.long.sorted(), c.sketches.sorted()) {
		c.listed.add(e)
	}
	for _, e := range c.open {
		c.listed.add(e.finish())
	}
	return c.listed.sorted()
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
