package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

var errEventAndSegment = errors.New("the row has both an event and a segment")

// isExport reports whether the columns are those that package export writes.
func (c columnSet) isExport() bool { return slices.Equal(c.header, export.Columns) }

// forExport fills in the columns of an exported file that the options leave open.
func (o Options) forExport() Options {
	o.User, o.Time = cmp.Or(o.User, export.Columns[export.UserColumn]), cmp.Or(o.Time, export.Columns[export.DayColumn])
	if o.Event == "" {
		o.EventColumn = cmp.Or(o.EventColumn, export.Columns[export.EventColumn])
	}
	return o
}

// exactValue is a field of an exported file, which needs no cleaning.
func (s *schema) exactValue(field string) string {
	if s.format == Delimited {
		return export.Unguard(field)
	}
	return field
}

func exactUser(id string) (userID, error) {
	if n, ok := canonicalNumber(id); ok {
		return userID{number: n}, nil
	}
	if len(id) > MaxValueBytes {
		return userID{}, errLongValue
	}
	return userID{text: id}, export.CheckText(id)
}

func exactName(name string) (string, error) { return strings.Clone(name), export.CheckText(name) }

// addMember takes in a row of an exported file that names a segment.
func (b *batch) addMember(r *row, user userID) *RowError {
	s := b.schema
	if r.fields[export.EventColumn] != "" {
		return s.badValue(r, export.SegmentColumn, errEventAndSegment)
	}
	group, err := b.groupOf(Segment, export.SegmentColumn, s.value(r.fields[export.SegmentColumn]), timestamp.Reading{})
	if err != nil {
		return s.badValue(r, export.SegmentColumn, err)
	}
	b.put(group, user)
	b.rows++
	return nil
}
