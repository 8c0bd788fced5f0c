package keyspace

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/store"
)

// partialKey exists in a store for as long as it is being copied to.
var partialKey = store.Settings.Key("partial-copy")

var (
	errTargetHasKeys = errors.New("nothing was copied, because the target already has data: choose an empty directory, or another prefix")
	errSourceWritten = errors.New("the source was written during the copy, which would lack those writes: stop its writers, and copy again")
)

// IsPartialCopy reports whether [CopyAll] began on a store and did not finish.
func IsPartialCopy(tx store.Reader) bool { return tx.Info(partialKey).Kind != store.None }

// Copied counts what [CopyAll] copied.
type Copied struct {
	// Keys are those of all databases. Plain is how many of them are neither sets of users nor HyperLogLogs.
	Keys, Plain int64
	// IDs are the dictionary's.
	IDs int64
}

// CopyAll copies everything but the indexes to a store that has no keys, or that is a partial copy.
func CopyAll(ctx context.Context, dst, src store.Transactor) (copied Copied, err error) {
	before, err := describe(ctx, src)
	if err == nil {
		err = beginCopy(ctx, dst)
	}
	if err != nil {
		return Copied{}, err
	}
	task := progress.Start(ctx, "Copying", int(before.keys)+1)
	count := func(tx store.Writer, key store.Key) {
		if task.Step(); key.Space >= store.Databases {
			return
		}
		copied.Keys++
		if info := tx.Info(key); info.Kind != store.Bits && !IsSketch(info) {
			copied.Plain++
		}
	}
	for n := range store.Databases {
		db := store.Database(n)
		for _, space := range spacesOf(db) {
			if err := store.CopySpace(ctx, dst, src, space, count); err != nil {
				return Copied{}, err
			}
		}
		if err := copyOrigins(ctx, dst, src, db); err != nil {
			return Copied{}, err
		}
	}
	if copied.IDs, err = store.CopySettings(ctx, dst, src); err != nil {
		return Copied{}, err
	}
	task.Step()
	after, err := describe(ctx, src)
	switch {
	case err != nil:
		return Copied{}, err
	case after.newest > before.newest || after.lasting != before.lasting:
		return Copied{}, errSourceWritten
	}
	return copied, dst.Update(func(tx store.Writer) error { tx.Delete(partialKey); return nil })
}

// spacesOf lists what a database keeps, apart from indexes. Its history follows its days, which go there when they expire.
func spacesOf(db store.Space) []store.Space {
	return []store.Space{db, db.History(), db.Pages(), db.Origins()}
}

type description struct {
	keys    int64
	lasting int64  // keys that users see and that have no deadline, so that only a write removes one
	newest  uint64 // version of a key that users see, or of a list's page
}

func describe(ctx context.Context, s store.Transactor) (d description, err error) {
	for n := range store.Databases {
		db := store.Database(n)
		for _, space := range spacesOf(db) {
			err := store.Walk(ctx, s, space, "", func(_ store.Reader, _ string, info store.Info) bool {
				if d.keys++; space != db.History() {
					d.newest = max(d.newest, info.Version)
				}
				if space == db && info.Deadline == 0 {
					d.lasting++
				}
				return true
			})
			if err != nil {
				return d, err
			}
		}
	}
	return d, nil
}

func beginCopy(ctx context.Context, dst store.Transactor) error {
	err := dst.Update(func(tx store.Writer) error {
		for n := range store.Databases {
			db := store.Database(n)
			if !IsPartialCopy(tx) && tx.Count(db).Keys+tx.Count(db.History()).Keys > 0 {
				return errTargetHasKeys
			}
			Tx{w: tx, db: db}.Flush()
		}
		tx.PutBytes(partialKey, store.Bytes, nil)
		return nil
	})
	if err != nil {
		return err
	}
	return store.ClearDictionary(ctx, dst)
}

// copyOrigins gives the origins the versions that their keys have in the other store.
func copyOrigins(ctx context.Context, dst, src store.Transactor, db store.Space) error {
	const keysAtOnce = 1024
	for from := ""; ; {
		names, err := CopiedKeys(ctx, src, db, from, keysAtOnce)
		if err != nil || len(names) == 0 {
			return err
		}
		versions := make([]uint64, len(names))
		err = src.View(func(tx store.Reader) error {
			for i, name := range names {
				versions[i] = tx.Info(db.Key(name)).Version
			}
			return nil
		})
		if err != nil {
			return err
		}
		err = dst.Update(func(tx store.Writer) error {
			t := new(Keyspace).In(tx, db)
			for i, name := range names {
				if o, known := t.Origin(name); known {
					untouched := o.Version == versions[i]
					if o.Version = 0; untouched {
						o.Version = t.Info(name).Version
					}
					t.putOrigin(name, o)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		from = names[len(names)-1] + "\x00"
	}
}
