package importer

import (
	"errors"

	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

var (
	errNoTime  = errors.New("the row has a user but no time")
	errNoEvent = errors.New("the row has a user but no event")
)

// A batch is what one chunk of a file holds. Its line numbers count from 0 at
// the start of the chunk, because earlier chunks may not have been parsed yet.
type batch struct {
	schema  *schema
	times   *timestamp.Parser
	targets []int32 // the groups of the current row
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
	b.tally = tally{}
	b.grouper.reset()
}

// add takes in a row that has every column of the schema. A bad row leaves no
// trace, and is for the caller to reject.
func (b *batch) add(line int64, fields []string) *RowError {
	s := b.schema
	id := trim(fields[s.user])
	if isMissing(id) {
		b.rows++
		b.rowsWithoutUser++
		return nil
	}
	user, err := parseUser(id)
	if err != nil {
		return s.badValue(line, fields, s.user, err)
	}
	when := trim(fields[s.time])
	reading, err := b.times.Parse(when)
	if err != nil {
		if isMissing(when) {
			err = errNoTime
		}
		return s.badValue(line, fields, s.time, err)
	}
	if column, err := b.findTargets(fields, reading); err != nil {
		return s.badValue(line, fields, column, err)
	}
	for _, group := range b.targets {
		b.put(group, user)
	}
	b.dates.note(reading, line, when)
	b.rows++
	return nil
}

// findTargets finds the groups that a row's user joins, or the column at fault.
func (b *batch) findTargets(fields []string, reading timestamp.Reading) (int, error) {
	s := b.schema
	key := groupKey{value: s.eventName, segmentColumn: noColumn, ifDayFirst: reading.IfDayFirst, ifMonthFirst: reading.IfMonthFirst}
	if s.event != noColumn {
		if key.value = trim(fields[s.event]); key.value == "" {
			return s.event, errNoEvent
		}
	}
	b.targets = b.targets[:0]
	if err := b.target(key); err != nil {
		return s.event, err
	}
	for _, column := range s.segments {
		if value := trim(fields[column]); value != "" {
			if err := b.target(groupKey{value: value, segmentColumn: column}); err != nil {
				return column, err
			}
		}
	}
	return noColumn, nil
}

// target adds a group to those of the current row. A name is checked only
// when its group is made, which is far less often than once a row.
func (b *batch) target(key groupKey) error {
	group, ok := b.find(key)
	if !ok {
		name, err := b.schema.groupName(key)
		if err != nil {
			return err
		}
		group = b.create(key, name)
	}
	b.targets = append(b.targets, group)
	return nil
}

// reject records a bad row, which ends the batch unless it can be skipped.
func (b *batch) reject(fault *RowError) {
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
