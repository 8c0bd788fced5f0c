package timeline

import "github.com/rollcall/rollcall/internal/store"

// DropIndexes throws a database's indexes away without reading them. An event gets new ones when it is next used.
func (t *Timeline) DropIndexes(db store.Space) error {
	return t.store.Update(func(tx store.Writer) error {
		t.unloadAll(db)
		tx.Clear(db.Derived())
		return nil
	})
}
