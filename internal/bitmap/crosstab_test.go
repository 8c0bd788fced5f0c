package bitmap

import (
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func TestCrosstabMatchesRoaring(t *testing.T) {
	eachKernel(t, func(t *testing.T, r *rand.Rand) {
		var sets []*roaring.Bitmap
		var shards []*Shard
		for range 24 {
			sets = append(sets, randomSet(r))
			shards = append(shards, shardOf(t, r, sets[len(sets)-1]))
		}
		sets, shards = append(sets, roaring.New()), append(shards, nil)
		pick := func() (*roaring.Bitmap, *Shard) { i := r.IntN(len(sets)); return sets[i], shards[i] }

		crosstab := new(Crosstab)
		for round := range 16 {
			open := roaring.Flip(roaring.New(), 0, ShardSize)
			rows := Rows{Disjoint: round&1 == 1}
			if among, shard := pick(); round&2 != 0 && shard != nil {
				open, rows.Among = among.Clone(), shard
			}
			if except, shard := pick(); round&4 != 0 {
				open, rows.Except = roaring.AndNot(open, except), shard
			}
			var wantRows []*roaring.Bitmap
			for range min(1+r.IntN(2*CrosstabRows), CrosstabRows) {
				set, shard := pick()
				rows.Shards, wantRows = append(rows.Shards, shard), append(wantRows, roaring.And(set, open))
				if rows.Disjoint {
					open.AndNot(set)
				}
			}
			columns, want := make([]Column, 9), make([]Column, 9)
			for k := range columns {
				set, shard := pick()
				columns[k] = Column{Shard: shard, Wanted: RowMask(r.Uint32()) >> (CrosstabRows - 1 - r.IntN(len(wantRows)))}
				want[k] = columns[k]
				for row := range columns[k].Wanted.All() {
					want[k].Counts[row] = uint32(wantRows[row].AndCardinality(set))
				}
			}

			sizes := crosstab.Count(rows, columns)
			for row, set := range wantRows {
				if uint64(sizes[row]) != set.GetCardinality() {
					t.Fatalf("round %d: row %d has %d places, want %d", round, row, sizes[row], set.GetCardinality())
				}
			}
			for k := range columns {
				if columns[k] != want[k] {
					t.Fatalf("round %d: column %d counts %v, want %v", round, k, columns[k].Counts, want[k].Counts)
				}
			}
		}
	})
}
