package importer

import (
	"encoding/binary"
	"strings"

	"github.com/rollcall/rollcall/internal/importer/timestamp"
)

// A sighting is a date and its line. The zero value is a date not yet seen.
type sighting struct {
	line  int64
	value string
}

func (s sighting) seen() bool { return s.value != "" }

// keep records a date, unless an earlier one is already there.
func (s *sighting) keep(line int64, value string) {
	if !s.seen() {
		*s = sighting{line, strings.Clone(value)}
	}
}

// dateEvidence is the first date of each kind that bears on the order of day and month.
type dateEvidence struct {
	dayFirst, monthFirst, ambiguous sighting
}

func (e *dateEvidence) note(reading timestamp.Reading, line int64, value string) {
	switch {
	case reading.Shows == DayFirst:
		e.dayFirst.keep(line, value)
	case reading.Shows == MonthFirst:
		e.monthFirst.keep(line, value)
	case reading.Ambiguous():
		e.ambiguous.keep(line, value)
	}
}

// merge adds the evidence of a later chunk, which begins on firstLine.
func (e *dateEvidence) merge(later dateEvidence, firstLine int64) {
	e.dayFirst.keep(firstLine+later.dayFirst.line, later.dayFirst.value)
	e.monthFirst.keep(firstLine+later.monthFirst.line, later.monthFirst.value)
	e.ambiguous.keep(firstLine+later.ambiguous.line, later.ambiguous.value)
}

func (e *dateEvidence) order() DateOrder {
	switch {
	case e.dayFirst.seen():
		return DayFirst
	case e.monthFirst.seen():
		return MonthFirst
	}
	return Unknown
}

// heldOverhead is roughly what a heldGroup takes beside its name and its ids.
const heldOverhead = 96

// A heldGroup is users whose day waits for the order to be settled.
type heldGroup struct {
	kind    Kind
	name    string
	reading timestamp.Reading
	numbers []byte // as varints
	texts   string // one to a line, as an id has no control characters
}

func hold(g Group, reading timestamp.Reading) heldGroup {
	var numbers []byte
	for _, n := range g.Numbers {
		numbers = binary.AppendUvarint(numbers, n)
	}
	texts := strings.Join(g.Texts, "\n")
	return heldGroup{kind: g.Kind, name: g.Name, reading: reading, numbers: numbers, texts: strings.Clone(texts)}
}

func (h heldGroup) size() int { return heldOverhead + len(h.name) + cap(h.numbers) + len(h.texts) }

func (h heldGroup) release(order DateOrder) Group {
	g := Group{Kind: h.kind, Name: h.name, Day: h.reading.Day(order)}
	for rest := h.numbers; len(rest) > 0; {
		n, width := binary.Uvarint(rest)
		g.Numbers, rest = append(g.Numbers, n), rest[width:]
	}
	if h.texts != "" {
		g.Texts = strings.Split(h.texts, "\n")
	}
	return g
}
