package timeline

import (
	"bytes"
	"encoding/binary"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// A Table counts an event's windows without reading a bitmap. It is valid
// inside its transaction.
//
// The gaps are stored already summed. The row of the b-th day has a cell for
// each a-th day up to it: the number of users from day a through day b.
type Table struct {
	tx    store.Reader
	event *Event
}

const cellBytes = 8

type row []byte

// cell returns zero for a window that begins after the row's day.
func (r row) cell(a int) uint64 {
	if (a+1)*cellBytes > len(r) {
		return 0
	}
	return binary.LittleEndian.Uint64(r[a*cellBytes:])
}

// Table returns the event's table if it is current for every window inside w.
func (e *Event) Table(tx store.Reader, w calendar.Window) (_ Table, current bool) {
	return Table{tx, e}, e.index.exists() && !e.changedIn(w)
}

// Count returns the number of users who were active in the window.
func (t Table) Count(w calendar.Window) uint64 {
	return t.event.rowThrough(t.tx, w.Last).cell(t.event.index.position(w.First))
}

// CountFirst returns the number of users who were first ever active in the
// window. The table must be current [Through] its end.
func (t Table) CountFirst(w calendar.Window) uint64 {
	if w.First > w.Last {
		return 0
	}
	return t.Count(Through(w.Last)) - t.Count(Through(w.First-1))
}

// rowThrough returns the row of the last indexed day that is not after d.
func (e *Event) rowThrough(tx store.Reader, d calendar.Day) row {
	b := e.index.position(d+1) - 1
	if b < 0 {
		return nil
	}
	return tx.Bytes(e.rowKey(e.index.days[b].Day))
}

// gaps counts users by the position of a day on which they were active, and
// then by one more than the position of their previous day (zero for none).
// Rows are made on first use. It may also hold a difference between two states.
type gaps [][]int64

func (g gaps) row(day int) []int64 {
	if g[day] == nil {
		g[day] = make([]int64, day+1)
	}
	return g[day]
}

// eachRow computes the table for days, from position first on. Each row is the
// stored table as far as the day keepThrough, plus what the gaps add up to.
// Visit may overwrite the row that it is given.
func (e *Event) eachRow(tx store.Reader, days []indexedDay, first int, keepThrough calendar.Day, counted []gaps, visit func(calendar.Day, row)) {
	// A day may have come or gone, so stored cells are found by date.
	columns := make([]int, len(days))
	for a, at := 0, 0; a < len(days); a++ {
		for at < len(e.index.days) && e.index.days[at].Day < days[a].Day {
			at++
		}
		columns[a] = at
	}
	added := make([]int64, len(days))
	var stored, cells row
	for b, storedAt := first, -1; b < len(days); b++ {
		through := min(days[b].Day, keepThrough)
		if at := e.index.position(through + 1); at != storedAt {
			stored, storedAt = append(stored[:0], e.rowThrough(tx, through)...), at
		}
		for _, g := range counted {
			sum := int64(0)
			for a, users := range g[b] {
				sum += users
				added[a] += sum
			}
		}
		cells = cells[:0]
		for a := range b + 1 {
			cells = binary.LittleEndian.AppendUint64(cells, stored.cell(columns[a])+uint64(added[a]))
		}
		visit(days[b].Day, cells)
	}
}

func (e *Event) rowDiffers(tx store.Reader, d calendar.Day, cells row) bool {
	return !bytes.Equal(tx.Bytes(e.rowKey(d)), cells)
}
