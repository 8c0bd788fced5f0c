package rollcall

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

var errPartialCopy = errors.New("this database is a copy that was not finished: copy to it again")

// Copied says what [DB.CopyTo] copied.
type Copied = keyspace.Copied

// CopyTo copies all databases, with the dictionary and the settings, to a data
// directory or to the URL of a cluster as [Connect] takes it. It then builds
// there the indexes that exist here.
//
// The target must have no keys, and cannot be opened until the copy is whole. If
// anything is written here meanwhile, the copy fails. It can then be made again.
func (db *DB) CopyTo(ctx context.Context, place string, opts Options) (Copied, error) {
	openStore := openDirectory
	if IsRedisURL(place) {
		openStore = openCluster
	}
	if err := opts.setDefaults(); err != nil {
		return Copied{}, err
	}
	bare, err := openStore(place, opts)
	if err != nil {
		return Copied{}, err
	}
	copied, err := keyspace.CopyAll(ctx, bare, db.backend)
	if err = errors.Join(err, bare.Close()); err != nil {
		return Copied{}, err
	}
	target, err := open(place, opts, openStore)
	if err != nil {
		return Copied{}, err
	}
	err = db.eachIndexed(ctx, func(space store.Space, event string) error { return target.timeline.Update(ctx, space, event) })
	return copied, errors.Join(err, target.Close())
}
