package rollcall

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// users is a set in the model.
type users map[string]bool

// model is what a database should hold, as plain maps of sets.
type model struct {
	events   map[string]map[Day]users
	before   map[string]users // of days that expired
	segments map[string]users
}

func newModel() *model {
	return &model{events: map[string]map[Day]users{}, before: map[string]users{}, segments: map[string]users{}}
}

// set returns a set's users, and makes it if need be.
func (m *model) set(s Set) users {
	if !s.dated {
		if m.segments[s.name] == nil {
			m.segments[s.name] = users{}
		}
		return m.segments[s.name]
	}
	if m.events[s.name] == nil {
		m.events[s.name] = map[Day]users{}
	}
	if m.events[s.name][s.day] == nil {
		m.events[s.name][s.day] = users{}
	}
	return m.events[s.name][s.day]
}

func (m *model) add(s Set, ids []string) (changed int) {
	set := m.set(s)
	changed = -len(set)
	for _, id := range ids {
		set[id] = true
	}
	return changed + len(set)
}

func (u users) remove(ids []string) (changed int) {
	changed = len(u)
	for _, id := range ids {
		delete(u, id)
	}
	return changed - len(u)
}

func (u users) sorted() []string { return slices.Sorted(maps.Keys(u)) }

func (u users) where(keep func(id string) bool) users {
	kept := users{}
	for id := range u {
		if keep(id) {
			kept[id] = true
		}
	}
	return kept
}

// active returns who was active on at least that many days of a window.
func (m *model) active(event string, first, last Day, times int) users {
	days, found := map[string]int{}, users{}
	for day, set := range m.events[event] {
		if day < first || day > last {
			continue
		}
		for id := range set {
			if days[id]++; days[id] == times {
				found[id] = true
			}
		}
	}
	return found
}

// randomQuery returns a query and its answer. The model has at least one event.
func (m *model) randomQuery(r *rand.Rand, randomDay func() Day, depth int) (string, users) {
	if depth > 0 && r.IntN(3) == 0 {
		left, a := m.randomQuery(r, randomDay, depth-1)
		right, b := m.randomQuery(r, randomDay, depth-1)
		both := maps.Clone(a)
		maps.Copy(both, b)
		op := []string{"and", "and not", "or", "xor"}[r.IntN(4)]
		return fmt.Sprintf("(%s %s %s)", left, op, right), both.where(func(id string) bool {
			return map[string]bool{"and": a[id] && b[id], "and not": a[id] && !b[id], "or": true, "xor": a[id] != b[id]}[op]
		})
	}
	if segments := slices.Sorted(maps.Keys(m.segments)); len(segments) > 0 && r.IntN(5) == 0 {
		name := segments[r.IntN(len(segments))]
		return name, m.segments[name]
	}
	events := slices.Sorted(maps.Keys(m.events))
	event := events[r.IntN(len(events))]
	a, b := randomDay(), randomDay()
	first, last, form := min(a, b), max(a, b), r.IntN(6)
	if form == 0 {
		last = first + Day(r.IntN(7))
	}
	window := fmt.Sprintf("%s[%v..%v]", event, first, last)
	switch form {
	case 0:
		return "every(" + window + ")", m.active(event, first, last, int(last-first+1))
	case 1:
		times := 1 + r.IntN(5)
		return fmt.Sprintf("atleast(%d, %s)", times, window), m.active(event, first, last, times)
	case 2:
		earlier := m.active(event, -1<<20, first-1, 1)
		return "first(" + window + ")", m.active(event, first, last, 1).where(func(id string) bool { return !earlier[id] && !m.before[event][id] })
	}
	return window, m.active(event, first, last, 1)
}
