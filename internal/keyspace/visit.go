package keyspace

import (
	"context"

	"github.com/rollcall/rollcall/internal/store"
)

// One transaction of [Visit] looks at this many records, and opens this many
// keys, each of which may cost a read from the disk.
const recordsPerVisit, keysPerVisit = 4096, 64

// Visit is [store.Walk] for work that reads or changes keys. It shows wanted
// each record that begins with prefix, expired or not, and passes the chosen
// keys to visit in the same transaction.
func Visit(ctx context.Context, s store.Transactor, space store.Space, prefix string,
	wanted func(tx store.Reader, name string, info store.Info) bool, visit func(store.Writer, store.Key),
) error {
	for from, more := prefix, true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := s.Update(func(tx store.Writer) error {
			var chosen []store.Key
			seen := 0
			more = false
			tx.Scan(space, from, store.PrefixEnd(prefix), func(name string, info store.Info) bool {
				if seen++; seen > recordsPerVisit || len(chosen) == keysPerVisit {
					from, more = name, true
				} else if wanted(tx, name, info) {
					chosen = append(chosen, space.Key(name))
				}
				return !more
			})
			for _, key := range chosen {
				visit(tx, key)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
