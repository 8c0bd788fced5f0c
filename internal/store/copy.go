package store

import (
	"bytes"
	"cmp"
	"context"

	"github.com/rollcall/rollcall/internal/parallel"
)

// One transaction of a copy takes this many keys, or about this many bytes.
const keysPerCopy, bytesPerCopy = 1024, 32 << 20

type copiedKey struct {
	key   Key
	info  Info
	bytes []byte
	bits  Bitmap
}

// CopySpace copies the keys of a space to another store, and passes each to copied in the transaction that writes it.
func CopySpace(ctx context.Context, dst, src Transactor, space Space, copied func(Writer, Key)) error {
	for from, more := "", true; more; {
		var keys []copiedKey
		release := func() {}
		err := src.View(func(tx Reader) error {
			size := uint64(0)
			more, release = false, tx.Hold()
			tx.Scan(space, from, "", func(name string, info Info) bool {
				if more = len(keys) == keysPerCopy || size >= bytesPerCopy; more {
					from = name
				} else {
					keys, size = append(keys, copiedKey{key: space.Key(name)}), size+info.Size
				}
				return !more
			})
			for i := range keys {
				k := &keys[i]
				k.info, k.bytes, k.bits = tx.Info(k.key), bytes.Clone(tx.Bytes(k.key)), tx.Bitmap(k.key)
			}
			return ctx.Err()
		})
		if err == nil && len(keys) > 0 {
			err = putKeys(ctx, dst, keys, copied)
		}
		if release(); err != nil {
			return err
		}
	}
	return nil
}

func putKeys(ctx context.Context, dst Transactor, keys []copiedKey, copied func(Writer, Key)) error {
	stage := dst.NewStage()
	defer stage.Close()
	err := parallel.For(ctx, parallel.Workers(ctx, len(keys)), len(keys), func(_, i int) (err error) {
		if k := &keys[i]; k.info.Kind == Bits {
			k.bits, err = Grow(ctx, stage.NewBuilder(), new(MemoryBitmap), []Bitmap{k.bits})
		}
		return err
	})
	if err = cmp.Or(err, stage.Flush()); err != nil {
		return err
	}
	return dst.Update(func(tx Writer) error {
		for _, k := range keys {
			switch k.info.Kind {
			case None: // It has expired.
				continue
			case Bits:
				tx.PutShards(k.key, k.bits)
				tx.Extend(k.key, k.info.Length)
			default:
				tx.PutBytes(k.key, k.info.Kind, k.bytes)
			}
			tx.SetFlags(k.key, k.info.Flags)
			copied(tx, k.key)
			tx.SetDeadline(k.key, k.info.Deadline)
		}
		return nil
	})
}
