package migrate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// copyLarge copies a key in pieces. Redis has no snapshots, so the key may change between two of them.
func (im *importer) copyLarge(ctx context.Context, key found) error {
	if key.isList {
		return retry(func(bool) error { return im.copyList(ctx, key) })
	}
	var known bool
	err := im.transact(func(_ store.Writer, keys keyspace.Tx) error {
		_, known = keys.Origin(key.name)
		return nil
	})
	if err != nil {
		return err
	}
	return retry(func(last bool) error {
		// Most keys that were copied before have not changed, and a look costs no disk.
		if known || im.DryRun {
			in, _, err := im.readString(ctx, key.name, nil)
			if err != nil {
				return err
			}
			if settled, err := im.settle(in); settled || err != nil {
				return err
			}
			known = false
		}
		return im.copyString(ctx, key.name, last)
	})
}

// copyString requires that the source still has the counts that were read. On
// the last attempt a bitmap need not, since today's may never hold still: each
// of its bits is then as it was at some moment of the reading.
func (im *importer) copyString(ctx context.Context, name string, last bool) error {
	stage := im.keyspace.Store.NewStage()
	defer stage.Close()
	in, counts, err := im.readString(ctx, name, stage.NewBuilder())
	if err != nil {
		return err
	}
	length, err := im.remote.Do(ctx, im.remote.B().Strlen().Key(name).Build()).AsInt64()
	if err != nil {
		return err
	}
	countsNow, err := im.remote.countBits(ctx, name, length)
	if err != nil {
		return err
	}
	in.unsteady = uint64(length) != in.length || !slices.Equal(counts, countsNow)
	if in.unsteady && (!last || in.shape != shapeBitmap || uint64(length) < in.length) {
		return errChanged
	}
	if err := stage.Flush(); err != nil {
		return err
	}
	if err := im.prepareUnion(ctx, &in, stage); err != nil {
		return err
	}
	return im.commit(in)
}

// readString also returns the set bits of each piece. A bitmap's shards go to
// out, unless that is nil. Text is collected whole, as the store keeps it.
func (im *importer) readString(ctx context.Context, name string, out store.Builder) (in incoming, counts []int64, err error) {
	r, digest := im.remote, xxhash.New()
	length, err := r.Do(ctx, r.B().Strlen().Key(name).Build()).AsInt64()
	if err != nil {
		return in, nil, err
	}
	in = incoming{name: name, length: uint64(length)}
	for from := int64(0); from < length; from += pieceBytes {
		to := min(from+pieceBytes, length)
		piece, err := r.Do(ctx, r.B().Getrange().Key(name).Start(from).End(to-1).Build()).AsBytes()
		if err != nil || int64(len(piece)) != to-from {
			return in, nil, cmp.Or(err, errChanged)
		}
		if from == 0 && keyspace.IsBitmap(piece) {
			in.shape = shapeBitmap
		}
		count := bitmap.CountBytes(piece)
		counts, in.count = append(counts, int64(count)), in.count+uint64(count)
		if _, _ = digest.Write(piece); in.shape != shapeBitmap {
			in.data = append(slices.Grow(in.data, int(length-from)), piece...)
		} else if err := putShards(out, from, piece); err != nil {
			return in, nil, err
		}
	}
	if in.digest = digest.Sum64(); in.shape != shapeBitmap {
		in = incomingString(name, in.data)
	} else if out != nil {
		in.bits = out.Finish()
	}
	in.deadline, err = r.deadline(r.Do(ctx, r.askDeadline(name)))
	return in, counts, err
}

func putShards(out store.Builder, from int64, piece []byte) error {
	if out == nil {
		return nil
	}
	number := uint32(from / bitmap.ShardBytes)
	for data := range slices.Chunk(piece, bitmap.ShardBytes) {
		if err := out.Put(number, bitmap.FromBytes(data)); err != nil {
			return err
		}
		number++
	}
	return nil
}

// prepareUnion does the work of merging a large bitmap ahead of the transaction.
func (im *importer) prepareUnion(ctx context.Context, in *incoming, stage store.Stage) error {
	var base store.Bitmap
	release := func() {}
	defer func() { release() }()
	err := im.transact(func(tx store.Writer, keys keyspace.Tx) error {
		if key := im.db.Key(in.name); in.bits != nil && im.judge(keys, in).outcome == Merged {
			base, in.grownFrom, release = tx.Bitmap(key), tx.Info(key).Version, tx.Hold()
		}
		return nil
	})
	if base == nil || err != nil {
		return err
	}
	if in.grown, err = store.Grow(ctx, stage.NewBuilder(), base, []store.Bitmap{in.bits}); err != nil {
		return err
	}
	return stage.Flush()
}

// copyList requires two readings that agree. A pop between two pieces shifts
// every index, which would skip one job or repeat another.
func (im *importer) copyList(ctx context.Context, key found) (err error) {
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
