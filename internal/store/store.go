// Package store says what Rollcall needs from a place that keeps keys: typed
// records, bitmaps cut into shards, and atomic, durable transactions. It also
// owns the dictionary of user ids, which is built on those.
//
// Package local is the embedded implementation, and package storetest checks
// any implementation.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/rollcall/rollcall/internal/bitmap"
)

var (
	// ErrClosed reports the use of a store after Close.
	ErrClosed = errors.New("the database is closed")
	// ErrDiskFull reports a write that was refused to keep a reserve of free disk.
	ErrDiskFull = errors.New("the disk is nearly full: free some space, or delete data")
	// ErrCorrupt reports stored bytes that cannot be read.
	ErrCorrupt = errors.New("stored data is damaged")
	// ErrWrongKind reports an operation on a key that holds another kind of value.
	ErrWrongKind = errors.New("the key holds another kind of value")
)

// A Store runs transactions one at a time, so a transaction should be short.
// Long reads take a [Bitmap] out of one, and long writes prepare a [Stage].
type Store interface {
	// View runs read, and returns once no crash can undo what it saw.
	View(read func(Reader) error) error
	// Update runs write, and returns once its changes are durable. If write
	// fails, they are undone.
	Update(write func(Writer) error) error
	// Derive is Update for data that can be computed again. It does not wait for
	// the disk, and a crash may undo it, always as a whole and together with every
	// later Derive.
	Derive(write func(Writer) error) error

	// NewStage starts a set of bitmaps that one transaction can publish.
	NewStage() Stage
	// Observe adds an observer. It is called before the store is shared.
	Observe(Observer)

	// Compact gives unused space back.
	Compact(context.Context) error
	// Check reads everything that is stored, and reports each fault.
	Check(ctx context.Context, report func(fault string)) error
	// Close makes everything durable, derived data too.
	Close() error
}

// A Reader is a transaction that reads. It is valid only inside its callback.
//
// Its first failure sticks: later calls return zero values, and the
// transaction returns that failure. A key whose deadline has passed is deleted
// as soon as a transaction names it.
type Reader interface {
	// Err returns the first failure.
	Err() error
	// Now is the time of the transaction, which does not advance.
	Now() time.Time

	// Info describes a key. A missing key has kind [None].
	Info(Key) Info
	// Bytes returns the value of a [Bytes] key, and nil for any other. The slice
	// is read-only, and valid until the key next changes.
	Bytes(Key) []byte
	// HasBit reports whether a [Bits] key holds the offset.
	HasBit(key Key, offset uint64) bool
	// Bitmap returns a [Bits] key as it is now, and an empty bitmap for any other.
	// Later writes do not show in it.
	Bitmap(Key) Bitmap
	// Hold keeps this transaction's bitmaps readable until release is called.
	Hold() (release func())
	// Scan visits in order the keys of a space whose names are at least from, and
	// less than to unless that is empty, until visit returns false. It includes
	// keys whose deadline has passed. Visit must not use the transaction.
	Scan(space Space, from, to string, visit func(name string, info Info) bool)
}

// A Writer is a transaction that also writes. It keeps no slice that it is given.
type Writer interface {
	Reader

	// SetBits sets or clears bits of a [Bits] key, and returns how many changed.
	// Setting makes a missing key, and extends the length to cover the offsets.
	SetBits(key Key, offsets []uint64, on bool) (changed int)
	// PutShards replaces those shards of a [Bits] key that b has, and makes a
	// missing key. A bitmap from a [Stage] must be flushed, and can be put only once.
	PutShards(key Key, b Bitmap)
	// PutBytes replaces a key, and its flags and deadline, with a [Bytes] value.
	PutBytes(key Key, value []byte)
	// PatchBytes overwrites part of a [Bytes] key, which it makes or pads with zeros as needed.
	PatchBytes(key Key, at int, data []byte)
	// SetFlags replaces an existing key's flags.
	SetFlags(Key, Flags)
	// SetDeadline replaces an existing key's deadline.
	SetDeadline(key Key, unixMilli int64)
	// Delete removes a key and reports whether it existed.
	Delete(Key) bool
}

// A Stage writes bitmaps ahead of the transaction that publishes them with
// [Writer.PutShards], so that they may be larger than memory. Only one
// transaction may publish from a stage. Its methods are safe for concurrent use.
type Stage interface {
	// NewBuilder starts a bitmap, which can be read after the next Flush.
	NewBuilder() Builder
	// Flush writes out what the builders were given.
	Flush() error
	// Close discards whatever was not published.
	Close()
}

// A Builder collects the shards of a bitmap.
type Builder interface {
	// Put copies one shard. Calls may be concurrent and in any order, one for each number.
	Put(number uint32, shard *bitmap.Shard) error
	// Finish returns the bitmap, without its empty shards.
	Finish() Bitmap
}

// An Observer follows the databases and their history. Its methods run inside the
// transaction that causes them.
type Observer interface {
	// Changed reports a write, or the undoing of one.
	Changed(Change)
	// Expiring is called just before a key is deleted for its deadline, while it
	// can still be read.
	Expiring(tx Writer, key Key) error
}

// A Change describes one write to a key.
type Change struct {
	Key  Key
	Info Info // after the write
	// Replaced means that the contents changed in a way that Flipped does not list.
	Replaced bool
	// Flipped lists the offsets that became On. It is valid only during the call.
	Flipped []uint64
	On      bool
}
