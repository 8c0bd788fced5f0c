package export

import (
	"io"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A Roaring collects ids for a portable Roaring file. The zero value is empty.
type Roaring struct {
	small  roaring.Bitmap
	large  roaring64.Bitmap
	buffer []uint32
}

// Add adds ids, and reorders them.
func (r *Roaring) Add(ids []uint64) {
	slices.Sort(ids)
	small, _ := slices.BinarySearch(ids, math.MaxUint32+1)
	r.buffer = r.buffer[:0]
	for _, id := range ids[:small] {
		r.buffer = append(r.buffer, uint32(id))
	}
	r.small.AddMany(r.buffer)
	r.large.AddMany(ids[small:])
}

// Write writes the file, with 64 bits if an id needs them or wide is set, and returns its bits.
func (r *Roaring) Write(out io.Writer, wide bool) (bits int, err error) {
	if r.small.RunOptimize(); !wide && r.large.IsEmpty() {
		_, err = r.small.WriteTo(out)
		return 32, err
	}
	if r.large.RunOptimize(); !r.small.IsEmpty() {
		r.large.Or(roaring64.Roaring32AsRoaring64(&r.small))
	}
	_, err = r.large.WriteTo(out)
	return 64, err
}
