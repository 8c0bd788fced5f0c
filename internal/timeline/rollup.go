package timeline

import "github.com/rollcall/rollcall/internal/bitmap"

// buildRollups builds those that are wanted at or below n.
func (w *worker) buildRollups(n *node) {
	if n.builders[AnyDay] != nil {
		w.rollUp(n)
		return
	}
	for _, child := range n.children {
		w.buildRollups(child)
	}
}

// rollUp returns who was active on any and on every day of a node, and builds
// the rollups that it passes on the way.
func (w *worker) rollUp(n *node) (anyDay, everyDay *bitmap.Shard) {
	if n.bitmaps != nil {
		for _, child := range n.children {
			w.buildRollups(child)
		}
		if anyDay = w.view.shard(n, false); n.isDay() {
			return anyDay, anyDay
		}
		everyDay, err := n.everyDay.Shard(w.view.number)
		w.view.fail(err)
		return anyDay, everyDay
	}
	rollups := &w.rollups[n.run.level]
	for i, child := range n.children {
		if anyDay, everyDay = w.rollUp(child); i == 0 {
			rollups[AnyDay].Load(anyDay)
			rollups[EveryDay].Load(everyDay)
		} else {
			rollups[AnyDay].Or(anyDay)
			rollups[EveryDay].And(everyDay)
		}
	}
	for kind, builder := range n.builders {
		if builder != nil {
			w.view.fail(builder.Put(w.view.number, rollups[kind].Shard()))
		}
	}
	return rollups[AnyDay].Shard(), rollups[EveryDay].Shard()
}

// patch is the users who joined or left a rollup.
type patch struct{ joined, left []uint64 }

// patchRollups follows the flips in a run's days. Whoever joins a day is in the
// union, and whoever leaves one is out of the intersection. The other two
// cases depend on the rest of the run.
func (w *worker) patchRollups(n *node, patches *[rollupKinds]patch) {
	add := func(offsets *[]uint64, places []uint32) {
		for _, place := range places {
			*offsets = append(*offsets, bitmap.Offset(w.view.number, place))
		}
	}
	days := w.job.days[n.from:n.to]
	for _, d := range days {
		if len(d.flips) == 0 {
			continue
		}
		joined := w.flipped(d, true)
		add(&patches[AnyDay].joined, joined)
		add(&patches[EveryDay].joined, w.activeOnAll(days, joined))

		left := w.flipped(d, false)
		add(&patches[EveryDay].left, left)
		add(&patches[AnyDay].left, w.findLater(n.from, n.to, left, func(int, []uint32) {}))
	}
}

// activeOnAll keeps the users who were active on each of the days.
func (w *worker) activeOnAll(days []*node, places []uint32) []uint32 {
	hits := &w.later.hits[0]
	for i := 0; i < len(days) && len(places) > 0; i++ {
		*hits, _ = w.later.sieve.Split(w.view.shard(days[i], false), places, (*hits)[:0])
		places = append(places[:0], *hits...)
	}
	return places
}
