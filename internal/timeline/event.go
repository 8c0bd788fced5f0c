package timeline

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// beforeHistory is the day on which the users of expired and trimmed days are
// taken to have been active. It shares no run with a real day.
const beforeHistory = calendar.MinDay - 1<<(levelBits*levels)

// Through returns the window of all time up to a day, which includes the users
// of days that were dropped.
func Through(day calendar.Day) calendar.Window {
	return calendar.Window{First: beforeHistory, Last: day}
}

// An Event is the days of one name in one database.
type Event struct {
	timeline *Timeline
	db       store.Space
	name     string
	unloaded bool // it no longer follows the store

	days         []day // ascending
	userDays     uint64
	otherKeys    int   // those that are not sets of users
	nextDeadline int64 // no key expires before this; zero if none does

	index    index
	pending  changes // since upkeep last began
	applying changes // taken by the running upkeep
	upkeep   chan struct{}
	pace     pace
	lastSeen *lastSeen
}

// day is usually one key, but each spelling of its date adds another.
type day struct {
	calendar.Day
	keys []dayKey
}

type dayKey struct {
	key store.Key
	store.Info
}

// stamp changes whenever a day's users do.
type stamp struct {
	version uint64 // of its newest key
	keys    int
}

func (d *day) stamp() stamp {
	s := stamp{keys: len(d.keys)}
	for _, k := range d.keys {
		s.version = max(s.version, k.Version)
	}
	return s
}

func (d *day) appendBitmaps(dst []store.Bitmap, tx store.Reader) []store.Bitmap {
	for _, k := range d.keys {
		dst = append(dst, tx.Bitmap(k.key))
	}
	return dst
}

func (d day) hasUsers() bool {
	return slices.ContainsFunc(d.keys, func(k dayKey) bool { return k.Count > 0 })
}

func (e *Event) historyKey() store.Key { return e.db.History().Key(e.name) }

// position returns the index of the first day that is not before d.
func (e *Event) position(d calendar.Day) int {
	return sort.Search(len(e.days), func(i int) bool { return e.days[i].Day >= d })
}

func (e *Event) within(w calendar.Window) []day {
	first := e.position(w.First)
	return e.days[first:max(first, e.position(w.Last+1))]
}

func (e *Event) realDays() []day { return e.days[e.position(calendar.MinDay):] }

// setKey records the state of one key, and returns how many its day has now.
func (e *Event) setKey(date calendar.Day, key store.Key, info store.Info) (keys int) {
	at := e.position(date)
	if at == len(e.days) || e.days[at].Day != date {
		e.days = slices.Insert(e.days, at, day{Day: date})
	}
	d := &e.days[at]
	i := slices.IndexFunc(d.keys, func(k dayKey) bool { return k.key == key })
	if i < 0 {
		i, d.keys = len(d.keys), append(d.keys, dayKey{key: key.Space.Key(strings.Clone(key.Name))})
	}
	e.userDays += info.Count - d.keys[i].Count
	e.otherKeys += isOther(info) - isOther(d.keys[i].Info)
	if info.Deadline != 0 && (e.nextDeadline == 0 || info.Deadline < e.nextDeadline) {
		e.nextDeadline = info.Deadline
	}
	if d.keys[i].Info = info; info.Kind == store.None {
		d.keys = slices.Delete(d.keys, i, i+1)
	}
	if keys = len(d.keys); keys == 0 {
		e.days = slices.Delete(e.days, at, at+1)
	}
	return keys
}

func isOther(info store.Info) int {
	if info.Kind == store.None || info.Kind == store.Bits {
		return 0
	}
	return 1
}

// expireDays names each key that is due, oldest day first, so that the store deletes it.
func (e *Event) expireDays(tx store.Reader) {
	if e.nextDeadline == 0 || e.nextDeadline >= tx.Now().UnixMilli() {
		return
	}
	var due []store.Key
	next := int64(0)
	for _, d := range e.days {
		for _, k := range d.keys {
			if k.Expired(tx.Now()) {
				due = append(due, k.key)
			} else if k.Deadline != 0 && (next == 0 || k.Deadline < next) {
				next = k.Deadline
			}
		}
	}
	for _, key := range due {
		tx.Info(key)
	}
	if tx.Err() == nil {
		e.nextDeadline = next
	}
}

// Exists reports whether the event has a day.
func (e *Event) Exists() bool { return len(e.days) > 0 && e.days[len(e.days)-1].Day >= calendar.MinDay }

// History returns the first and the newest day that have users. It is empty if none has.
func (e *Event) History() calendar.Window {
	days := e.realDays()
	first := slices.IndexFunc(days, day.hasUsers)
	if first < 0 {
		return calendar.Window{First: calendar.MaxDay, Last: calendar.MinDay}
	}
	last := len(days) - 1
	for !days[last].hasUsers() {
		last--
	}
	return calendar.Window{First: days[first].Day, Last: days[last].Day}
}

// Keys returns the keys of the days in a window, in order.
func (e *Event) Keys(w calendar.Window) []store.Key {
	var keys []store.Key
	for _, d := range e.within(w) {
		for _, k := range d.keys {
			keys = append(keys, k.key)
		}
	}
	return keys
}

// OtherKey returns a key in the window that is not a set of users, if there is one.
func (e *Event) OtherKey(w calendar.Window) (_ store.Key, found bool) {
	if e.otherKeys == 0 {
		return store.Key{}, false
	}
	for _, d := range e.within(w) {
		for _, k := range d.keys {
			if k.Kind != store.Bits {
				return k.key, true
			}
		}
	}
	return store.Key{}, false
}

// KeyFor returns the key that a day's new users go to: the one it has, or else
// one spelled like the newest day's.
func (e *Event) KeyFor(date calendar.Day) (store.Key, error) {
	if days := e.within(calendar.Window{First: date, Last: date}); len(days) > 0 {
		return days[0].keys[0].key, nil
	}
	name := calendar.KeyFor(e.name, date, func(yield func(string) bool) {
		for _, d := range slices.Backward(e.realDays()) {
			if !yield(d.keys[0].key.Name) {
				return
			}
		}
	})
	if _, _, dated := e.timeline.Split(name); !dated {
		return store.Key{}, fmt.Errorf("key %q matches the ignore-keys setting, so it cannot be a day of %q", name, e.name)
	}
	return e.db.Key(name), nil
}
