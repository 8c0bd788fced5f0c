package timeline

import (
	"encoding/binary"
	"sort"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// Each level's runs are 1<<levelBits times as long as those below.
	levelBits = 2
	levels    = 5

	// minIndexedUserDays is the size below which reading the days is as quick as an index.
	minIndexedUserDays = 1024
	// maxCellsPerUserDay keeps a table, which grows with the square of the days, in proportion to its event.
	maxCellsPerUserDay = 8
	// maxIndexedDays is 22 years, and a table of 256 MiB.
	maxIndexedDays = 8192
)

// run is an aligned span of days.
type run struct {
	first calendar.Day
	level int32
}

func runOf(d calendar.Day, level int) run {
	return run{first: d &^ (1<<(levelBits*level) - 1), level: int32(level)}
}

func (r run) last() calendar.Day { return r.first + 1<<(levelBits*r.level) - 1 }

func (r run) window() calendar.Window { return calendar.Window{First: r.first, Last: r.last()} }

// index lists what an event's derived keys hold: a table row for each of days,
// and the rollups. Once an event has it, it is replaced and never changed.
type index struct {
	days    []indexedDay // ascending
	rollups map[run]bool
	// complete means that no rollup is missing.
	complete bool
}

type indexedDay struct {
	calendar.Day
	stamp
}

func (x *index) exists() bool { return len(x.days) > 0 }

// position returns the index of the first day that is not before d.
func (x *index) position(d calendar.Day) int {
	return sort.Search(len(x.days), func(i int) bool { return x.days[i].Day >= d })
}

func (e *Event) worthIndexing() bool {
	days := uint64(len(e.days))
	return days <= maxIndexedDays && e.userDays >= max(minIndexedUserDays, days*days/2/maxCellsPerUserDay)
}

// A Rollup is one of the two sets that are kept for a run of days.
type Rollup uint8

const (
	// AnyDay is the users who were active on some day of the run.
	AnyDay Rollup = iota
	// EveryDay is those who were active on each of its days that exist.
	EveryDay
	rollupKinds
)

// A derived key is the event's name, a tag and a day. A rollup's tag is its kind and level.
const (
	indexTag     = 'i'
	rowTag       = 'r'
	suffixLength = store.FamilySuffix
)

func (e *Event) derivedKey(tag byte, d calendar.Day) store.Key {
	suffix := [suffixLength]byte{tag}
	binary.BigEndian.PutUint32(suffix[1:], uint32(d))
	return e.db.Derived().Key(e.name + string(suffix[:]))
}

func (e *Event) indexKey() store.Key             { return e.derivedKey(indexTag, 0) }
func (e *Event) rowKey(d calendar.Day) store.Key { return e.derivedKey(rowTag, d) }

func (e *Event) rollupKey(r run, kind Rollup) store.Key {
	return e.derivedKey(byte(kind)<<4|byte(r.level), r.first)
}

func (x *index) encode() []byte {
	data := make([]byte, 0, 8*len(x.days)+4*len(x.rollups)+8)
	add := func(n int64) { data = binary.AppendVarint(data, n) }
	add(int64(len(x.days)))
	for _, d := range x.days {
		add(int64(d.Day))
		add(int64(d.version))
		add(int64(d.keys))
	}
	if x.complete {
		add(1)
	} else {
		add(0)
	}
	for r := range x.rollups {
		add(int64(r.first))
		add(int64(r.level))
	}
	return data
}

// decodeIndex returns no index for bytes that it cannot read, so that one is built.
func decodeIndex(data []byte) index {
	ok := true
	next := func() int64 {
		n, size := binary.Varint(data)
		if ok = ok && size > 0; ok {
			data = data[size:]
		}
		return n
	}
	x := index{rollups: make(map[run]bool)}
	for days := next(); days > 0 && ok; days-- {
		x.days = append(x.days, indexedDay{calendar.Day(next()), stamp{uint64(next()), int(next())}})
	}
	for x.complete = next() == 1; len(data) > 0 && ok; {
		x.rollups[run{calendar.Day(next()), int32(next())}] = true
	}
	if !ok {
		return index{}
	}
	return x
}

// loadIndex reads the index, and finds the days that changed while the event was not loaded.
func (e *Event) loadIndex(tx store.Reader) {
	e.index = decodeIndex(tx.Bytes(e.indexKey()))
	unmatched := make(map[calendar.Day]stamp, len(e.index.days))
	for _, d := range e.index.days {
		unmatched[d.Day] = d.stamp
	}
	for i := range e.days {
		if d := &e.days[i]; unmatched[d.Day] != d.stamp() {
			e.markReplaced(d.Day)
		}
		delete(unmatched, e.days[i].Day)
	}
	for gone := range unmatched {
		e.markReplaced(gone)
	}
}
