package rollcall

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// WriteRoaring writes the users that a query describes as a portable Roaring
// file, and returns its bits: 32, unless an id needs 64 or wide is set. The
// bitmap is built in memory first, so an id that is not a number fails before
// anything is written.
func (db *DB) WriteRoaring(ctx context.Context, w io.Writer, text string, wide bool) (bits int, err error) {
	var file export.Roaring
	var numbers []uint64
	err = db.read(ctx, text, func(users *query.Set) error {
		return eachBatch(ctx, users, func(offsets []uint64) (err error) {
			if numbers, err = db.appendNumericIDs(numbers[:0], offsets); err == nil {
				file.Add(numbers)
			}
			return err
		})
	})
	if err != nil {
		return 0, err
	}
	return file.Write(w, wide)
}

func (db *DB) appendNumericIDs(numbers, offsets []uint64) ([]uint64, error) {
	direct, _ := slices.BinarySearch(offsets, store.FirstTextOffset)
	numbers = append(numbers, offsets[:direct]...)
	ids, err := store.IDs(db.store, nil, offsets[direct:])
	for _, id := range ids {
		n, err := strconv.ParseUint(id, 10, 64)
		if err != nil || id[0] == '0' {
			return nil, fmt.Errorf("user %q is not a whole number below 2^64 without leading zeros, and a Roaring file holds only those", id)
		}
		numbers = append(numbers, n)
	}
	return numbers, err
}
