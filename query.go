package rollcall

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// Count returns the exact number of users that a query describes. A fault in
// the query is a [*QueryError].
func (db *DB) Count(ctx context.Context, text string) (uint64, error) {
	q, err := query.Parse(text)
	if err != nil {
		return 0, err
	}
	return db.scope().Count(ctx, q)
}

// read passes the set that a query describes to use.
func (db *DB) read(ctx context.Context, text string, use func(*query.Set) error) error {
	q, err := query.Parse(text)
	if err != nil {
		return err
	}
	return db.scope().Read(ctx, q, use)
}

// Has reports whether a user is among those that a query describes.
func (db *DB) Has(ctx context.Context, text, user string) (has bool, err error) {
	err = db.read(ctx, text, func(set *query.Set) error {
		offset, known := store.NumericOffset(user)
		if !known {
			err = db.store.View(func(tx store.Reader) error { offset, known = store.LookUpID(tx, user); return nil })
		}
		if known && err == nil {
			has, err = set.Has(ctx, offset)
		}
		return err
	})
	return has, err
}

// Users streams the users that a query describes: numbers below 2^36 in
// ascending order, then other ids in the order that the directory first saw
// them. An error ends the sequence.
func (db *DB) Users(ctx context.Context, text string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := db.read(ctx, text, func(set *query.Set) error {
			var ids []string
			var idErr error
			err := set.List(ctx, 0, func(offsets []uint64) bool {
				if ids, idErr = store.IDs(db.store, ids[:0], offsets); idErr != nil {
					return false
				}
				for _, id := range ids {
					if !yield(id, nil) {
						return false
					}
				}
				return true
			})
			return cmp.Or(err, idErr)
		})
		if err != nil {
			yield("", err)
		}
	}
}

// UsersPage returns up to limit of the users that [DB.Users] lists, and the cursor
// of the next page. The first page has cursor 0, and so has the one after the
// last. A user who is in the set throughout is returned exactly once.
func (db *DB) UsersPage(ctx context.Context, text string, cursor uint64, limit int) (users []string, next uint64, err error) {
	if limit < 1 {
		return nil, 0, fmt.Errorf("a page cannot have %d users", limit)
	}
	var page []uint64
	err = db.read(ctx, text, func(set *query.Set) error {
		return set.List(ctx, cursor, func(offsets []uint64) bool {
			taken := min(limit-len(page), len(offsets))
			if page = append(page, offsets[:taken]...); taken < len(offsets) {
				next = offsets[taken]
			}
			return next == 0
		})
	})
	if err != nil {
		return nil, 0, err
	}
	users, err = store.IDs(db.store, nil, page)
	return users, next, err
}
