package rollcall

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// Memory says what some keys take.
type Memory struct {
	// Largest are the keys that take the most bytes here, in that order.
	Largest []KeyMemory `json:"rows"`
	// Keys, Bytes and RedisBytes add up all the keys that match, listed or not.
	Keys       int    `json:"keys"`
	Bytes      uint64 `json:"bytes"`
	RedisBytes uint64 `json:"redis_bytes"`
	// IndexBytes is what the whole database's indexes and remembered users take besides.
	IndexBytes uint64 `json:"index_bytes"`
}

// KeyMemory says what one key takes.
type KeyMemory struct {
	Key string `json:"key"`
	// Type is "bitmap", "hyperloglog", "text" or "list".
	Type string `json:"type"`
	// Bytes is what MEMORY USAGE gives. RedisBytes has the same name and overhead,
	// with the value at its length as a Redis string. Redis's allocator adds to that.
	Bytes      uint64 `json:"bytes"`
	RedisBytes uint64 `json:"redis_bytes"`
}

// Memory measures the keys that match a glob pattern, such as "login:*", and
// lists up to limit of them. Its own memory follows the limit, not the keys.
func (db *DB) Memory(ctx context.Context, pattern string, limit int) (Memory, error) {
	if limit < 0 {
		return Memory{}, fmt.Errorf("a list cannot have %d keys", limit)
	}
	var m Memory
	keys := largest[KeyMemory]{limit: limit, compare: func(a, b KeyMemory) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Key, b.Key))
	}}
	err := db.keyspace.EachUsage(ctx, db.store, db.space, pattern, func(u keyspace.Usage) {
		keys.add(KeyMemory{Key: u.Name, Type: typeOf(u.Info), Bytes: u.Bytes, RedisBytes: u.RedisBytes})
		m.Bytes, m.RedisBytes = m.Bytes+u.Bytes, m.RedisBytes+u.RedisBytes
	})
	for _, space := range []store.Space{db.space.Derived(), db.space.History()} {
		if err == nil {
			err = db.keyspace.EachUsage(ctx, db.store, space, "*", func(u keyspace.Usage) { m.IndexBytes += u.Bytes })
		}
	}
	if err != nil {
		return Memory{}, err
	}
	m.Largest, m.Keys = keys.sorted(), keys.added
	return m, nil
}

func typeOf(info store.Info) string {
	switch {
	case info.Kind == store.Bits:
		return "bitmap"
	case info.Kind == store.List:
		return "list"
	case keyspace.IsSketch(info):
		return "hyperloglog"
	}
	return "text"
}
