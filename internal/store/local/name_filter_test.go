package local

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/rollcall/rollcall/internal/store"
)

// An id that the filter wrongly excluded would get a second offset.
func TestIDsKeepTheirOffsetsPastTheCache(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	want := make(map[string]uint64)
	for range 2 { // The second filter starts from what the disk has.
		s := open(t, dir, Options{Memory: 2 << 20})
		for range 60 {
			ids := make([]string, 500)
			for i := range ids {
				ids[i] = fmt.Sprint("user-", r.IntN(100_000))
			}
			must(t, s.Update(func(tx store.Writer) error {
				for i, offset := range store.AssignIDs(tx, nil, ids) {
					if want[ids[i]] == 0 {
						want[ids[i]] = store.FirstTextOffset + uint64(len(want))
					}
					if offset != want[ids[i]] {
						return fmt.Errorf("%s has offset %d, want %d", ids[i], offset, want[ids[i]])
					}
				}
				return nil
			}))
		}
		must(t, s.View(func(store.Reader) error {
			if s.keys.filterBytes == 0 {
				t.Error("no filter was made")
			}
			return nil
		}))
		must(t, s.Close())
	}
}
