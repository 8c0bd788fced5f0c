package timeline

import "github.com/rollcall/rollcall/internal/store"

// DropIndexes throws a database's indexes away without reading them. An event gets new ones when it is next used.
func (t *Timeline) DropIndexes(db store.Space) error {
	return t.store.Derive(func(tx store.Writer) error {
		for _, e := range t.events[db] {
			t.unload(e)
		}
		tx.Clear(db.Derived())
		return nil
	})
}
