package parquet

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A room is the memory that one part of a file may take once it is decoded.
// Sizes are spent from it before they are allocated.
type room struct{ limit, spent int64 }

// A roomError is the limit of a room that was too small.
type roomError int64

func (e roomError) Error() string {
	return fmt.Sprintf("it needs more than %s of memory at once; raise --memory, or write the file in smaller parts", humanize.IBytes(uint64(e)))
}

func (r *room) spend(bytes int64) error {
	if r.spent += max(bytes, 0); r.spent > r.limit {
		return roomError(r.limit)
	}
	return nil
}
