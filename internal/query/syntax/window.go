package syntax

import (
	"fmt"

	"github.com/rollcall/rollcall/internal/calendar"
)

// Window is a run of days as a query writes it, whose ends may depend on the
// date or on an event's history. The zero Window is [..].
type Window struct {
	first, last bound

	// The place to blame if the window turns out reversed.
	query string
	pos   int
}

// bound is one end of a Window.
type bound struct {
	anchor anchor
	days   calendar.Day // after the anchor
}

type anchor uint8

const (
	atHistory anchor = iota // an open end
	atEpoch
	atToday
)

// NeedsToday reports whether Resolve depends on its today argument.
func (w Window) NeedsToday() bool { return w.first.anchor == atToday || w.last.anchor == atToday }

// NeedsHistory reports whether Resolve depends on its history argument.
func (w Window) NeedsHistory() bool {
	return w.first.anchor == atHistory || w.last.anchor == atHistory
}

// Resolve returns the days of the window. Open ends come from history, the
// event's first and newest day, and can leave the result empty. Written ends
// in the wrong order, as in [today..2019], give an *Error.
func (w Window) Resolve(today calendar.Day, history calendar.Window) (calendar.Window, error) {
	if w.NeedsHistory() && history.Empty() {
		return history, nil
	}
	days := calendar.Window{First: w.first.resolve(today, history.First), Last: w.last.resolve(today, history.Last)}
	if days.Empty() && !w.NeedsHistory() {
		return calendar.Window{}, w.reversed(days.First.String(), days.Last.String())
	}
	return days, nil
}

func (b bound) resolve(today, open calendar.Day) calendar.Day {
	switch b.anchor {
	case atEpoch:
		return b.days
	case atToday:
		return max(today+b.days, calendar.MinDay)
	default:
		return open
	}
}

// checkOrder refuses a window that is reversed whatever the date.
func (w Window) checkOrder() error {
	switch {
	case w.first.anchor != w.last.anchor || w.first.days <= w.last.days:
		return nil
	case w.NeedsToday():
		return w.reversed("today", "yesterday") // no other pair can be written
	default:
		return w.reversed(w.first.days.String(), w.last.days.String())
	}
}

func (w Window) reversed(first, last string) error {
	return errorAt(w.query, w.pos, fmt.Sprintf("the window is reversed: it starts (%s) after it ends (%s)", first, last))
}
