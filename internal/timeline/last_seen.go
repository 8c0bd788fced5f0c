package timeline

import (
	"time"
	"unsafe"

	"github.com/rollcall/rollcall/internal/bitmap"
)

// lastSeen remembers each user's last active day before some position, for an
// event that is written steadily. Following a flip of today then costs one
// cache miss instead of a search through history. It is only a cache, and may
// lack any shard. It describes the same state as the event's index.
type lastSeen struct {
	before int // a position
	shards map[uint32]*columns
	// searched counts the flips that were followed without it.
	searched        int
	usedAt, grownAt time.Time
}

// columns holds, for each place of a shard, one more than the position of a day; zero is none.
type columns [bitmap.ShardSize]uint16

func (c *columns) set(position int, places []uint32) {
	for _, place := range places {
		c[place%bitmap.ShardSize] = uint16(position + 1)
	}
}

const (
	columnsBytes = int64(unsafe.Sizeof(columns{}))
	// minSearchedFlips is about a tenth of a second of searching, which shows that more will come.
	minSearchedFlips = 32 << 10
	// minFlipsToRemember in one job tells a busy shard from one of many with scattered ids.
	minFlipsToRemember = 4
	// maxDaysUnseen is how many newer days are searched first before the cache starts afresh.
	maxDaysUnseen = 4
	// rememberEvery spaces out the filling of shards, each of which may hold queries up for 20 ms.
	rememberEvery = 150 * time.Millisecond
	// lastSeenIdle is how long an event that is not written keeps its cache from others.
	lastSeenIdle = time.Minute
)

// planLastSeen keeps the event's cache if the job can keep it true, and decides whether it may grow.
func (j *job) planLastSeen(now time.Time, scope scope) {
	e, t := j.event, j.event.timeline
	if old := e.lastSeen; old != nil {
		shifted := len(e.days) <= old.before || e.days[old.before].Day != e.index.days[old.before].Day
		if shifted || len(e.days)-old.before > maxDaysUnseen || (j.recount && j.first < old.before) {
			t.forgetLastSeen(e)
		}
	}
	if j.recount {
		return
	}
	if e.lastSeen == nil {
		e.lastSeen = &lastSeen{before: len(e.days) - 1, shards: make(map[uint32]*columns)}
	}
	j.lastSeen, e.lastSeen.usedAt = e.lastSeen, now
	j.lastSeen.searched += j.changes.flips()
	if scope == everything && j.lastSeen.searched >= minSearchedFlips && now.Sub(j.lastSeen.grownAt).Abs() >= rememberEvery {
		j.lastSeen.grownAt = now
		for other := range t.remembering {
			if now.Sub(other.lastSeen.usedAt) > lastSeenIdle {
				t.forgetLastSeen(other)
			}
		}
		j.mayRemember = t.lastSeenBytes+columnsBytes <= t.maxLastSeenBytes
	}
}

// chooseShardToRemember picks one shard for each job, so that no query waits for more than one.
func (j *job) chooseShardToRemember(numbers []uint32) {
	for i := 0; j.mayRemember && i < len(numbers) && j.remembered == nil; i++ {
		if j.lastSeen.shards[numbers[i]] == nil && len(flipsIn(j.days[len(j.days)-1].flips, numbers[i])) >= minFlipsToRemember {
			j.remembered, j.rememberedShard = new(columns), numbers[i]
		}
	}
}

// remember fills in a shard, newest day first, so that each user is written once.
func (w *worker) remember(c *columns, before int) {
	seen, unseen := &w.active, &w.rollups[0][AnyDay]
	seen.Reset()
	for position := before - 1; position >= 0; position-- {
		unseen.Load(w.view.shard(w.job.days[position], false))
		unseen.AndNot(seen.Shard())
		seen.Or(unseen.Shard())
		w.places = unseen.Shard().AppendPlaces(w.places[:0])
		c.set(position, w.places)
	}
}

func (j *job) commitLastSeen() {
	if e, t := j.event, j.event.timeline; j.remembered != nil && e.lastSeen == j.lastSeen {
		e.lastSeen.shards[j.rememberedShard] = j.remembered
		t.remembering[e] = struct{}{}
		t.lastSeenBytes += columnsBytes
	}
}

func (t *Timeline) forgetLastSeen(e *Event) {
	if e.lastSeen != nil {
		t.lastSeenBytes -= int64(len(e.lastSeen.shards)) * columnsBytes
		delete(t.remembering, e)
		e.lastSeen = nil
	}
}
