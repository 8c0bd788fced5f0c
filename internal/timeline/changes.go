package timeline

import (
	"slices"
	"sort"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// maxQueuedFlips bounds the queue of all events together. Following this many
// one by one takes about as long as counting a day of 100 million users again.
const maxQueuedFlips = 128 << 10

// change says how a day differs from the indexes.
type change struct {
	day calendar.Day
	// replaced means that the difference is not known. Otherwise it is flips, in
	// the order of writing.
	replaced bool
	flips    []flip
}

// flip is an offset, and in the lowest bit its new value.
type flip uint64

func (f flip) offset() uint64 { return uint64(f >> 1) }
func (f flip) on() bool       { return f&1 == 1 }

// changes are in ascending order of day.
type changes []change

func (cs changes) position(d calendar.Day) int {
	return sort.Search(len(cs), func(i int) bool { return cs[i].day >= d })
}

func (cs changes) within(w calendar.Window) changes {
	first := cs.position(w.First)
	return cs[first:max(first, cs.position(w.Last+1))]
}

// of returns a day's change, which it adds if need be.
func (cs *changes) of(d calendar.Day) *change {
	at := cs.position(d)
	if at == len(*cs) || (*cs)[at].day != d {
		*cs = slices.Insert(*cs, at, change{day: d})
	}
	return &(*cs)[at]
}

func (cs changes) flips() (n int) {
	for i := range cs {
		n += len(cs[i].flips)
	}
	return n
}

func (cs changes) anyReplaced() bool {
	return slices.ContainsFunc(cs, func(c change) bool { return c.replaced })
}

func (e *Event) changedIn(w calendar.Window) bool {
	return len(e.pending.within(w)) > 0 || len(e.applying.within(w)) > 0
}

// record notes a write to one of the event's keys.
func (e *Event) record(date calendar.Day, write store.Change) {
	keys := e.setKey(date, write.Key, write.Info)
	if !write.Replaced && len(write.Flipped) == 0 {
		return
	}
	t, c := e.timeline, e.pending.of(date)
	e.pace.wrote(write)
	// With two spellings, a flip in one key need not change the day.
	if write.Replaced || c.replaced || keys > 1 || !e.index.exists() || t.queuedFlips+len(write.Flipped) > maxQueuedFlips {
		e.markReplaced(date)
		return
	}
	on := flip(0)
	if write.On {
		on = 1
	}
	for _, offset := range write.Flipped {
		c.flips = append(c.flips, flip(offset)<<1|on)
	}
	t.queuedFlips += len(write.Flipped)
}

func (e *Event) markReplaced(date calendar.Day) {
	c := e.pending.of(date)
	e.timeline.queuedFlips -= len(c.flips)
	c.replaced, c.flips = true, nil
}

// netFlips sorts flips by offset and drops those that cancel out. Each one
// changed its bit, so an offset's flips alternate and the majority wins.
func netFlips(flips []flip) []flip {
	slices.Sort(flips)
	net := flips[:0]
	for _, f := range flips {
		if last := len(net) - 1; last >= 0 && net[last] == f^1 {
			net = net[:last]
		} else {
			net = append(net, f)
		}
	}
	return net
}

// flipsIn returns the sorted flips that fall in one shard.
func flipsIn(flips []flip, shard uint32) []flip {
	from, _ := slices.BinarySearch(flips, flip(bitmap.Offset(shard, 0))<<1)
	to, _ := slices.BinarySearch(flips, flip(bitmap.Offset(shard+1, 0))<<1)
	return flips[from:to]
}
