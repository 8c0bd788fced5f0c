package importer

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/parquet"
)

const (
	// maxBatchRows is about as many as a chunk of text has.
	maxBatchRows = 1 << 16
	// The metadata may take this fraction of the memory, and so may one page of each column together.
	parquetShare = 4
	// minParquetBytes lets the pages of the usual writers be read with any memory.
	minParquetBytes = 32 << 20
	// heavyPageBytes is the size from which it matters how many pages are in flight.
	heavyPageBytes = 8 << 20
)

// A parquetSource reads the columns that a schema uses, in step.
type parquetSource struct {
	job
	schema  *schema
	columns []parquetColumn // those that are used
}

type parquetColumn struct {
	*parquet.Reader
	position int
	page     parquet.Values // what is left of it
	// turns is how many more batches the page is spread over, at least. A heavy one
	// lasts for as many as are in flight, so that the one before it can be freed.
	turns int
}

// parquetRoom is what each of several parts of a file may take.
func (j job) parquetRoom(parts int) int64 {
	return max(j.memory/parquetShare/int64(parts), minParquetBytes)
}

func (j job) openParquet(in *input) (source, error) {
	data, err := in.whole()
	if err != nil {
		return nil, j.inFile(err)
	}
	file, err := parquet.Open(data, j.parquetRoom(1))
	if err != nil {
		return nil, j.inFile(err)
	}
	if len(file.Columns) == 0 {
		return nil, j.inFile(errors.New("it has no column with one value in each row"))
	}
	var names, example []string
	for _, column := range file.Columns {
		if err := in.ctx.Err(); err != nil {
			return nil, err
		}
		names, example = append(names, column.Name), append(example, j.exampleOf(file, column))
	}
	s := &parquetSource{job: j}
	if s.schema, err = j.newSchema(Parquet, columnSet{header: names}, [][]string{example}); err != nil {
		return nil, err
	}
	used := s.schema.used()
	for _, position := range used {
		s.columns = append(s.columns, parquetColumn{Reader: file.NewReader(file.Columns[position], j.parquetRoom(len(used))), position: position})
	}
	return s, nil
}

// exampleOf returns a value of a column that may be the time, to tell it from one that only has such a name.
func (j job) exampleOf(file *parquet.File, column *parquet.Column) string {
	if j.Time != "" || !timeRole.isNamedIn([]string{column.Name}, "") {
		return ""
	}
	page, _ := file.NewReader(column, j.parquetRoom(1)).Next() // A fault shows again if the column is used.
	for row := range page.Len() {
		if text := page.Text(row); text != "" {
			return strings.Clone(text[:min(len(text), MaxValueBytes)])
		}
	}
	return ""
}

func (s *parquetSource) start() (*schema, int64) { return s.schema, 0 }

func (s *parquetSource) next() (func(*batch), error) {
	rows := maxBatchRows
	for i := range s.columns {
		// All columns have as many rows, so they end together.
		ready, err := s.columns[i].ready()
		if errors.Is(err, io.EOF) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s, %w", s.file, err)
		}
		rows = min(rows, ready)
	}
	values := make([]parquet.Values, s.columns[len(s.columns)-1].position+1)
	for i := range s.columns {
		values[s.columns[i].position] = s.columns[i].page.Cut(rows)
	}
	return func(b *batch) { s.parse(values, rows, b) }, nil
}

// ready returns how many rows the column has for the next batch, which may be none.
func (c *parquetColumn) ready() (rows int, err error) {
	if c.page.Len() == 0 {
		if c.page, err = c.Next(); c.Held() > heavyPageBytes {
			c.turns = batchesInFlight()
		}
	}
	rows = c.page.Len() / max(c.turns, 1)
	c.turns = max(c.turns-1, 0)
	return rows, err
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
		if r.fields[s.schema.user] = ""; !r.hasNumber {
			r.fields[s.schema.user] = users.Text(i)
		}
		if r.fields[s.schema.time] = ""; !r.hasDay {
			r.fields[s.schema.time] = times.Text(i)
		}
		for _, column := range labels {
			r.fields[column] = values[column].Text(i)
		}
		if fault := s.add(&r, b); fault != nil {
			b.reject(fault)
		}
	}
	b.lines = int64(rows)
}

// add does not look into a long value, which a dictionary could repeat in every row at no cost.
func (s *parquetSource) add(r *row, b *batch) *RowError {
	for i := range s.columns {
		if column := s.columns[i].position; len(r.fields[column]) > MaxNameBytes {
			fault := s.schema.fault(r.line, column, r.fields[column][:MaxValueBytes], errLongValue.Error())
			fault.skippable = true
			return fault
		}
	}
	return b.add(r)
}

func dayOfRow(b *batch, times *parquet.Values, i int) (calendar.Day, bool) {
	seconds, ok := times.Seconds(i)
	day, err := b.times.DayOf(seconds, times.IsInstant())
	return day, ok && err == nil
}
