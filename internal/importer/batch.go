package importer

import (
	"errors"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

var (
	errNoUser  = errors.New("the row has no user")
	errNoTime  = errors.New("the row has a user but no time")
	errNoEvent = errors.New("the row has a user but no event")
)

// A batch is what one chunk of a file holds. Its line numbers count from 0 at
// the start of the chunk, because earlier chunks may not have been parsed yet.
type batch struct {
	schema      *schema
	times       *timestamp.Parser
	targets     []int32 // the groups of the current row
	lastReading timestamp.Reading
	grouper
	tally
}

// A tally is all that a batch knows beside its users.
type tally struct {
	lines                          int64
	rows, rowsWithoutUser, badRows int64
	firstBadRow                    *RowError
	failure                        *RowError // ends the batch
	dates                          dateEvidence
}

func newBatch(s *schema) *batch {
	return &batch{schema: s, times: s.times.Clone()}
}

func (b *batch) reset() {
	b.tally, b.targets = tally{}, b.targets[:0]
	b.grouper.reset()
}

// A row is the fields of one record, by column. A source that has the user or
// the day in a typed form gives that, and need not fill its field.
type row struct {
	line   int64
	fields []string

	number            uint64
	day               calendar.Day
	hasNumber, hasDay bool
}

// add takes in a row that has every column of the schema. A bad row leaves no
// trace, and is for the caller to reject.
func (b *batch) add(r *row) *RowError {
	s := b.schema
	user, err := s.userOf(r)
	switch {
	case err == errNoUser: //nolint:errorlint // It is never wrapped, and this runs for each row.
		b.rows++
		b.rowsWithoutUser++
		return nil
	case err != nil:
		return s.badValue(r, s.user, err)
	case s.exact && s.value(r.fields[export.SegmentColumn]) != "":
		return b.addMember(r, user)
	}
	when, reading := "", timestamp.Reading{IfDayFirst: r.day, IfMonthFirst: r.day}
	if s.time == noColumn {
		reading = timestamp.Reading{IfDayFirst: s.day, IfMonthFirst: s.day}
	} else if !r.hasDay {
		when = trim(r.fields[s.time])
		if reading, err = b.times.Parse(when); err != nil {
			if isMissing(when) {
				err = errNoTime
			}
			return s.badValue(r, s.time, err)
		}
	}
	if column, err := b.findTargets(r.fields, reading); err != nil {
		return s.badValue(r, column, err)
	}
	for _, group := range b.targets {
		b.put(group, user)
	}
	b.dates.note(reading, r.line, when)
	b.rows++
	return nil
}

// findTargets finds the groups that a row's user joins, or the column at fault.
func (b *batch) findTargets(fields []string, reading timestamp.Reading) (int, error) {
	s := b.schema
	// Without such columns the day alone decides, and most files are in order of time.
	if s.event == noColumn && len(s.groupings) == 0 && len(b.targets) > 0 && reading == b.lastReading {
		return noColumn, nil
	}
	b.lastReading = reading
	event := s.eventName
	if s.event != noColumn {
		if event = s.value(fields[s.event]); event == "" {
			return s.event, errNoEvent
		}
	}
	group, err := b.groupOf(s.kind, s.event, event, reading)
	if err != nil {
		return s.event, err
	}
	b.targets = append(b.targets[:0], group)
	for _, by := range s.groupings {
		if value := s.value(fields[by.column]); value != "" {
			if group, err = b.groupOf(by.kind, by.column, value, reading); err != nil {
				return by.column, err
			}
			b.targets = append(b.targets, group)
		}
	}
	return noColumn, nil
}

// groupOf finds or makes a group. A name is checked only when its group is
// made, which is far less often than once a row.
func (b *batch) groupOf(kind Kind, column int, value string, reading timestamp.Reading) (int32, error) {
	key := groupKey{kind: kind, column: int32(column), value: value}
	if kind != Segment {
		key.ifDayFirst, key.ifMonthFirst = reading.IfDayFirst, reading.IfMonthFirst
	}
	if group, ok := b.find(key); ok {
		return group, nil
	}
	name, err := b.schema.groupName(key)
	if err != nil {
		return 0, err
	}
	return b.create(key, name), nil
}

// reject records a bad row, which ends the batch unless it can be skipped.
func (b *batch) reject(fault *RowError) {
	fault.Value = strings.Clone(fault.Value) // It outlives its chunk.
	if !fault.skippable || !b.schema.skipBadRows {
		b.failure = fault
		return
	}
	b.rows++
	b.badRows++
	if b.firstBadRow == nil {
		fault.skippable = false
		b.firstBadRow = fault
	}
}
