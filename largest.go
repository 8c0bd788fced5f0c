package rollcall

import "slices"

// largest keeps the first few of any number of items, in an order that begins with the largest.
type largest[T KeyMemory | EventInfo] struct {
	limit   int
	compare func(a, b T) int
	items   []T
	added   int
}

func (l *largest[T]) add(item T) {
	l.added++
	if l.items = append(l.items, item); len(l.items)/2 > l.limit {
		l.items = l.sorted()
	}
}

func (l *largest[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	return l.items[:min(l.limit, len(l.items))]
}
