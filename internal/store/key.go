package store

import "time"

// Databases is the number of databases that users can select.
const Databases = 16

// A Space is a set of keys with its own names. The numbers are stored.
type Space uint8

const (
	firstHistory Space = Databases
	firstDerived Space = 2 * Databases
	firstPages   Space = 3 * Databases

	// Settings holds the configuration of the whole store.
	Settings Space = 4 * Databases
	// offsetsByID and idsByOffset hold the dictionary.
	offsetsByID = Settings + 1
	idsByOffset = Settings + 2

	firstOrigins = idsByOffset + 1

	// Spaces is the number of spaces.
	Spaces = int(firstOrigins) + Databases
)

// Database returns the space of the keys that users see in database n.
func Database(n int) Space { return Space(n) }

// IsObserved reports whether the space is a database or its history.
func (s Space) IsObserved() bool { return s < firstDerived }

// IsDerived reports whether the space holds a database's indexes.
func (s Space) IsDerived() bool { return s >= firstDerived && s < firstPages }

// IsUnordered reports whether a space's keys are only put, deleted and read by
// name, so that a store need not be able to scan, count or clear them.
func (s Space) IsUnordered() bool { return s == offsetsByID }

// Database returns the database that an observed or derived space belongs to.
func (s Space) Database() Space { return s % Databases }

// History returns the space where a database remembers the users of dropped days.
func (s Space) History() Space { return firstHistory + s }

// Derived returns the space of a database's indexes, which can all be rebuilt.
func (s Space) Derived() Space { return firstDerived + s }

// Pages returns the space that holds the items of a database's lists.
func (s Space) Pages() Space { return firstPages + s }

// Origins returns the space where a database remembers what was copied into it from other servers.
func (s Space) Origins() Space { return firstOrigins + s }

// Key returns the key of that name in the space.
func (s Space) Key(name string) Key { return Key{Space: s, Name: name} }

// A Key names a value.
type Key struct {
	Space Space
	Name  string
}

// FamilySuffix is how many bytes end the name of a derived key. Those that differ
// only there are a family, and are consistent only with each other.
const FamilySuffix = 5

// Family returns what the derived keys of one family have in common.
func (k Key) Family() Key { return k.Space.Key(k.Name[:max(len(k.Name)-FamilySuffix, 0)]) }

// Kind is the type of a value. The numbers are stored.
type Kind uint8

const (
	// None is the kind of a missing key.
	None Kind = iota
	// Bits is a set of offsets. To a Redis client it is a string.
	Bits
	// Bytes is a string that is kept as it is.
	Bytes
	// List is the head of a list, whose items are in pages.
	List
)

// KeyCount is how many keys there are, and how many of them have a deadline.
type KeyCount struct{ Keys, Expiring int64 }

// Flags record how a key was written. The numbers are stored.
type Flags uint8

const (
	// Tracked marks a key that Rollcall's own commands filled, so its bits are known to be users.
	Tracked Flags = 1 << iota
	// Combined marks a key that only BITOP wrote.
	Combined
	// Sketch marks a key that was written as a HyperLogLog, so that a listing need not read values.
	Sketch
	// Shrunk marks a bitmap that has had a bit cleared.
	Shrunk
	// Copied marks a key that came from another server, and has since been edited at most in place.
	Copied
)

// Info is what a key's record says without its value.
type Info struct {
	Kind  Kind
	Flags Flags
	// Length is the value's length as a string, in bytes.
	Length uint64
	// Deadline is when the key expires, in Unix milliseconds, or zero for never.
	Deadline int64
	// Version grows whenever a durable write changes the contents, also across
	// deletion. Writes in one transaction share a version.
	Version uint64
	// Count is the number of offsets in a Bits value.
	Count uint64
	// Size is about how many bytes the value takes.
	Size uint64
}

// Expired reports whether the key's deadline has passed.
func (i Info) Expired(now time.Time) bool { return i.Deadline != 0 && i.Deadline < now.UnixMilli() }

// PrefixEnd returns the bound that makes [Reader.Scan] stop after the names
// that begin with prefix.
func PrefixEnd(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}
