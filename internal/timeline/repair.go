package timeline

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall/internal/store"
)

// Repair throws a database's indexes away, and builds them again from the days.
// An event whose index is too damaged to be listed gets a new one when it is next used.
func (t *Timeline) Repair(ctx context.Context, db store.Space) error {
	names, err := t.Indexed(ctx, db)
	if err != nil && !errors.Is(err, store.ErrCorrupt) {
		return err
	}
	err = t.store.Derive(func(tx store.Writer) error {
		for _, e := range t.events[db] {
			t.unload(e)
		}
		tx.Clear(db.Derived())
		return nil
	})
	for _, name := range names {
		// An event whose days are damaged goes without indexes, and must not keep the others from theirs.
		if err == nil {
			if err = t.Update(ctx, db, name); errors.Is(err, store.ErrCorrupt) {
				err = nil
			}
		}
	}
	return err
}
