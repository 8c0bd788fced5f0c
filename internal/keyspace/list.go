package keyspace

import (
	"bytes"

	"github.com/rollcall/rollcall/internal/store"
)

// End is one of a list's two ends.
type End uint8

// The ends. Index 0 is on the left.
const (
	Left End = iota
	Right
)

// A List is a list key, which may be missing. It is valid until the key is
// changed by other means. Items passed to a callback are valid during the call.
type List struct {
	t   Tx
	key store.Key
	listHead
}

// List opens a key as a list.
func (t Tx) List(name string) (List, error) {
	l := List{t: t, key: t.db.Key(name)}
	switch t.w.Info(l.key).Kind {
	case store.None:
	case store.List:
		l.decode(t.w.Bytes(l.key))
	default:
		return l, ErrWrongType
	}
	return l, nil
}

// Len returns the number of items.
func (l *List) Len() int64 { return l.count }

// Push adds each item in turn at an end.
func (l *List) Push(end End, items ...[]byte) {
	if l.count == 0 {
		var head [listHeadBytes]byte
		l.t.w.PutBytes(l.key, store.List, head[:])
	}
	for _, item := range items {
		if size := len(l.page(l.edge(end).page)); size > 0 && size+len(item) > maxPageBytes {
			l.addPage(end)
		}
		l.insert(l.edge(end), item)
	}
	l.save()
}

func (l *List) insert(p place, item []byte) {
	l.put(slot{p.page, p.at, p.at}, item)
	l.count++
}

func (l *List) put(where slot, item []byte) {
	l.t.k.buffer = appendItem(l.t.k.buffer[:0], item)
	l.splice(where, l.t.k.buffer)
}

// Pop removes up to n items from an end, and passes each to take.
func (l *List) Pop(end End, n int64, take func(item []byte)) {
	if n = min(n, l.count); n == 0 {
		return
	}
	var pages []slot // what to remove from each
	var current slot
	left := n
	l.walk(l.edge(end), end, func(item []byte, where slot) bool {
		take(item)
		if left < n && where.page == current.page {
			where = slot{where.page, min(where.from, current.from), max(where.to, current.to)}
		} else if left < n {
			pages = append(pages, current)
		}
		current = where
		left--
		return left > 0
	})
	for _, where := range pages {
		l.splice(where, nil)
	}
	l.splice(current, nil)
	l.count -= n
	l.save()
}

// seek finds the item at an index, which counts from the right if negative.
func (l *List) seek(index int64) (item []byte, where slot, found bool) {
	if index < 0 {
		index += l.count
	}
	if index < 0 || index >= l.count {
		return nil, slot{}, false
	}
	from := Left
	if index > l.count/2 {
		from, index = Right, l.count-1-index
	}
	l.walk(l.edge(from), from, func(this []byte, here slot) bool {
		item, where, index = this, here, index-1
		return index >= 0
	})
	return item, where, true
}

// Index returns the item at an index.
func (l *List) Index(index int64) (item []byte, found bool) {
	item, _, found = l.seek(index)
	return item, found
}

// Set replaces the item at an index.
func (l *List) Set(index int64, item []byte) error {
	_, where, found := l.seek(index)
	switch {
	case l.count == 0:
		return ErrNoSuchKey
	case !found:
		return Error("ERR index out of range")
	}
	l.put(where, item)
	l.save()
	return nil
}

// clip returns the first index of a range, and how many items it has.
func (l *List) clip(r Range) (first, n int64) {
	if r.First < 0 {
		r.First = max(r.First+l.count, 0)
	}
	if r.Last < 0 {
		r.Last += l.count
	}
	if last := min(r.Last, l.count-1); r.First <= last {
		return r.First, last - r.First + 1
	}
	return 0, 0
}

// Range tells begin how many items a range has, and then passes each to visit.
func (l *List) Range(r Range, begin func(n int), visit func(item []byte)) {
	first, n := l.clip(r)
	if begin(int(n)); n == 0 {
		return
	}
	_, where, _ := l.seek(first)
	l.walk(place{where.page, where.from}, Left, func(item []byte, _ slot) bool {
		visit(item)
		n--
		return n > 0
	})
}

// Trim keeps only a range.
func (l *List) Trim(r Range) {
	if l.count > 0 {
		l.t.touch(l.key.Name)
	}
	first, n := l.clip(r)
	l.Pop(Left, first, func([]byte) {})
	l.Pop(Right, l.count-n, func([]byte) {})
}

// Find passes the index of each equal item among the first limit from an end to
// found, until that returns false.
func (l *List) Find(item []byte, from End, limit int64, found func(index int64) bool) {
	l.find(item, from, limit, func(index int64, _ slot) bool { return found(index) })
}

func (l *List) find(item []byte, from End, limit int64, found func(index int64, where slot) bool) {
	seen := int64(0)
	l.walk(l.edge(from), from, func(this []byte, where slot) bool {
		index := seen
		if seen++; from == Right {
			index = l.count - seen
		}
		return (!bytes.Equal(this, item) || found(index, where)) && seen < limit
	})
}

// Insert adds an item on one side of the first that equals pivot, and reports whether there is one.
func (l *List) Insert(side End, pivot, item []byte) (found bool) {
	var p place
	l.find(pivot, Left, l.count, func(_ int64, where slot) bool {
		p, found = where.beyond(Right-side), true
		return false
	})
	if found {
		l.insert(p, item)
		l.save()
	}
	return found
}

// Remove removes up to n equal items, nearest to an end first, and returns how many.
func (l *List) Remove(item []byte, from End, n int64) int64 {
	var matches []slot
	l.find(item, from, l.count, func(_ int64, where slot) bool {
		matches = append(matches, where)
		return int64(len(matches)) < n
	})
	// From right to left, so that no removal moves a slot that is still to go.
	for i := range matches {
		if from == Left {
			i = len(matches) - 1 - i
		}
		l.splice(matches[i], nil)
	}
	if len(matches) > 0 {
		l.count -= int64(len(matches))
		l.save()
	}
	return int64(len(matches))
}

// Move pops an item from a list that has one, and pushes it onto another or the same.
func (t Tx) Move(source, target string, from, to End) (item []byte, err error) {
	l, err := t.List(source)
	if err != nil {
		return nil, err
	}
	if _, err := t.List(target); err != nil {
		return nil, err
	}
	deadline := t.Info(target).Deadline // Rotating a list of one must not lose it.
	l.Pop(from, 1, func(popped []byte) { item = bytes.Clone(popped) })
	l, _ = t.List(target)
	l.Push(to, item)
	t.w.SetDeadline(l.key, deadline)
	return item, nil
}
