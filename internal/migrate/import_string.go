package migrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// copyStrings copies large strings. Their bitmaps share a stage and a transaction,
// so that they reach the disk as one table, and are written only once.
func (im *importer) copyStrings(ctx context.Context, keys []found) error {
	stage := im.keyspace.Store.NewStage()
	defer stage.Close()
	var bitmaps []incoming
	for _, key := range keys {
		err := retry(func(last bool) error {
			if settled, err := im.settleString(ctx, key.name); settled || err != nil {
				return err
			}
			in, err := im.readSteadyString(ctx, key.name, stage.NewBuilder(), last)
			if err != nil {
				return err
			}
			if in.bits == nil {
				return im.commit(in) // It is in memory, and should not stay there.
			}
			bitmaps = append(bitmaps, in)
			return nil
		})
		if err := im.excuse(key.name, err); err != nil {
			return err
		}
	}
	if err := stage.Flush(); err != nil {
		return err
	}
	for i := range bitmaps {
		if err := im.prepareUnion(ctx, &bitmaps[i], stage); err != nil {
			return err
		}
	}
	return im.commit(bitmaps...)
}

// settleString only looks at a key that was copied before, since most have not changed and a look costs no disk.
func (im *importer) settleString(ctx context.Context, name string) (settled bool, err error) {
	var known bool
	err = im.transact(func(_ store.Writer, keys keyspace.Tx) error {
		_, known = keys.Origin(name)
		return nil
	})
	if err != nil || !known && !im.DryRun {
		return false, err
	}
	in, _, err := im.readString(ctx, name, nil)
	if err != nil {
		return false, err
	}
	return im.settle(in)
}

// readSteadyString requires that the source still has the counts that were read:
// Redis has no snapshots, so a key may change between two pieces. On the last
// attempt a bitmap need not, since today's may never hold still. Each of its
// bits is then as it was at some moment of the reading.
func (im *importer) readSteadyString(ctx context.Context, name string, out store.Builder, last bool) (incoming, error) {
	in, counts, err := im.readString(ctx, name, out)
	if err != nil {
		return in, err
	}
	length, err := im.remote.Do(ctx, im.remote.B().Strlen().Key(name).Build()).AsInt64()
	if err != nil {
		return in, err
	}
	countsNow, err := im.remote.countBits(ctx, name, length)
	if err != nil {
		return in, err
	}
	in.unsteady = uint64(length) != in.length || !slices.Equal(counts, countsNow)
	if in.unsteady && (!last || in.shape != shapeBitmap || uint64(length) < in.length) {
		return in, errChanged
	}
	return in, nil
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
