package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/importer/delimited"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// DefaultEvent is the event of an import that names none.
const DefaultEvent = "active"

// Limits on the input. With them, memory does not grow with the size of a file.
const (
	MaxRowBytes = delimited.MaxRowBytes
	MaxColumns  = delimited.MaxColumns
	// MaxValueBytes limits a user id, an event name and a segment value.
	MaxValueBytes = 1024
	// MaxUnsettledBytes limits the ids that wait for a date to show the order
	// of day and month. A numeric id takes about four bytes.
	MaxUnsettledBytes = 64 << 20
)

// DateOrder says how to read a date such as 1/2/2020.
type DateOrder = timestamp.Order

// The orders of day and month. With Unknown, the file must show its order.
const (
	Unknown    = timestamp.Unknown
	DayFirst   = timestamp.DayFirst
	MonthFirst = timestamp.MonthFirst
)

// Options say how to read a file. A column is given by its name, in any letter
// case, or by its position from 1.
type Options struct {
	// User and Time are columns. When empty, they are found by their usual names.
	User, Time string
	// EventColumn is the column that names each row's event.
	EventColumn string
	// Event is the event of every row, DefaultEvent if empty. It excludes EventColumn.
	Event string
	// Segments are columns. Each row's user is added to the segment
	// "header:value", unless the value is empty. Without a header, the third
	// column is called "column3".
	Segments []string
	// Zone gives the day of a Unix time or of a time with an offset. Nil means UTC.
	Zone  *time.Location
	Order DateOrder
	// TimeFormat is a strftime format, which replaces the usual forms of time.
	TimeFormat string
	// Encoding is a WHATWG name such as "gbk", UTF-8 if empty. A byte-order mark overrides it.
	Encoding string
	// SkipBadRows counts bad rows and leaves them out, instead of failing.
	SkipBadRows bool
}

// A Group is some of the users of one day of an event, or of a segment. Ids are
// in no order and may repeat, and several groups may have the same name and day.
type Group struct {
	Name    string
	Day     calendar.Day
	Segment bool     // Name is a segment, and Day is unused
	Numbers []uint64 // ids that are canonical decimals and fit
	Texts   []string // all other ids
}

// A Summary describes a file that has been read.
type Summary struct {
	// The columns used, as the header writes them. EventColumn may be empty.
	UserColumn, TimeColumn, EventColumn string
	// Rows counts all data rows, including the two kinds that are left out.
	Rows, RowsWithoutUser, BadRows int64
	// FirstDay and LastDay are zero if no row was imported.
	FirstDay, LastDay calendar.Day
	// FirstBadRow is the first row that SkipBadRows left out, if any.
	FirstBadRow *RowError
}

// Imported returns how many rows were emitted.
func (s Summary) Imported() int64 { return s.Rows - s.RowsWithoutUser - s.BadRows }

// Read parses the delimited text in r, which may be compressed with gzip or
// zstd, and passes its users to emit. The name is for messages.
//
// Emit runs on the calling goroutine. It may keep strings, but not slices. It
// is called before the file is known to be good, so the caller must discard
// what it was given if Read fails. Errors from emit are returned as they are.
//
// Read does not use r after it returns, so cancellation waits for a read that
// is blocked in r.
func Read(ctx context.Context, r io.Reader, name string, opts Options, emit func([]Group) error) (Summary, error) {
	if opts.Event != "" && opts.EventColumn != "" {
		return Summary{}, errors.New("give either --event or --event-column, not both")
	}
	times, err := timestamp.NewParser(opts.Zone, opts.Order, opts.TimeFormat)
	if err != nil {
		return Summary{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	text, err := openText(ctx, r, opts.Encoding)
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", name, err)
	}
	defer text.close()

	table, err := openTable(text, name, opts, times)
	if err != nil {
		return Summary{}, err
	}
	sequence := newSequencer(table.schema, table.linesAbove, emit)
	if err := parseInParallel(ctx, cancel, table, sequence.commit); err != nil {
		return Summary{}, err
	}
	return sequence.finish()
}
