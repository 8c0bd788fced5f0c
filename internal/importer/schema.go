package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// noColumn stands for a column that is not used.
const noColumn = -1

// A schema says what the fields of a file's rows mean. It does not change once made.
type schema struct {
	file              string
	format            Format
	columns           columnSet
	user, time, event int
	groupings         []grouping
	eventName         string       // when event is noColumn; in a list, it may be a segment's
	kind              Kind         // of the set that it names
	day               calendar.Day // when time is noColumn
	times             *timestamp.Parser
	skipBadRows       bool
	exact             bool // the file is an export, whose values need no cleaning
}

// A grouping is a column whose values name segments or sketches.
type grouping struct {
	kind   Kind
	column int
}

// newSchema resolves the options against a file's columns. The sample rows
// tell a column of dates from one that only has such a name.
func (j job) newSchema(format Format, columns columnSet, sample [][]string) (*schema, error) {
	s := &schema{
		file: j.file, format: format, columns: columns, event: noColumn, eventName: cmp.Or(j.Event, DefaultEvent),
		times: j.times, skipBadRows: j.SkipBadRows, exact: columns.isExport(),
	}
	if s.exact {
		j.Options = j.forExport()
	}
	if err := s.findColumns(sample, j.Options); err != nil {
		return nil, fmt.Errorf("%s: %w. %s", j.file, err, columns.describe())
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
		if by := (grouping{Segment, column}); !slices.Contains(s.groupings, by) {
			s.groupings = append(s.groupings, by)
		}
	}
	if opts.UVBy != "" {
		column, err := s.columns.lookUp("--uv-by", opts.UVBy)
		s.groupings = append(s.groupings, grouping{Sketch, column})
		return err
	}
	return nil
}

// labels returns the columns that are used for other than the user and the time.
func (s *schema) labels() (columns []int) {
	if s.event != noColumn {
		columns = append(columns, s.event)
	}
	if s.exact {
		columns = append(columns, export.EventColumn, export.SegmentColumn)
	}
	for _, by := range s.groupings {
		columns = append(columns, by.column)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// used returns each column that is used, in order.
func (s *schema) used() []int {
	columns := append(s.labels(), s.user, s.time)
	slices.Sort(columns)
	return slices.Compact(columns)
}

// value returns what a field says.
func (s *schema) value(field string) string {
	if s.exact {
		return s.exactValue(field)
	}
	return trim(field)
}

// userOf returns a row's user, or errNoUser.
func (s *schema) userOf(r *row) (userID, error) {
	if r.hasNumber {
		return userID{number: r.number}, nil
	}
	if n, ok := canonicalNumber(r.fields[s.user]); ok {
		return userID{number: n}, nil // Most ids need no more.
	}
	switch id := s.value(r.fields[s.user]); {
	case s.exact && id != "":
		return exactUser(id)
	case isMissing(id):
		return userID{}, errNoUser
	default:
		return parseUser(id)
	}
}

// groupName returns the name that a key stands for, in memory of its own.
func (s *schema) groupName(key groupKey) (string, error) {
	switch {
	case key.column == noColumn:
		return s.eventName, nil
	case s.exact && (key.kind == EventDay || key.kind == Segment && key.column == export.SegmentColumn):
		return exactName(key.value)
	}
	name, err := parseName(key.value)
	switch key.kind {
	case Segment:
		return s.columns.name(int(key.column)) + ":" + name, err
	case Sketch:
		return "uv:" + name, err
	}
	return strings.Clone(name), err
}

// badValue describes the fault in one field of a row.
func (s *schema) badValue(r *row, column int, cause error) *RowError {
	value := trim(r.fields[column])
	if isMisdecoded(value) {
		if cause = errEncoding; s.format == Parquet {
			cause = errBinary
		}
	}
	fault := s.fault(r.line, column, value, cause.Error())
	fault.skippable = true
	return fault
}

func (s *schema) fault(line int64, column int, value, cause string) *RowError {
	return &RowError{File: s.file, Line: line, Column: s.columns.name(column), Value: value, Cause: cause, noLines: s.format == Parquet}
}

func isTime(times *timestamp.Parser, value string) bool {
	_, err := times.Parse(value)
	return err == nil
}
