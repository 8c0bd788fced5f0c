package rollcall

import (
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// Keyspace returns the directory's keys as Redis types. It is for Rollcall's
// own server, and may change in any release.
func (db *DB) Keyspace() *keyspace.Keyspace { return db.keyspace }

// Through returns a database whose transactions go through t, such as those of
// one client or those inside one script. It is for Rollcall's own server, and
// may change in any release.
func (db *DB) Through(t store.Transactor, database store.Space) *DB {
	return &DB{directory: db.directory, store: t, space: database}
}
