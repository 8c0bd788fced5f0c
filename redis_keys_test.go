package rollcall

import (
	"fmt"
	"strconv"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// asRedis writes keys as a Redis client would.
func (f *fixture) asRedis(write func(keyspace.Tx)) {
	f.t.Helper()
	must(f.t, f.db.store.Update(func(tx store.Writer) error {
		write(f.db.keyspace.In(tx, f.db.space))
		return nil
	}))
}

func (f *fixture) redisSetBits(key string, offsets ...uint64) {
	f.asRedis(func(tx keyspace.Tx) {
		for _, offset := range offsets {
			_, err := tx.SetBit(key, offset, true)
			must(f.t, err)
		}
	})
}

func (f *fixture) redisSet(key, value string) {
	f.asRedis(func(tx keyspace.Tx) { tx.Set(key, keyspace.ValueOf([]byte(value))) })
}

// redisVisit adds the visitors from first up to end to a HyperLogLog.
func (f *fixture) redisVisit(key string, first, end int) {
	var visitors [][]byte
	for n := first; n < end; n++ {
		visitors = append(visitors, strconv.AppendInt(nil, int64(n), 10))
	}
	f.asRedis(func(tx keyspace.Tx) {
		_, err := tx.PFAdd(key, visitors)
		must(f.t, err)
	})
}

// checkIns gives each of so many users a key with bit 7.
func (f *fixture) checkIns(users int) {
	f.asRedis(func(tx keyspace.Tx) {
		for user := range users {
			_, err := tx.SetBit(fmt.Sprintf("sign:%d:201901", user), 7, true)
			must(f.t, err)
		}
	})
}

func (f *fixture) trackOn(db *DB, event string, day Day, users ...string) {
	f.t.Helper()
	_, err := db.Track(f.t.Context(), event, day, users...)
	must(f.t, err)
}
