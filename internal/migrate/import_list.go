package migrate

import (
	"cmp"
	"context"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// copyList copies a large list.
func (im *importer) copyList(ctx context.Context, key found) error {
	return im.excuse(key.name, retry(func(bool) error { return im.tryList(ctx, key) }))
}

// tryList requires two readings that agree. A pop between two pieces shifts
// every index, which would skip one job or repeat another.
func (im *importer) tryList(ctx context.Context, key found) (err error) {
	first, err := im.readList(ctx, key, func([][]byte) error { return nil })
	if err != nil {
		return err
	}
	if settled, err := im.settle(first); settled || err != nil {
		return err
	}
	draft := keyspace.NewDraft()
	defer func() {
		err = errors.Join(err, im.transact(func(_ store.Writer, keys keyspace.Tx) error {
			keys.Discard(draft)
			return nil
		}))
	}()
	in, err := im.readList(ctx, key, func(items [][]byte) error {
		return im.transact(func(_ store.Writer, keys keyspace.Tx) error {
			keys.Extend(draft, items)
			return nil
		})
	})
	if err != nil || in.digest != first.digest {
		return cmp.Or(err, errChanged)
	}
	in.draft = draft
	return im.commit(in)
}

func (im *importer) readList(ctx context.Context, key found, visit func(items [][]byte) error) (incoming, error) {
	// maxPieceItems keeps a piece of short items to one ordinary transaction.
	const maxPieceItems = 16 << 10
	r, digest := im.remote, xxhash.New()
	in := incoming{name: key.name, shape: shapeList}
	length, err := r.Do(ctx, r.B().Llen().Key(key.name).Build()).AsInt64()
	if err != nil || length == 0 {
		return in, cmp.Or(err, errGone)
	}
	for from, size, n := int64(0), key.bytes, key.length; from < length; from += n {
		// The items to come are taken to be as large as the last ones.
		n = min(max(pieceBytes*n/max(size, 1), 1), maxPieceItems, length-from)
		items, err := listItems(r.Do(ctx, r.B().Lrange().Key(key.name).Start(from).Stop(from+n-1).Build()))
		if err != nil || int64(len(items)) != n {
			return in, cmp.Or(err, errChanged)
		}
		size = 0
		for _, item := range items {
			size += int64(len(item))
		}
		digestItems(digest, items)
		if err := visit(items); err != nil {
			return in, err
		}
	}
	in.length, in.digest = uint64(length), digest.Sum64()
	in.deadline, err = r.deadline(r.Do(ctx, r.askDeadline(key.name)))
	return in, err
}
