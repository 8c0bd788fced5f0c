package export

import (
	"fmt"
	"io"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/parquet"
)

// A Format is a kind of file with rows.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
)

// A Set is one day of an event, or a segment.
type Set struct {
	Name  string
	Day   calendar.Day
	Dated bool
}

// A Writer writes rows. Names and ids must pass [CheckText].
type Writer interface {
	// Write adds a row for each user.
	Write(set Set, users []string) error
	// Close ends the file, and leaves what it is written to open.
	Close() error
}

// NewWriter starts a file.
func NewWriter(out io.Writer, format Format) (Writer, error) {
	switch format {
	case CSV:
		return newCSVWriter(out), nil
	case JSONLines:
		return newJSONWriter(out), nil
	case Parquet:
		return newParquetWriter(out)
	}
	return nil, fmt.Errorf("unknown format %q: give %s, %s or %s", format, CSV, JSONLines, Parquet)
}

type parquetWriter struct {
	*parquet.Writer
	event, day, user, segment parquet.Field
}

func newParquetWriter(out io.Writer) (_ *parquetWriter, err error) {
	w := &parquetWriter{
		event: parquet.Field{Name: Columns[EventColumn]}, day: parquet.Field{Name: Columns[DayColumn], IsDate: true},
		user: parquet.Field{Name: Columns[UserColumn]}, segment: parquet.Field{Name: Columns[SegmentColumn]},
	}
	w.Writer, err = parquet.NewWriter(out, &w.event, &w.day, &w.user, &w.segment)
	return w, err
}

func (w *parquetWriter) Write(set Set, users []string) error {
	n := len(users)
	if n == 0 {
		return nil
	}
	if w.user.AddTexts(users); set.Dated {
		w.event.RepeatText(n, set.Name)
		w.day.RepeatDate(n, int32(set.Day))
		w.segment.AddNulls(n)
	} else {
		w.event.AddNulls(n)
		w.day.AddNulls(n)
		w.segment.RepeatText(n, set.Name)
	}
	return w.EndRows(n)
}
