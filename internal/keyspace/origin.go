package keyspace

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// The first byte of a name in a database's space of origins says what it holds.
const (
	originPrefix = "k" // + key: its Origin
	barredPrefix = "u" // + event or segment: the offsets that a copy must not bring in
	anyBarred    = "b" // exists if any are, which spares most copies a look-up
)

// An Origin is what is remembered of a key that was copied from another server,
// so that the next copy can tell which side has changed. It outlives the key,
// so that a deleted one stays deleted. It is stored as four little-endian words.
type Origin struct {
	// Source stands for the server and its database, and Digest for the value there.
	Source, Digest uint64
	// Deadline is the key's there.
	Deadline int64
	// Version is that of the copy, or zero if the key also holds writes made here.
	Version uint64
}

// Describes reports whether a key is exactly as it was copied.
func (o Origin) Describes(info store.Info) bool {
	return info.Kind != store.None && info.Version == o.Version && info.Deadline == o.Deadline
}

func (t Tx) originKey(name string) store.Key { return t.db.Origins().Key(originPrefix + name) }

// Origin returns a key's origin, if it has one.
func (t Tx) Origin(name string) (_ Origin, known bool) {
	data := t.w.Bytes(t.originKey(name))
	if len(data) < 32 {
		return Origin{}, false
	}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	return Origin{Source: word(0), Digest: word(1), Deadline: int64(word(2)), Version: word(3)}, true
}

// SetOrigin remembers a key's origin, and marks the key as a copy from which no bit has been cleared.
func (t Tx) SetOrigin(name string, o Origin) {
	t.w.SetFlags(t.db.Key(name), t.Info(name).Flags&^store.Shrunk|store.Copied)
	t.putOrigin(name, o)
}

func (t Tx) putOrigin(name string, o Origin) {
	t.k.buffer = t.k.buffer[:0]
	for _, word := range [...]uint64{o.Source, o.Digest, uint64(o.Deadline), o.Version} {
		t.k.buffer = binary.LittleEndian.AppendUint64(t.k.buffer, word)
	}
	t.w.PutBytes(t.originKey(name), store.Bytes, t.k.buffer)
}

// DropOrigin forgets that a key was ever copied.
func (t Tx) DropOrigin(name string) { t.w.Delete(t.originKey(name)) }

// HasOrigins reports whether anything is remembered of copies into the database.
func (t Tx) HasOrigins() bool { return t.w.Count(t.db.Origins()).Keys > 0 }

// expireOrigin lets an untouched copy take its origin along, since nothing was done to it here that must last.
func (t Tx) expireOrigin(name string) {
	if info := t.Info(name); info.Flags&store.Copied != 0 {
		if o, _ := t.Origin(name); o.Describes(info) {
			t.DropOrigin(name)
		}
	}
}

// CopiedKeys returns in order up to n names that have an origin, starting at from.
func CopiedKeys(ctx context.Context, s store.Transactor, db store.Space, from string, n int) (names []string, err error) {
	err = s.View(func(tx store.Reader) error {
		tx.Scan(db.Origins(), originPrefix+from, store.PrefixEnd(originPrefix), func(name string, _ store.Info) bool {
			names = append(names, name[len(originPrefix):])
			return len(names) < n
		})
		return ctx.Err()
	})
	return names, err
}

// Bar keeps later copies from bringing a user into an event or a segment.
// It does nothing in a database that nothing was copied into.
func (t Tx) Bar(name string, offset uint64) {
	if key := t.db.Origins().Key(barredPrefix + name); t.HasOrigins() && !slices.Contains(t.AppendBarred(nil, name), offset) {
		t.w.SpliceBytes(key, len(t.w.Bytes(key)), 0, binary.LittleEndian.AppendUint64(nil, offset))
		t.w.PutBytes(t.db.Origins().Key(anyBarred), store.Bytes, nil)
	}
}

// AppendBarred appends the offsets that are barred from an event or a segment.
func (t Tx) AppendBarred(offsets []uint64, name string) []uint64 {
	if t.w.Info(t.db.Origins().Key(anyBarred)).Kind == store.None {
		return offsets
	}
	for data := t.w.Bytes(t.db.Origins().Key(barredPrefix + name)); len(data) >= 8; data = data[8:] {
		offsets = append(offsets, binary.LittleEndian.Uint64(data))
	}
	return offsets
}
