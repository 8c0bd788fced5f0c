package local

import (
	"fmt"
	"unsafe"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// maxInlineUsers is the largest shard that stays in its key's record. It spares
	// small keys a second read, and scattered ids a read for each few users.
	maxInlineUsers = 127
	// maxDecodedShards is the most that a bitmap has whose small shards are kept decoded.
	// With scattered ids that would take 70 bytes a user.
	maxDecodedShards = 2048

	slotOverhead = int64(unsafe.Sizeof(slot{}) + 4)
	blobOverhead = int64(unsafe.Sizeof(blob{}))
)

// slot is one shard of a bitmap. Exactly one of resident, encoded and blob is set.
type slot struct {
	// resident is a shard that is small enough to live in the record, or that
	// changed since the last checkpoint.
	resident *bitmap.Shard
	blob     *blob
	// encoded is a small shard that is decoded for each use.
	encoded      string
	encodedCount uint8
	// owned means that no other version of the bitmap has this resident shard.
	owned bool
}

type numberedSlot struct {
	number uint32
	slot
}

func fitsInRecord(shard *bitmap.Shard) bool { return shard.Count() <= maxInlineUsers }

func encodedSlot(encoded []byte, count int) slot {
	return slot{encoded: string(encoded), encodedCount: uint8(count)}
}

// inline returns a shard that is not a blob.
func (sl *slot) inline() (*bitmap.Shard, error) {
	if sl.resident != nil {
		return sl.resident, nil
	}
	shard, err := bitmap.Decode([]byte(sl.encoded))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrCorrupt, err)
	}
	return shard, nil
}
