package migrate

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// A shape is what a key of Redis becomes here.
type shape uint8

const (
	shapeText shape = iota
	shapeBitmap
	shapeSketch
	shapeList
)

// An incoming key has been read from the source.
type incoming struct {
	name     string
	shape    shape
	digest   uint64
	deadline int64
	// length is a string's bytes or a list's items, and count a string's set bits.
	length, count uint64
	// unsteady marks a bitmap whose pieces are from different moments.
	unsteady bool

	// One of these holds the value, unless it was only looked at.
	data  []byte
	items [][]byte
	bits  store.Bitmap
	draft *keyspace.Draft

	// grown is the shards that bits changes in the key here, as of its version grownFrom.
	grown     store.Bitmap
	grownFrom uint64
}

func incomingString(name string, data []byte) incoming {
	in := incoming{name: name, shape: shapeBitmap, data: data, length: uint64(len(data)), count: uint64(bitmap.CountBytes(data))}
	switch {
	case hll.Is(data):
		// The header is left out, since PFCOUNT writes its estimate there.
		in.shape, data = shapeSketch, data[hll.CacheAt+len(hll.CacheBytes(0)):]
	case keyspace.ValueOf(data).IsText():
		in.shape = shapeText
	}
	in.digest = xxhash.Sum64(data)
	return in
}

func incomingList(name string, items [][]byte) incoming {
	digest := xxhash.New()
	digestItems(digest, items)
	return incoming{name: name, shape: shapeList, items: items, length: uint64(len(items)), digest: digest.Sum64()}
}

func digestItems(digest *xxhash.Digest, items [][]byte) {
	var size [8]byte
	for _, item := range items {
		binary.LittleEndian.PutUint64(size[:], uint64(len(item)))
		_, _ = digest.Write(size[:]) // Hashing does not fail.
		_, _ = digest.Write(item)
	}
}

// put replaces the key here, and checks the counts of what it stored.
func (in *incoming) put(keys keyspace.Tx) (err error) {
	switch {
	case in.draft != nil:
		err = keys.Publish(in.draft, in.name)
	case in.shape == shapeList:
		keys.Delete(in.name)
		l, _ := keys.List(in.name)
		l.Push(keyspace.Right, in.items...)
	case in.bits != nil:
		keys.SetBitmap(in.name, in.bits, in.length)
	default:
		if keys.Set(in.name, keyspace.ValueOf(in.data)); in.shape == shapeBitmap {
			err = keys.MakeBitmap(in.name)
		}
	}
	if err != nil {
		return err
	}
	return in.checkCounts(keys)
}

func (in *incoming) checkCounts(keys keyspace.Tx) error {
	length, count := keys.Info(in.name).Length, in.count
	if l, err := keys.List(in.name); err == nil {
		length = uint64(l.Len())
	} else if count, err = keys.BitCount(in.name); err != nil {
		return err
	}
	if length != in.length || count != in.count {
		return fmt.Errorf("the copy has length %d and %d set bits, but the source has %d and %d", length, count, in.length, in.count)
	}
	return nil
}

// merge adds a HyperLogLog or a bitmap to the one here.
func (in *incoming) merge(tx store.Writer, keys keyspace.Tx, key store.Key) (err error) {
	switch {
	case in.shape == shapeSketch:
		return keys.MergeSketch(in.name, in.data)
	case in.bits == nil:
		err = keys.AddBits(in.name, in.data)
	case in.grown == nil || in.grownFrom != tx.Info(key).Version:
		err = store.AddBitmaps(tx, key, []store.Bitmap{in.bits})
	case in.grown.Count() > 0:
		tx.PutShards(key, in.grown)
	}
	tx.Extend(key, in.length)
	return cmp.Or(err, keys.MakeBitmap(in.name))
}
