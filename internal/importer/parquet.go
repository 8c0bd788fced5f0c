package importer

import (
	"errors"
	"fmt"
	"io"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/parquet"
)

// maxBatchRows is about as many as a chunk of text has.
const maxBatchRows = 1 << 16

// A parquetSource reads the columns that a schema uses, in step.
type parquetSource struct {
	job
	schema  *schema
	used    []int
	readers []*parquet.Reader // by column, like pages
	pages   []parquet.Values  // what is left of each
}

func (j job) openParquet(in *input) (source, error) {
	data, err := in.whole()
	if err != nil {
		return nil, j.inFile(err)
	}
	file, err := parquet.Open(data)
	if err != nil {
		return nil, j.inFile(err)
	}
	if len(file.Columns) == 0 {
		return nil, j.inFile(errors.New("it has no column with one value in each row"))
	}
	s := &parquetSource{job: j, pages: make([]parquet.Values, len(file.Columns))}
	var names, example []string
	for _, column := range file.Columns {
		s.readers, names = append(s.readers, file.NewReader(column)), append(names, column.Name)
		example = append(example, j.exampleOf(file, column))
	}
	if s.schema, err = j.newSchema(Parquet, columnSet{header: names}, [][]string{example}); err != nil {
		return nil, err
	}
	s.used = s.schema.used()
	return s, nil
}

// exampleOf returns a value of a column that may be the time, to tell it from one that only has such a name.
func (j job) exampleOf(file *parquet.File, column *parquet.Column) string {
	if j.Time != "" || !timeRole.isNamedIn([]string{column.Name}, "") {
		return ""
	}
	page, _ := file.NewReader(column).Next() // A fault shows again if the column is used.
	for row := range page.Len() {
		if text := page.Text(row); text != "" {
			return text
		}
	}
	return ""
}

func (s *parquetSource) start() (*schema, int64) { return s.schema, 0 }

func (s *parquetSource) next() (_ func(*batch), err error) {
	rows := maxBatchRows
	for _, column := range s.used {
		if s.pages[column].Len() == 0 {
			// All columns have as many rows, so they end together.
			if s.pages[column], err = s.readers[column].Next(); errors.Is(err, io.EOF) {
				return nil, err
			} else if err != nil {
				return nil, fmt.Errorf("%s, %w", s.file, err)
			}
		}
		rows = min(rows, s.pages[column].Len())
	}
	values := make([]parquet.Values, len(s.pages))
	for _, column := range s.used {
		values[column] = s.pages[column].Cut(rows)
	}
	return func(b *batch) { s.parse(values, rows, b) }, nil
}

func (s *parquetSource) parse(values []parquet.Values, rows int, b *batch) {
	r := row{fields: make([]string, len(values))}
	users, times := &values[s.schema.user], &values[s.schema.time]
	numbered, timed, labels := users.IsInteger(), times.IsTime(), s.schema.labels()
	for i := 0; i < rows && b.failure == nil; i++ {
		// Typed values skip the way through text, unless they are at fault.
		if r.line, r.hasNumber, r.hasDay = int64(i), false, false; numbered {
			r.number, r.hasNumber = users.Natural(i)
		}
		if timed {
			r.day, r.hasDay = dayOfRow(b, times, i)
		}
		if !r.hasNumber {
			r.fields[s.schema.user] = users.Text(i)
		}
		if !r.hasDay {
			r.fields[s.schema.time] = times.Text(i)
		}
		for _, column := range labels {
			r.fields[column] = values[column].Text(i)
		}
		if fault := b.add(&r); fault != nil {
			b.reject(fault)
		}
	}
	b.lines = int64(rows)
}

func dayOfRow(b *batch, times *parquet.Values, i int) (calendar.Day, bool) {
	seconds, ok := times.Seconds(i)
	day, err := b.times.DayOf(seconds, times.IsInstant())
	return day, ok && err == nil
}
