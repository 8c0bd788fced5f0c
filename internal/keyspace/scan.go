package keyspace

import (
	"context"
	"math/rand/v2"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// maxScanStep is the most keys that one SCAN looks at, whatever its COUNT: a few milliseconds.
	maxScanStep = 10_000
	// skipsPerMatch is how many keys SCAN passes over for each that it was asked for.
	skipsPerMatch = 10
	// maxCursorBytes bounds the cursors of scans that were abandoned. It is about 100,000 of them.
	maxCursorBytes = 8 << 20
	cursorOverhead = 64
)

// Scan returns the next few keys that match a pattern, and a type name unless
// that is empty. It starts and ends with cursor 0.
func (t Tx) Scan(cursor uint64, pattern, typeName string, count int64) (names []string, next uint64) {
	prefix := glob.Prefix(pattern)
	from, last := max(prefix, t.k.cursors.resume(cursor)), ""
	left, now := min(count, maxScanStep/skipsPerMatch)*skipsPerMatch, t.w.Now()
	t.w.Scan(t.db, from, store.PrefixEnd(prefix), func(name string, info store.Info) bool {
		if left == 0 || int64(len(names)) == count {
			next = t.k.cursors.add(shortestAfter(last, name), cursor)
			return false
		}
		if !info.Expired(now) && (typeName == "" || typeName == TypeName(info.Kind)) && glob.Match(pattern, name) {
			names = append(names, name)
		}
		last, left = name, left-1
		return true
	})
	return names, next
}

// shortestAfter returns the shortest start of name that sorts after last.
func shortestAfter(last, name string) string {
	n := 0
	for n < len(last) && last[n] == name[n] {
		n++
	}
	return string([]byte(name[:n+1]))
}

// Keys passes each key that matches a pattern to visit, until it returns false.
func Keys(ctx context.Context, s store.Transactor, db store.Space, pattern string, visit func(name string, info store.Info) bool) error {
	if err := glob.Check(pattern); err != nil {
		return err
	}
	return store.Walk(ctx, s, db, glob.Prefix(pattern), func(_ store.Reader, name string, info store.Info) bool {
		return !glob.Match(pattern, name) || visit(name, info)
	})
}

// cursors turns places in the order of keys into the integers that clients
// expect. An unknown cursor starts over, which may repeat keys but skips none.
type cursors struct {
	places       map[uint64]cursorPlace
	oldest, next uint64
	bytes        int
}

type cursorPlace struct {
	from     string
	previous uint64 // kept until this one is used, in case the client asks again
}

func (c *cursors) resume(cursor uint64) (from string) {
	place := c.places[cursor]
	c.forget(place.previous)
	return place.from
}

func (c *cursors) add(from string, previous uint64) uint64 {
	if c.places == nil {
		// A random start tells these cursors from those of an earlier process, and
		// leaves them exact as JavaScript numbers.
		c.places, c.next = make(map[uint64]cursorPlace), 1+rand.Uint64N(1<<48)
		c.oldest = c.next
	}
	for ; c.bytes > maxCursorBytes; c.oldest++ {
		c.forget(c.oldest)
	}
	c.places[c.next] = cursorPlace{from, previous}
	c.bytes += len(from) + cursorOverhead
	c.next++
	return c.next - 1
}

func (c *cursors) forget(cursor uint64) {
	if place, known := c.places[cursor]; known {
		c.bytes -= len(place.from) + cursorOverhead
		delete(c.places, cursor)
	}
}
