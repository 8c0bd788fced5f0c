package keyspace

import (
	"crypto/rand"
	"errors"

	"github.com/rollcall/rollcall/internal/store"
)

// draftPrefix begins the names of drafts among a database's pages. A page's name begins with a zero.
const draftPrefix = "draft"

// A Draft is a list that is built in many transactions, and that nobody sees until it is published.
type Draft struct {
	name  string
	items int64
}

// NewDraft returns an empty draft.
func NewDraft() *Draft { return &Draft{name: draftPrefix + rand.Text()} }

func (t Tx) openDraft(name string) List {
	l := List{t: t, key: t.db.Pages().Key(name)}
	if head := t.w.Bytes(l.key); len(head) > 0 {
		l.decode(head)
	}
	return l
}

// Extend adds items at the right of a draft.
func (t Tx) Extend(d *Draft, items [][]byte) {
	l := t.openDraft(d.name)
	l.Push(Right, items...)
	d.items += int64(len(items))
}

// Publish replaces a key of any type with a draft that has items.
func (t Tx) Publish(d *Draft, name string) error {
	l := t.openDraft(d.name)
	if l.count != d.items {
		return errors.New("the database was flushed, or another import began, while a list was being copied")
	}
	t.dropPages(name)
	t.w.PutBytes(t.db.Key(name), store.List, t.w.Bytes(l.key))
	t.w.Delete(l.key)
	return nil
}

// Discard deletes a draft unless it was published.
func (t Tx) Discard(d *Draft) {
	l := t.openDraft(d.name)
	l.eachPage(func(page store.Key) { t.w.Delete(page) })
	t.w.Delete(l.key)
}

// DiscardDrafts deletes all drafts of the database, such as those that a crash left.
func (t Tx) DiscardDrafts() {
	var drafts []Draft
	t.w.Scan(t.db.Pages(), draftPrefix, store.PrefixEnd(draftPrefix), func(name string, _ store.Info) bool {
		drafts = append(drafts, Draft{name: name})
		return true
	})
	for i := range drafts {
		t.Discard(&drafts[i])
	}
}

// Piece passes about that many bytes of items to visit, from a cursor on. The
// first cursor is 0, and so is next after the last piece. A cursor is valid
// while the key's version stays the same.
func (l *List) Piece(cursor int64, size int, visit func(item []byte)) (next int64) {
	page := l.first + cursor
	l.walk(place{page, 0}, Left, func(item []byte, where slot) bool {
		if where.page != page && size <= 0 {
			next = where.page - l.first
			return false
		}
		page, size = where.page, size-(where.to-where.from)
		visit(item)
		return true
	})
	return next
}
