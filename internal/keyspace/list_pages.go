package keyspace

import (
	"encoding/binary"

	"github.com/rollcall/rollcall/internal/store"
)

// A list is a row of numbered pages. Page 0 follows the head in the key's own
// record, so a short list is one record, and pushing or popping touches at most
// two. Other pages are keys of their own, named by the list's id; a missing one is empty.
//
// A page is its items, each with its length on both sides, to be read from either end.

// maxPageBytes is where a page stops taking items at an end. Each write moves half of it.
const maxPageBytes = 2 << 10

// listHead is stored as four little-endian words.
type listHead struct {
	id          int64 // zero until it has other pages
	count       int64
	first, last int64 // pages
}

const listHeadBytes = 32

var lastListID = store.Settings.Key("last-list")

func (h *listHead) fields() [4]*int64 { return [...]*int64{&h.id, &h.count, &h.first, &h.last} }

func (h *listHead) decode(data []byte) {
	for i, field := range h.fields() {
		*field = int64(binary.LittleEndian.Uint64(data[8*i:]))
	}
}

func (h *listHead) appendTo(dst []byte) []byte {
	for _, field := range h.fields() {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(*field))
	}
	return dst
}

// longItem stands for a length that takes four more bytes.
const longItem = 0xff

func appendItem(dst, item []byte) []byte {
	if len(item) < longItem {
		return append(append(append(dst, byte(len(item))), item...), byte(len(item)))
	}
	dst = binary.LittleEndian.AppendUint32(append(dst, longItem), uint32(len(item)))
	return append(binary.LittleEndian.AppendUint32(append(dst, item...), uint32(len(item))), longItem)
}

// place is a position between two items.
type place struct {
	page int64
	at   int
}

// slot is where one item is.
type slot struct {
	page     int64
	from, to int
}

// beyond returns the side of the slot that a walk from that end reaches last.
func (s slot) beyond(from End) place {
	if from == Left {
		return place{s.page, s.to}
	}
	return place{s.page, s.from}
}

func (l *List) pageKey(n int64) store.Key {
	name := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(l.id))
	return l.t.db.Pages().Key(string(binary.BigEndian.AppendUint64(name, uint64(n))))
}

func (l *List) page(n int64) []byte {
	if n != 0 {
		return l.t.w.Bytes(l.pageKey(n))
	}
	record := l.t.w.Bytes(l.key)
	return record[min(listHeadBytes, len(record)):]
}

func (l *List) edge(end End) place {
	if end == Left {
		return place{l.first, 0}
	}
	return place{l.last, len(l.page(l.last))}
}

// walk visits the items from a place on, moving away from an end, until visit
// returns false. Visit must not change the list.
func (l *List) walk(p place, from End, visit func(item []byte, where slot) bool) {
	for page := l.page(p.page); ; {
		var start, length, frame int
		switch {
		case from == Left && p.at < len(page):
			if start, length, frame = p.at, int(page[p.at]), 1; length == longItem {
				length, frame = int(binary.LittleEndian.Uint32(page[p.at+1:])), 5
			}
		case from == Right && p.at > 0:
			if length, frame = int(page[p.at-1]), 1; length == longItem {
				length, frame = int(binary.LittleEndian.Uint32(page[p.at-5:])), 5
			}
			start = p.at - length - 2*frame
		case from == Left && p.page < l.last:
			p, page = place{p.page + 1, 0}, l.page(p.page+1)
			continue
		case from == Right && p.page > l.first:
			page = l.page(p.page - 1)
			p = place{p.page - 1, len(page)}
			continue
		default:
			return
		}
		where := slot{p.page, start, start + length + 2*frame}
		if p = where.beyond(from); !visit(page[start+frame:][:length], where) {
			return
		}
	}
}

// splice replaces the bytes of a slot.
func (l *List) splice(where slot, insert []byte) {
	w := l.t.w
	if where.page == 0 {
		w.SpliceBytes(l.key, listHeadBytes+where.from, where.to-where.from, insert)
		return
	}
	if key := l.pageKey(where.page); len(insert) == 0 && where.to-where.from == len(w.Bytes(key)) {
		w.Delete(key)
	} else {
		w.SpliceBytes(key, where.from, where.to-where.from, insert)
	}
}

// addPage starts an empty page at an end.
func (l *List) addPage(end End) {
	if l.id == 0 {
		last, _ := binary.Varint(l.t.w.Bytes(lastListID))
		l.id = last + 1
		l.t.w.PutBytes(lastListID, store.Bytes, binary.AppendVarint(nil, l.id))
	}
	if end == Left {
		l.first--
	} else {
		l.last++
	}
}

// save stores the head after a change, or deletes a list that has become empty.
func (l *List) save() {
	if l.count == 0 {
		l.t.w.Delete(l.key)
		l.listHead = listHead{}
		return
	}
	for l.first < l.last && len(l.page(l.first)) == 0 {
		l.first++
	}
	for l.first < l.last && len(l.page(l.last)) == 0 {
		l.last--
	}
	l.t.k.buffer = l.appendTo(l.t.k.buffer[:0])
	l.t.w.SpliceBytes(l.key, 0, listHeadBytes, l.t.k.buffer)
}

// eachPage visits the pages that are keys of their own.
func (l *List) eachPage(visit func(store.Key)) {
	for n := l.first; n <= l.last; n++ {
		if n != 0 {
			visit(l.pageKey(n))
		}
	}
}

// dropPages is called before a key of any type is replaced or deleted.
func (t Tx) dropPages(name string) {
	if l, err := t.List(name); err == nil {
		l.eachPage(func(page store.Key) { t.w.Delete(page) })
	}
}

func (t Tx) copyList(from string, target Tx, to string) {
	source, _ := t.List(from)
	copied, _ := target.List(to)
	var items [][]byte
	source.Range(Whole, func(int) {}, func(item []byte) { items = append(items, item) })
	copied.Push(Right, items...)
}
