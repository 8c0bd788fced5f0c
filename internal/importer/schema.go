package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// noColumn stands for a column that is not used.
const noColumn = -1

// A schema says what the fields of a file's rows mean. It does not change once made.
type schema struct {
	file              string
	columns           columnSet
	user, time, event int
	segments          []int
	eventName         string // when event is noColumn
	times             *timestamp.Parser
	skipBadRows       bool
}

// newSchema resolves the options against a file's columns. The sample rows
// tell a column of dates from one that only has such a name.
func newSchema(file string, columns columnSet, sample [][]string, opts Options, times *timestamp.Parser) (*schema, error) {
	s := &schema{
		file: file, columns: columns, event: noColumn, eventName: cmp.Or(opts.Event, DefaultEvent),
		times: times, skipBadRows: opts.SkipBadRows,
	}
	if err := s.findColumns(sample, opts); err != nil {
		return nil, fmt.Errorf("%s: %w. %s", file, err, columns.describe())
	}
	return s, nil
}

func (s *schema) findColumns(sample [][]string, opts Options) (err error) {
	holdsTimes := func(column int) bool {
		return slices.ContainsFunc(sample, func(row []string) bool {
			return column < len(row) && isTime(s.times, row[column])
		})
	}
	if s.user, err = s.columns.find(userRole, opts.User, everyColumn); err != nil {
		return err
	}
	if s.time, err = s.columns.find(timeRole, opts.Time, holdsTimes); err != nil {
		return err
	}
	if s.user == s.time {
		return fmt.Errorf("%s cannot be both the user and the time; check --user and --time", quote(s.columns.name(s.user)))
	}
	if opts.EventColumn != "" {
		if s.event, err = s.columns.lookUp("--event-column", opts.EventColumn); err != nil {
			return err
		}
	}
	for _, given := range opts.Segments {
		column, err := s.columns.lookUp("--segment", given)
		if err != nil {
			return err
		}
		if err := checkText(s.columns.name(column)); err != nil {
			return fmt.Errorf("--segment %s: the column's name: %w", quote(given), err)
		}
		if !slices.Contains(s.segments, column) {
			s.segments = append(s.segments, column)
		}
	}
	return nil
}

// width returns how many fields a row needs to have every column that is used.
func (s *schema) width() int {
	return slices.Max(append([]int{s.user, s.time, s.event}, s.segments...)) + 1
}

// groupName returns the event or segment that a key stands for, in memory of its own.
func (s *schema) groupName(key groupKey) (string, error) {
	if key.segmentColumn == noColumn && s.event == noColumn {
		return s.eventName, nil
	}
	name, err := parseName(key.value)
	if key.segmentColumn == noColumn {
		return strings.Clone(name), err
	}
	return s.columns.name(key.segmentColumn) + ":" + name, err
}

// badValue describes the fault in one field of a row.
func (s *schema) badValue(line int64, fields []string, column int, cause error) *RowError {
	value := trim(fields[column])
	if isMisdecoded(value) {
		cause = errEncoding
	}
	return &RowError{File: s.file, Line: line, Column: s.columns.name(column), Value: value, Cause: cause.Error(), skippable: true}
}

func isTime(times *timestamp.Parser, value string) bool {
	_, err := times.Parse(value)
	return err == nil
}
