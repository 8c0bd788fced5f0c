// Package table gives each result its rows and columns, once for CSV, JSON,
// terminals and Redis replies. It writes only what the command line and HTTP share: CSV, and lists.
package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall"
)

// A Table is rows under named, typed columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
	// Tall shows people each row as a list of its own, for a few wide rows.
	Tall bool
}

// New returns a table without rows. Its details come after the other columns.
func New(columns ...Column) *Table { return &Table{Columns: columns} }

// Add appends a row of one cell for each column.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Brief returns the table without its details.
func (t *Table) Brief() *Table {
	n := slices.IndexFunc(t.Columns, func(c Column) bool { return c.detail })
	if n < 0 {
		return t
	}
	brief := &Table{Columns: t.Columns[:n], Rows: make([][]Cell, len(t.Rows)), Tall: t.Tall}
	for i, row := range t.Rows {
		brief.Rows[i] = row[:n]
	}
	return brief
}

// A Type says how programs get a column's values.
type Type uint8

// The types.
const (
	TypeText Type = iota
	TypeInteger
	TypeDecimal
	TypeFlag
	TypeList // of words
)

// A Column has a name that is part of the output, so programs depend on it.
type Column struct {
	Name   string
	Type   Type
	detail bool
}

// TextColumn holds [Text] or [Day].
func TextColumn(name string) Column { return Column{Name: name, Type: TypeText} }

// IntegerColumn holds [Count] or [Bytes].
func IntegerColumn(name string) Column { return Column{Name: name, Type: TypeInteger} }

// DecimalColumn holds [Duration], or another number with a fraction.
func DecimalColumn(name string) Column { return Column{Name: name, Type: TypeDecimal} }

func flagColumn(name string) Column { return Column{Name: name, Type: TypeFlag} }

// detailColumn is too long for CSV or a terminal.
func detailColumn(name string, of Type) Column { return Column{Name: name, Type: of, detail: true} }

// Title returns the name as people read it.
func (c Column) Title() string { return strings.ReplaceAll(c.Name, "_", " ") }

// IsNumber reports whether the values are numbers.
func (c Column) IsNumber() bool { return c.Type == TypeInteger || c.Type == TypeDecimal }

// A Cell is one value, as programs read it and as people do. The zero cell is
// no value: empty, or null.
type Cell struct{ Plain, Pretty string }

// Text returns a cell that is the same for everyone.
func Text(text string) Cell { return Cell{text, text} }

// Day returns a day as YYYY-MM-DD.
func Day(day rollcall.Day) Cell { return Text(day.String()) }

// DayIfAny returns no value for nil.
func DayIfAny(day *rollcall.Day) Cell {
	if day == nil {
		return Cell{}
	}
	return Day(*day)
}

// Count returns a whole number.
func Count[N int | int64 | uint64](n N) Cell {
	return Cell{strconv.FormatInt(int64(n), 10), humanize.Comma(int64(n))}
}

// Bytes returns a size.
func Bytes(n uint64) Cell { return Cell{strconv.FormatUint(n, 10), humanize.IBytes(n)} }

// Duration is in seconds for programs.
func Duration(d time.Duration) Cell {
	var pretty string
	switch {
	case d < time.Millisecond:
		pretty = fmt.Sprintf("%d µs", d.Microseconds())
	case d < time.Second:
		pretty = fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	default:
		pretty = fmt.Sprintf("%.1f s", d.Seconds())
	}
	return Cell{strconv.FormatFloat(d.Seconds(), 'f', 6, 64), pretty}
}

func flag(yes bool) Cell {
	if yes {
		return Cell{"true", "yes"}
	}
	return Cell{"false", "no"}
}

// When returns the cell if it has a meaning, and otherwise no value.
func (c Cell) When(meaningful bool) Cell {
	if !meaningful {
		return Cell{}
	}
	return c
}

// IsTrue reads a cell of [TypeFlag].
func (c Cell) IsTrue() bool { return c == flag(true) }

// Items reads a cell of [TypeList].
func (c Cell) Items() []string { return strings.Fields(c.Plain) }
