package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall"
)

// A table is a result of rows under named, typed columns, for [output.table].
type table struct {
	columns []column
	rows    [][]cell
	// tall shows people each row as a list of its own, for a few wide rows.
	tall bool
}

func newTable(columns ...column) *table { return &table{columns: columns} }

// add appends a row of one cell for each column.
func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

// A column's name is part of the CSV and JSON output, so programs depend on it.
type column struct {
	name    string
	numeric bool // bare in JSON and CSV, and aligned right
}

func textColumn(name string) column   { return column{name: name} }
func numberColumn(name string) column { return column{name: name, numeric: true} }

// A cell is one value, as programs read it and as people do. The zero cell is
// no value: empty, or null in JSON.
type cell struct{ plain, pretty string }

func textCell(text string) cell     { return cell{text, text} }
func dayCell(day rollcall.Day) cell { return textCell(day.String()) }

func countCell[N int | int64 | uint64](n N) cell {
	return cell{strconv.FormatInt(int64(n), 10), humanize.Comma(int64(n))}
}

func bytesCell(n uint64) cell { return cell{strconv.FormatUint(n, 10), humanize.IBytes(n)} }

// durationCell is in seconds for programs.
func durationCell(d time.Duration) cell {
	var pretty string
	switch {
	case d < time.Millisecond:
		pretty = fmt.Sprintf("%d µs", d.Microseconds())
	case d < time.Second:
		pretty = fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	default:
		pretty = fmt.Sprintf("%.1f s", d.Seconds())
	}
	return cell{strconv.FormatFloat(d.Seconds(), 'f', 6, 64), pretty}
}

// when returns the cell if it has a meaning, and otherwise no value.
func (c cell) when(meaningful bool) cell {
	if !meaningful {
		return cell{}
	}
	return c
}
