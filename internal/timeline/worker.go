package timeline

import (
	"slices"
	"sync"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// worker does a job's work for one shard after another.
type worker struct {
	*scratch
	job     *job
	gaps    gaps
	patches [][rollupKinds]patch // for each run that the job patches
}

// scratch is reused between jobs, of which there may be hundreds a second.
type scratch struct {
	view            shardView
	earlier, later  search
	rollups         [levels + 1][rollupKinds]bitmap.Accumulator
	active          bitmap.Accumulator
	places          []uint32
	previousByPlace *columns
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func newWorker(j *job) *worker {
	w := &worker{scratch: scratchPool.Get().(*scratch), job: j, gaps: make(gaps, len(j.days)), patches: make([][rollupKinds]patch, len(j.patching))}
	w.view.err = nil
	w.earlier.view, w.earlier.backward = &w.view, true
	w.later.view = &w.view
	return w
}

func (w *worker) close() {
	w.view.moveTo(0)
	w.earlier.found, w.later.found = nil, nil
	scratchPool.Put(w.scratch)
}

func (w *worker) do(shard uint32) error {
	w.view.moveTo(shard)
	if w.job.stage != nil {
		w.buildRollups(w.job.root)
	}
	if w.job.recount {
		w.countGaps()
	} else {
		w.followFlips()
	}
	for i, n := range w.job.patching {
		w.patchRollups(n, &w.patches[i])
	}
	return w.view.err
}

// countGaps counts the gaps of every day from the job's first on. It looks up
// where each of their users was last seen before, and then walks forward.
func (w *worker) countGaps() {
	first, days := w.job.first, w.job.days
	active := &w.active
	active.Reset()
	for _, d := range days[first:] {
		w.view.fail(store.OrShards(active, w.view.number, d.bitmaps))
	}
	if w.previousByPlace == nil {
		w.previousByPlace = new(columns)
	}
	previous := w.previousByPlace
	w.places = active.Shard().AppendPlaces(w.places[:0])
	previous.set(none, w.findEarlier(0, first, false, w.places, previous.set))

	for position := first; position < len(days); position++ {
		w.places = w.view.shard(days[position], false).AppendPlaces(w.places[:0])
		row := w.gaps.row(position)
		for _, place := range w.places {
			seen := &previous[place%bitmap.ShardSize]
			row[*seen]++
			*seen = uint16(position + 1)
		}
	}
}

// none is the position of no day.
const none = -1

// findEarlier reports the last of a range of days on which each user was active, and returns those with none.
func (w *worker) findEarlier(from, to int, beforeFlips bool, places []uint32, found func(int, []uint32)) []uint32 {
	w.earlier.from, w.earlier.to, w.earlier.beforeFlips, w.earlier.found = from, to, beforeFlips, found
	return w.earlier.among(w.job.root.children, places, 0)
}

// findLater is findEarlier for the first day of a range of positions.
func (w *worker) findLater(from, to int, places []uint32, found func(int, []uint32)) []uint32 {
	w.later.from, w.later.to, w.later.found = from, to, found
	return w.later.among(w.job.root.children, places, 0)
}

// followFlips works out what each flip does to the gaps. It takes the newest
// day first, so later days are as they are now and earlier ones as they were.
func (w *worker) followFlips() {
	for _, d := range slices.Backward(w.job.days[w.job.first:]) {
		if len(d.flips) > 0 {
			w.moveGaps(d, true)
			w.moveGaps(d, false)
		}
	}
	if j := w.job; j.remembered != nil && j.rememberedShard == w.view.number {
		w.remember(j.remembered, j.lastSeen.before)
	}
}

// moveGaps follows the users who joined or left a day. A user who joins splits
// the gap from their previous day to their next one in two.
func (w *worker) moveGaps(d *node, joined bool) {
	sign := int64(-1)
	if joined {
		sign = 1
	}
	seen, seenBefore := w.job.lastSeen.shards[w.view.number], w.job.lastSeen.before
	withNext := func(next int, places []uint32) {
		move := func(previous int, users int64) {
			w.gaps.row(d.from)[previous+1] += users
			if next != none {
				w.gaps.row(next)[previous+1] -= users
				w.gaps.row(next)[d.from+1] += users
			}
		}
		withPrevious := func(previous int, places []uint32) {
			move(previous, sign*int64(len(places)))
			if seen == nil || d.from >= seenBefore || (next != none && next < seenBefore) {
				return
			}
			// The day is, or was, the last that the cache covers for these users.
			if joined {
				previous = d.from
			}
			seen.set(previous, places)
		}
		if seen == nil || d.from < seenBefore {
			withPrevious(none, w.findEarlier(0, d.from, true, places, withPrevious))
			return
		}
		for _, place := range w.findEarlier(seenBefore, d.from, true, places, withPrevious) {
			move(int(seen[place])-1, sign)
		}
	}
	if places := w.flipped(d, joined); len(places) > 0 {
		withNext(none, w.findLater(d.to, len(w.job.days), places, withNext))
	}
}

// flipped lists the users of this shard who joined or left a day.
func (w *worker) flipped(d *node, joined bool) []uint32 {
	w.places = w.places[:0]
	for _, f := range flipsIn(d.flips, w.view.number) {
		if _, place := bitmap.Locate(f.offset()); f.on() == joined {
			w.places = append(w.places, place)
		}
	}
	return w.places
}
