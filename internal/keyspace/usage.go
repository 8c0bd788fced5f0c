package keyspace

import (
	"context"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/store"
)

// IsSketch reports from its record alone whether a key is a HyperLogLog.
func IsSketch(info store.Info) bool { return info.Kind == store.Bytes && info.Flags&store.Sketch != 0 }

// RedisLength returns how long a string would be in Redis.
func RedisLength(info store.Info) uint64 {
	if info.Length <= MaxStringBytes {
		return info.Length
	}
	// Redis cannot hold offsets past 2^32. An application would number those users itself, as the dictionary does.
	const beforeDictionary = store.FirstTextOffset / 8
	return max((info.Count+7)/8, max(info.Length, beforeDictionary)-beforeDictionary)
}

func recordSize(name string, value uint64) uint64 { return keyOverhead + uint64(len(name)) + value }

// Usage is what one key takes here, as [Tx.Size] gives it, and about the least that it would take in Redis.
type Usage struct {
	Name              string
	Info              store.Info
	Bytes, RedisBytes uint64
}

// EachUsage passes the usage of each key that matches a pattern to visit. It reads no value of a string.
func (k *Keyspace) EachUsage(ctx context.Context, s store.Transactor, db store.Space, pattern string, visit func(Usage)) error {
	if err := glob.Check(pattern); err != nil {
		return err
	}
	visitUnlessList := func(tx store.Reader, name string, info store.Info) (isList bool) {
		if info.Expired(tx.Now()) || !glob.Match(pattern, name) {
			return false
		}
		if isList = info.Kind == store.List; !isList {
			visit(Usage{name, info, recordSize(name, info.Size), recordSize(name, RedisLength(info))})
		}
		return isList
	}
	return Visit(ctx, s, db, glob.Prefix(pattern), visitUnlessList, func(tx store.Writer, list store.Key) {
		size := k.In(tx, db).Size(list.Name)
		visit(Usage{list.Name, tx.Info(list), size, size})
	})
}
