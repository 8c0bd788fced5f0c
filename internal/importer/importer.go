package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/importer/delimited"
	"github.com/rollcall/rollcall/internal/importer/portable"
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
	// MaxNameBytes limits the name of an event or a segment, as an export writes it.
	MaxNameBytes = 4096
	// MaxUnsettledBytes limits the ids that wait for a date to show the order
	// of day and month. A numeric id takes about four bytes.
	MaxUnsettledBytes = 64 << 20
	// MaxLargeRoaringIDs limits the values of a Roaring file that need the
	// dictionary. A few bytes can claim billions of them.
	MaxLargeRoaringIDs = 10_000_000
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
	// Format is recognized by the file's contents when it is empty.
	Format Format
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
	// UVBy is a column. Each row's user is added to the HyperLogLog
	// "uv:value:day", unless the value is empty.
	UVBy string
	// Zone gives the day of a Unix time or of a time with an offset. Nil means UTC.
	Zone  *time.Location
	Order DateOrder
	// TimeFormat is a strftime format, which replaces the usual forms of time.
	TimeFormat string
	// Encoding is a WHATWG name such as "gbk", UTF-8 if empty. A byte-order mark overrides it.
	Encoding string
	// SkipBadRows counts bad rows and leaves them out, instead of failing.
	SkipBadRows bool

	// A Roaring file, or a list of one id a line, has no times. Its users join
	// either the segment Save, or Event on Day.
	Save string
	Day  *calendar.Day
}

func (o Options) isOneSet() bool { return o.Save != "" || o.Day != nil }

func (o Options) validate() error {
	hasColumns := o.Time+o.EventColumn+o.UVBy != "" || len(o.Segments) > 0 || o.Format != "" && o.Format != Roaring && o.Format != List
	switch {
	case o.Format != "" && !slices.Contains(Formats, o.Format):
		return fmt.Errorf("--input-format %q is not known; give one of %s", o.Format, Formats)
	case o.Event != "" && o.EventColumn != "":
		return errors.New("give either --event or --event-column, not both")
	case o.Save != "" && (o.Event != "" || o.Day != nil):
		return errors.New("give either --save, or --event and --day")
	case o.isOneSet() && hasColumns:
		return errNotAList
	}
	return nil
}

// A Kind is what a group's users are for.
type Kind uint8

// The kinds of group.
const (
	EventDay Kind = iota
	Segment       // has no day
	// Sketch is a day of a HyperLogLog's name. All its ids are texts, in the order of their rows.
	Sketch
)

// A Group is some of the users of one set. Ids are in no order and may repeat,
// and several groups may have the same name and day.
type Group struct {
	Kind    Kind
	Name    string
	Day     calendar.Day
	Numbers []uint64 // ids that are canonical decimals and fit
	Texts   []string // all other ids, which are valid ones
}

// A Summary describes a file that has been read.
type Summary struct {
	Format Format
	// The columns used, as the header writes them. EventColumn may be empty.
	UserColumn, TimeColumn, EventColumn string
	// Rows counts all data rows, including the two kinds that are left out.
	// Each value of a Roaring file is a row.
	Rows, RowsWithoutUser, BadRows int64
	// FirstDay and LastDay are zero unless HasDays is set.
	FirstDay, LastDay calendar.Day
	HasDays           bool
	// FirstBadRow is the first row that SkipBadRows left out, if any.
	FirstBadRow *RowError
}

// Imported returns how many rows were emitted.
func (s Summary) Imported() int64 { return s.Rows - s.RowsWithoutUser - s.BadRows }

// Read parses the file in r, which may be compressed with gzip, zstd or bzip2,
// and passes its users to emit. The name is for messages. Parquet and Roaring are
// first copied to a temporary file, unless r is an [io.ReaderAt] and an [io.Seeker].
// Memory is the database's, a share of which limits Parquet's metadata and pages.
//
// Emit runs on the calling goroutine. Of a group it may keep only the name. It
// is called before the file is known to be good, so the caller must discard
// what it was given if Read fails. Errors from emit are returned as they are.
//
// Read does not use r after it returns, so cancellation waits for a read that
// is blocked in r.
func Read(ctx context.Context, r io.Reader, name string, opts Options, memory int64, emit func([]Group) error) (Summary, error) {
	if err := opts.validate(); err != nil {
		return Summary{}, err
	}
	times, err := timestamp.NewParser(opts.Zone, opts.Order, opts.TimeFormat)
	if err != nil {
		return Summary{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	j := job{Options: opts, file: name, times: times, memory: memory}
	in, err := openInput(ctx, r)
	if err != nil {
		return Summary{}, j.inFile(err)
	}
	defer in.close()

	format := cmp.Or(opts.Format, binaryFormat(in.head))
	switch {
	case format == Roaring, format == "" && opts.isOneSet() && portable.Begins(in.head):
		return j.readRoaring(in, emit)
	case opts.isOneSet() && format == Parquet:
		return Summary{}, j.inFile(errNotAList)
	case opts.isOneSet():
		format = List
	}
	rows, err := j.openRows(in, format)
	if err != nil {
		return Summary{}, err
	}
	sequence := newSequencer(rows, emit)
	if err := parseInParallel(ctx, cancel, rows, sequence.commit); err != nil {
		return Summary{}, err
	}
	return sequence.finish()
}
