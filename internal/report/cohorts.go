package report

import (
	"iter"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
)

// columnsAtOnce bounds the periods that a core holds. It lets a full tile be followed for 32 periods in one go.
const columnsAtOnce = 2 * bitmap.CrosstabRows

// cohortGrid lays out the cells of a retention report: for each cohort, one for
// each offset, and after all of those the cohorts' sizes. Cohort i entered in period i.
type cohortGrid struct {
	starts []int // the cell of each cohort's offset 0, and then the number of rows
}

func newCohortGrid(cohorts, periods, lastOffset int) cohortGrid {
	starts := make([]int, cohorts+1)
	for i := range cohorts {
		starts[i+1] = starts[i] + min(lastOffset+1, periods-i)
	}
	return cohortGrid{starts}
}

func (g cohortGrid) cohorts() int                { return len(g.starts) - 1 }
func (g cohortGrid) rows() int                   { return g.starts[g.cohorts()] }
func (g cohortGrid) cells() int                  { return g.rows() + g.cohorts() }
func (g cohortGrid) cell(cohort, period int) int { return g.starts[cohort] + period - cohort }
func (g cohortGrid) sizeCell(cohort int) int     { return g.rows() + cohort }

// end returns the first period in which a cohort is no longer followed.
func (g cohortGrid) end(cohort int) int { return cohort + g.starts[cohort+1] - g.starts[cohort] }

// A tile is the cohorts from first up to end, which are counted together, in the periods up to periodsEnd.
type tile struct{ first, end, periodsEnd int }

func (g cohortGrid) tiles() iter.Seq[tile] {
	return func(yield func(tile) bool) {
		for first := 0; first < g.cohorts(); first += bitmap.CrosstabRows {
			if end := min(first+bitmap.CrosstabRows, g.cohorts()); !yield(tile{first, end, g.end(end - 1)}) {
				return
			}
		}
	}
}

// cohorts is the bitmaps of a retention report.
type cohorts struct {
	cohortGrid
	entries, returns []union // of each period
	sameEvent        bool
	firstOnly        bool
	earlier          union   // who can no longer be new, if firstOnly
	later            []union // if unbounded: for each tile, who returned after its periods
}

// cohortCounter is the working space of one core.
type cohortCounter struct {
	*cohorts
	crosstab       bitmap.Crosstab
	seen, returned bitmap.Accumulator

	rows          []*bitmap.Shard
	columns       []bitmap.Column
	rowBuffers    [bitmap.CrosstabRows]bitmap.Accumulator
	columnBuffers [columnsAtOnce]bitmap.Accumulator
}

func (c *cohorts) newCounter() counter { return (&cohortCounter{cohorts: c}).count }

func (c *cohortCounter) count(r *reader, cells []uint64) {
	c.seen.Reset()
	r.add(&c.seen, c.earlier)
	for t := range c.tiles() {
		c.rows = c.rows[:0]
		anyone := false
		for i, users := range c.entries[t.first:t.end] {
			c.rows = append(c.rows, r.read(&c.rowBuffers[i], users))
			anyone = anyone || c.rows[i].Count() > 0
		}
		if anyone {
			c.countTile(r, t, cells)
		}
		if c.firstOnly && t.end < len(c.entries) {
			c.seen.Or(c.rows...)
		}
	}
}

// countTile goes through the periods backwards, so that unbounded returns build on each other.
func (c *cohortCounter) countTile(r *reader, t tile, cells []uint64) {
	if c.returned.Reset(); c.later != nil {
		r.add(&c.returned, c.later[t.first/bitmap.CrosstabRows])
	}
	rows := bitmap.Rows{Shards: c.rows, Among: r.filter, Except: c.seen.Shard(), Disjoint: c.firstOnly}
	var sizes [bitmap.CrosstabRows]uint32
	for end := t.periodsEnd; end > t.first; end -= columnsAtOnce {
		first := max(end-columnsAtOnce, t.first)
		c.columns = append(c.columns[:0], make([]bitmap.Column, end-first)...)
		for i := range slices.Backward(c.columns) {
			c.columns[i].Shard, c.columns[i].Wanted = c.readReturns(r, t, first+i, &c.columnBuffers[i]), c.followedIn(t, first+i)
		}
		sizes = c.crosstab.Count(rows, c.columns)
		for i := range c.columns {
			for row := range c.columns[i].Wanted.All() {
				cells[c.cell(t.first+row, first+i)] += uint64(c.columns[i].Counts[row])
			}
		}
	}
	for cohort := t.first; cohort < t.end; cohort++ {
		size := uint64(sizes[cohort-t.first])
		if cells[c.sizeCell(cohort)] += size; c.sameEvent {
			cells[c.cell(cohort, cohort)] += size
		}
	}
}

func (c *cohortCounter) readReturns(r *reader, t tile, period int, buffer *bitmap.Accumulator) *bitmap.Shard {
	switch {
	case c.later != nil:
		r.add(&c.returned, c.returns[period])
		buffer.Load(c.returned.Shard())
		return buffer.Shard()
	case c.sameEvent && period < t.end:
		return c.rows[period-t.first]
	default:
		return r.read(buffer, c.returns[period])
	}
}

// followedIn returns the cohorts of a tile whose cell in a period must be counted.
// With one event, offset 0 is the whole cohort.
func (c *cohorts) followedIn(t tile, period int) (rows bitmap.RowMask) {
	if !c.sameEvent && period < t.end {
		rows = 1 << (period - t.first)
	}
	for cohort := min(period, t.end) - 1; cohort >= t.first && period < c.end(cohort); cohort-- {
		rows |= 1 << (cohort - t.first)
	}
	return rows
}
