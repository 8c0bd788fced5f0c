package importer

import (
	"fmt"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// A sequencer takes a file's batches in order and emits their groups.
type sequencer struct {
	schema  *schema
	emit    func([]Group) error
	summary Summary
	line    int64 // where the next batch begins
	ready   []Group

	dates     dateEvidence
	held      []heldGroup
	heldBytes int
}

func newSequencer(src source, emit func([]Group) error) *sequencer {
	s, linesAbove := src.start()
	summary := Summary{
		Format: s.format, UserColumn: s.columns.name(s.user), FirstDay: calendar.MaxDay, LastDay: calendar.MinDay,
	}
	if s.time != noColumn {
		summary.TimeColumn = s.columns.name(s.time)
	}
	if s.event != noColumn {
		summary.EventColumn = s.columns.name(s.event)
	}
	return &sequencer{schema: s, emit: emit, summary: summary, line: linesAbove + 1}
}

func (q *sequencer) commit(b *batch) error {
	if err := q.count(b.tally); err != nil {
		return err
	}
	order := q.dates.order()
	if order != Unknown {
		if err := q.releaseHeld(order); err != nil {
			return err
		}
	}
	for _, bucket := range b.buckets {
		reading := timestamp.Reading{IfDayFirst: bucket.key.ifDayFirst, IfMonthFirst: bucket.key.ifMonthFirst}
		if order == Unknown && reading.Ambiguous() {
			held := hold(bucket.Group, reading)
			q.held = append(q.held, held)
			q.heldBytes += held.size()
			continue
		}
		bucket.Day = reading.Day(order)
		q.ready = append(q.ready, bucket.Group)
	}
	if q.heldBytes > MaxUnsettledBytes {
		return q.unsettled(fmt.Sprintf("the first %d rows do not show which", q.summary.Rows))
	}
	return q.flush()
}

// count adds a batch to the summary, and returns its first fault.
func (q *sequencer) count(t tally) error {
	// A batch stops at its failure, so a conflict of dates always comes before that.
	q.dates.merge(t.dates, q.line)
	if q.dates.dayFirst.seen() && q.dates.monthFirst.seen() {
		return q.conflict()
	}
	if t.failure != nil {
		t.failure.Line += q.line
		return t.failure
	}
	if t.firstBadRow != nil && q.summary.FirstBadRow == nil {
		t.firstBadRow.Line += q.line
		q.summary.FirstBadRow = t.firstBadRow
	}
	q.line += t.lines
	q.summary.Rows += t.rows
	q.summary.RowsWithoutUser += t.rowsWithoutUser
	q.summary.BadRows += t.badRows
	return nil
}

func (q *sequencer) releaseHeld(order DateOrder) error {
	// Held groups grow when they are unpacked, so they go a few at a time.
	const bytesAtOnce = 1 << 20
	unpacked := 0
	for _, held := range q.held {
		q.ready = append(q.ready, held.release(order))
		if unpacked += held.size(); unpacked < bytesAtOnce {
			continue
		}
		unpacked = 0
		if err := q.flush(); err != nil {
			return err
		}
	}
	q.held, q.heldBytes = nil, 0
	return nil
}

func (q *sequencer) flush() error {
	if len(q.ready) == 0 {
		return nil
	}
	for _, g := range q.ready {
		if g.Kind != Segment {
			q.summary.HasDays = true
			q.summary.FirstDay = min(q.summary.FirstDay, g.Day)
			q.summary.LastDay = max(q.summary.LastDay, g.Day)
		}
	}
	err := q.emit(q.ready)
	clear(q.ready)
	q.ready = q.ready[:0]
	return err
}

func (q *sequencer) finish() (Summary, error) {
	if len(q.held) > 0 {
		return Summary{}, q.unsettled("no date in the file shows which")
	}
	// Skipping is for a few bad rows, not for a wrong column or format.
	if fault := q.summary.FirstBadRow; fault != nil && q.summary.Imported() == 0 {
		fault.Cause += " (no row of the file could be imported)"
		return Summary{}, fault
	}
	if !q.summary.HasDays {
		q.summary.FirstDay, q.summary.LastDay = 0, 0
	}
	return q.summary, nil
}

func (q *sequencer) unsettled(why string) error {
	return q.badDate(q.dates.ambiguous, "the day or the month could come first, and "+why+"; give --day-first or --month-first")
}

func (q *sequencer) conflict() error {
	earlier, later := q.dates.dayFirst, q.dates.monthFirst
	if later.line < earlier.line {
		earlier, later = later, earlier
	}
	return q.badDate(later, fmt.Sprintf(
		"day and month are the other way round from %s on line %d; correct the file, or give --day-first or --month-first with --skip-bad-rows",
		quote(earlier.value), earlier.line))
}

func (q *sequencer) badDate(date sighting, cause string) error {
	return q.schema.fault(date.line, q.schema.time, date.value, cause)
}
