// Package store says what Rollcall needs from a place that keeps keys: typed
// records, bitmaps cut into shards, and atomic, durable transactions. It also
// owns the dictionary of user ids, which is built on those.
//
// Package local is the embedded implementation, package cluster the one that
// processes share, and package storetest checks any implementation.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/rollcall/rollcall/internal/bitmap"
)

var (
	// ErrNoDatabase reports a place that holds no store.
	ErrNoDatabase = errors.New("no Rollcall database")
	// ErrNewerFormat reports a store that a later release wrote.
	ErrNewerFormat = errors.New("written by a newer Rollcall")
	// ErrClosed reports the use of a store after Close.
	ErrClosed = errors.New("the database is closed")
	// ErrDiskFull reports a write that was refused to keep a reserve of free disk.
	ErrDiskFull = errors.New("the disk is nearly full: free some space, or delete data")
	// ErrCorrupt reports stored bytes that cannot be read.
	ErrCorrupt = errors.New("stored data is damaged")
	// ErrWrongKind reports an operation on a key that holds another kind of value.
	ErrWrongKind = errors.New("the key holds another kind of value")
)

// A Transactor runs transactions one at a time, so a transaction should be
// short. Long reads take a [Bitmap] out of one, and long writes prepare a [Stage].
type Transactor interface {
	// View runs read, and returns once no crash can undo what it saw.
	View(read func(Reader) error) error
	// Update runs write, and returns once its changes are durable. If write
	// fails, they are undone.
	Update(write func(Writer) error) error
	// NewStage starts a set of bitmaps that one transaction can publish.
	NewStage() Stage
}

// A Ticket stands for everything that one transaction saw and did. A later
// transaction's ticket is no smaller, and covers the earlier ones, except
// those that a failed write undid: waiting for one of those always fails.
type Ticket uint64

// A Store is a place that keeps keys.
type Store interface {
	Transactor

	// Apply is Update that leaves the waiting to the caller, so that many
	// transactions can share one wait. Nothing that body learns may be shown before
	// that. Unless mayGrow is set, it does not wait for memory to be freed either,
	// and a store that processes share may refuse its writes.
	Apply(mayGrow bool, body func(Writer) error) (Ticket, error)
	// Latest returns the ticket of the last transaction, without waiting for one that is running.
	Latest() Ticket
	// Durable reports whether Wait would return at once.
	Durable(Ticket) bool
	// Wait returns once no crash can undo what the ticket stands for.
	Wait(Ticket) error
	// Derive is Update for data that can be computed again. It does not wait for
	// the disk, and a crash may undo it, always as a whole and together with every
	// later Derive.
	Derive(write func(Writer) error) error

	// Observe adds an observer.
	Observe(Observer)
	// Reap deletes some of the keys whose deadline has passed, and reports whether there may be more.
	Reap() (more bool, err error)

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
	// Bytes returns the value of a [Bytes] or [List] key. For a [Bits] key it is
	// the string if the store has all of that at hand, and otherwise empty. The
	// slice is read-only, and valid until the key next changes.
	Bytes(Key) []byte
	// HasBit reports whether a [Bits] key holds the offset.
	HasBit(key Key, offset uint64) bool
	// Bitmap returns a [Bits] key as it is now, and an empty bitmap for any other.
	// Later writes do not show in it.
	Bitmap(Key) Bitmap
	// Expect says which keys are about to be used, so that they can be fetched together. It changes no result.
	Expect(Space, []Hint)
	// Count counts the keys of a space, with those that have expired but are not yet deleted.
	Count(Space) KeyCount
	// Hold keeps this transaction's bitmaps readable until release is called.
	Hold() (release func())
	// Scan visits in order the keys of a space whose names are at least from, and
	// less than to unless that is empty, until visit returns false. It includes
	// keys whose deadline has passed. Visit must not use the transaction.
	Scan(space Space, from, to string, visit func(name string, info Info) bool)
}

// A Hint names a key, and the bit of it that will be used if it is a bitmap.
type Hint struct {
	Name   string
	Offset uint64
}

// MaxBitsAsBytes is the longest string that [Writer.PutBytes] takes as a bitmap.
const MaxBitsAsBytes = 8 << 10

// A Writer is a transaction that also writes. It keeps no slice that it is given.
type Writer interface {
	Reader

	// SetBits sets or clears bits of a [Bits] key, and returns how many changed.
	// Setting makes a missing key, and extends the length to cover the offsets.
	// Clearing a bit that was set marks the key [Shrunk].
	SetBits(key Key, offsets []uint64, on bool) (changed int)
	// PutShards replaces those shards of a [Bits] key that b has, and makes a
	// missing key. A bitmap from a [Builder] becomes the key's: its shards may not be
	// used again once the transaction has succeeded. A [Stage] must be flushed first.
	PutShards(key Key, b Bitmap)
	// Extend makes a [Bits] key at least that many bytes long, and makes a missing key.
	Extend(key Key, length uint64)
	// PutBytes replaces a key, and its flags and deadline. A [Bits] value is a
	// string of at most [MaxBitsAsBytes].
	PutBytes(key Key, kind Kind, value []byte)
	// SpliceBytes replaces part of a [Bytes] or [List] value. A missing key becomes Bytes.
	SpliceBytes(key Key, at, remove int, insert []byte)
	// SetFlags replaces an existing key's flags.
	SetFlags(Key, Flags)
	// SetDeadline replaces an existing key's deadline.
	SetDeadline(key Key, unixMilli int64)
	// Delete removes a key and reports whether it existed.
	Delete(Key) bool
	// Rename moves a key, with its flags and deadline, onto another name in its space.
	Rename(from Key, to string)
	// Clear removes all keys of a space.
	Clear(Space)

	// Redoable runs effect, whose writes are large, and may make them durable by
	// keeping the command instead. Given that, the function that the store was opened
	// with must make the same writes from the same keys, reading about cost bytes.
	// Effect must not use a stage or derived data, or be the first to name a key.
	Redoable(command []byte, cost int64, effect func() error) error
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
// transaction that causes them. A store that processes share reports the others'
// writes before its next transaction, those to derived keys and settings too.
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
	// Cleared means that any key of the key's space may have changed.
	Cleared bool
	// Replaced means that the contents changed in a way that Flipped does not list.
	Replaced bool
	// Flipped lists the offsets that became On. It is valid only during the call.
	Flipped []uint64
	On      bool
}
