package rollcall

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// Save stores the users that a query describes as a segment, and returns how
// many there are. Unless replace is set, it fails with [ErrExists] if the name is taken.
//
// It reads and writes at one instant. If a key that the query reads is written
// while it works, it starts again, and then holds up other calls until it is done.
func (db *DB) Save(ctx context.Context, segment, text string, replace bool) (users uint64, err error) {
	q, err := query.Parse(text)
	if err != nil {
		return 0, err
	}
	users, done, err := db.trySave(ctx, segment, q, replace)
	if !done && err == nil {
		err = db.store.Update(func(tx store.Writer) (err error) {
			users, _, err = db.Through(store.Within(tx), db.space).trySave(ctx, segment, q, replace)
			return err
		})
	}
	if err != nil {
		return 0, err
	}
	return users, nil
}

// trySave stores nothing if the query would read anything else by now.
func (db *DB) trySave(ctx context.Context, segment string, q query.Query, replace bool) (users uint64, done bool, err error) {
	stage, scope, key := db.store.NewStage(), db.scope(), db.space.Key(segment)
	defer stage.Close()
	var (
		before sources
		set    *query.Set
		result store.Bitmap
	)
	plan := func(tx store.Reader) (err error) {
		before.Reader = tx
		set, err = scope.Plan(&before, q)
		return err
	}
	err = scope.Snapshot(ctx, plan, func() (err error) {
		result, err = set.Build(ctx, stage.NewBuilder())
		return cmp.Or(err, stage.Flush())
	})
	if err != nil {
		return 0, false, err
	}
	err = db.updateSet(ctx, Segment(segment), func(tx store.Writer) error {
		if !replace && tx.Info(key).Kind != store.None {
			return fmt.Errorf("key %q %w", segment, ErrExists)
		}
		if done = store.IsNested(db.store); !done {
			now := sources{Reader: tx}
			_, planErr := scope.Plan(&now, q) // If it fails now, the next attempt says why.
			done = planErr == nil && slices.Equal(now.read, before.read)
		}
		if done {
			db.keyspace.In(tx, db.space).Delete(segment)
			tx.PutShards(key, result)
			markTracked(tx, key)
		}
		return nil
	})
	return result.Count(), done, err
}

// sources is a transaction that notes which bitmaps are taken from it.
type sources struct {
	store.Reader
	read []source
}

type source struct {
	key     store.Key
	version uint64
}

func (s *sources) Bitmap(key store.Key) store.Bitmap {
	s.read = append(s.read, source{key, s.Info(key).Version})
	return s.Reader.Bitmap(key)
}
