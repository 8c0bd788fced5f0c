package timeline

import (
	"context"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/store"
)

// job brings an event's indexes forward to one snapshot. It is planned in a
// transaction, computed outside any, and committed in a second one.
type job struct {
	event   *Event
	changes changes
	next    index // what the event's index becomes

	root *node
	days []*node // by position
	// The table's rows from first on change: to a new count of their gaps if
	// recount is set, and otherwise by what the flips do to them.
	first   int
	recount bool
	// keepThrough is the last day whose stored row is built on.
	keepThrough calendar.Day

	stage    store.Stage // nil unless rollups are to be built
	building []*node
	patching []*node
	release  func()

	lastSeen        *lastSeen // nil in a recount
	mayRemember     bool
	remembered      *columns // to be added to it
	rememberedShard uint32

	workers []*worker
}

// plan takes the event's pending changes, and a snapshot of whatever applying them reads.
func (e *Event) plan(tx store.Reader, scope scope) *job {
	j := &job{event: e, changes: e.pending, keepThrough: calendar.MaxDay, release: tx.Hold()}
	e.timeline.queuedFlips -= e.pending.flips()
	e.applying, e.pending = e.pending, nil
	if e.worthIndexing() {
		j.snapshot(tx, scope)
		j.planLastSeen(tx.Now(), scope)
	} else {
		e.timeline.forgetLastSeen(e)
	}
	return j
}

func (j *job) snapshot(tx store.Reader, scope scope) {
	e := j.event
	j.next = index{days: make([]indexedDay, len(e.days)), rollups: make(map[run]bool, len(e.index.rollups)), complete: true}
	j.first = len(e.days)
	if len(j.changes) > 0 {
		j.first = e.position(j.changes[0].day)
	}
	if j.recount = j.changes.anyReplaced(); j.recount {
		j.keepThrough = j.changes[0].day - 1
	}
	// Flips in the newest day alone are followed without reading it, which spares
	// its writers from copying blocks for a snapshot.
	skipNewest := !j.recount && j.first >= len(e.days)-1

	nodes := make([]node, len(e.days))
	j.days = make([]*node, len(e.days))
	for at := range e.days {
		d := &e.days[at]
		j.next.days[at] = indexedDay{d.Day, d.stamp()}
		nodes[at], j.days[at] = node{from: at, to: at + 1}, &nodes[at]
		if at < len(e.days)-1 || !skipNewest {
			nodes[at].bitmaps = d.appendBitmaps(nil, tx)
		}
	}
	parts := j.days
	for level := 1; level <= levels; level++ {
		parts = j.groupIntoRuns(tx, parts, level, scope)
	}
	j.root = &node{to: len(e.days), children: parts}
}

// groupIntoRuns gives a parent to the parts that share a run of that level.
func (j *job) groupIntoRuns(tx store.Reader, parts []*node, level int, scope scope) (grouped []*node) {
	days := j.next.days
	for len(parts) > 0 {
		r, n := runOf(days[parts[0].from].Day, level), 1
		for n < len(parts) && days[parts[n].from].Day <= r.last() {
			n++
		}
		parent := parts[0]
		if n > 1 {
			parent = &node{from: parts[0].from, to: parts[n-1].to, run: r, children: parts[:n]}
			if r.last() < days[len(days)-1].Day {
				j.planRollup(tx, parent, scope)
			}
		}
		grouped, parts = append(grouped, parent), parts[n:]
	}
	return grouped
}

func (j *job) planRollup(tx store.Reader, n *node, scope scope) {
	e := j.event
	changed := j.changes.within(n.run.window())
	// A new day takes users out of the intersection without a flip of theirs.
	sameDays := len(changed) == 0 || e.index.position(n.run.last()+1)-e.index.position(n.run.first) == n.to-n.from
	switch stored := e.index.rollups[n.run] && sameDays && !changed.anyReplaced(); {
	case stored && len(changed) == 0:
		n.bitmaps = []store.Bitmap{tx.Bitmap(e.rollupKey(n.run, AnyDay))}
		n.everyDay = tx.Bitmap(e.rollupKey(n.run, EveryDay))
	case stored:
		j.patching = append(j.patching, n)
	case scope == flipsOnly:
		j.next.complete = false
		return
	default:
		if j.stage == nil {
			j.stage = e.timeline.store.NewStage()
		}
		n.builders, j.building = [rollupKinds]store.Builder{j.stage.NewBuilder(), j.stage.NewBuilder()}, append(j.building, n)
	}
	j.next.rollups[n.run] = true
}

// compute does the job's work, one shard at a time on all cores.
func (j *job) compute(ctx context.Context) error {
	if j.root == nil {
		return nil
	}
	numbers := j.sortFlips()
	j.chooseShardToRemember(numbers)
	if j.recount {
		numbers = store.MergeShards(numbers, j.root.shards(j.first))
	}
	for _, n := range j.building {
		numbers = store.MergeShards(numbers, n.shards(0))
	}
	// flipsPerWorker is about a hundred microseconds of work, which is worth waking a core for.
	const flipsPerWorker = 128
	workers := parallel.Workers(ctx, min(len(numbers), j.changes.flips()/flipsPerWorker))
	var task *progress.Task
	if j.recount || j.stage != nil {
		workers, task = parallel.Workers(ctx, len(numbers)), progress.Start(ctx, "Indexing "+j.event.name, len(numbers))
	}
	for range workers {
		j.workers = append(j.workers, newWorker(j))
	}
	err := parallel.For(ctx, workers, len(numbers), func(worker, i int) error {
		defer task.Step()
		return j.workers[worker].do(numbers[i])
	})
	if err == nil && j.stage != nil {
		err = j.stage.Flush()
	}
	return err
}

// sortFlips hands each day its net flips, and returns the shards that they touch.
func (j *job) sortFlips() (numbers []uint32) {
	for _, c := range j.changes {
		if c.replaced {
			continue
		}
		// The event still reads c.flips for its length, so only the elements may change.
		flips := netFlips(c.flips)
		j.days[j.next.position(c.day)].flips = flips
		var touched []uint32
		for _, f := range flips {
			if number, _ := bitmap.Locate(f.offset()); len(touched) == 0 || touched[len(touched)-1] != number {
				touched = append(touched, number)
			}
		}
		numbers = store.MergeShards(numbers, touched)
	}
	return numbers
}

func (j *job) eachRow(tx store.Reader, visit func(calendar.Day, row)) {
	counted := make([]gaps, len(j.workers))
	for i, w := range j.workers {
		counted[i] = w.gaps
	}
	j.event.eachRow(tx, j.next.days, j.first, j.keepThrough, counted, visit)
}

// commit stores the results, and makes them the event's index.
func (j *job) commit(tx store.Writer) error {
	e := j.event
	j.eachRow(tx, func(d calendar.Day, cells row) {
		if e.rowDiffers(tx, d, cells) {
			tx.PutBytes(e.rowKey(d), store.Bytes, cells)
		}
	})
	for _, d := range e.index.days[min(j.first, len(e.index.days)):] {
		if at := j.next.position(d.Day); at == len(j.next.days) || j.next.days[at].Day != d.Day {
			tx.Delete(e.rowKey(d.Day))
		}
	}
	j.commitRollups(tx, AnyDay)
	j.commitRollups(tx, EveryDay)
	if j.next.exists() {
		tx.PutBytes(e.indexKey(), store.Bytes, j.next.encode())
	} else {
		tx.Delete(e.indexKey())
	}
	if err := tx.Err(); err != nil {
		return err
	}
	j.commitLastSeen()
	if e.index, e.applying = j.next, nil; !e.index.exists() {
		for _, d := range e.days {
			e.markReplaced(d.Day)
		}
	}
	return nil
}

func (j *job) commitRollups(tx store.Writer, kind Rollup) {
	e := j.event
	for r := range e.index.rollups {
		if !j.next.rollups[r] {
			tx.Delete(e.rollupKey(r, kind))
		}
	}
	for _, n := range j.building {
		tx.Delete(e.rollupKey(n.run, kind))
		tx.PutShards(e.rollupKey(n.run, kind), n.builders[kind].Finish())
	}
	for i, n := range j.patching {
		for _, w := range j.workers {
			tx.SetBits(e.rollupKey(n.run, kind), w.patches[i][kind].joined, true)
			tx.SetBits(e.rollupKey(n.run, kind), w.patches[i][kind].left, false)
		}
	}
}

// giveUp puts the job's changes back. Its flips are sorted by now, so they are forgotten.
func (j *job) giveUp() {
	for _, c := range j.changes {
		j.event.markReplaced(c.day)
	}
	j.event.applying = nil
	j.event.timeline.forgetLastSeen(j.event)
}

func (j *job) close() {
	j.release()
	if j.stage != nil {
		j.stage.Close()
	}
	for _, w := range j.workers {
		w.close()
	}
}
