package local

import (
	"runtime"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// Expect lets the cache misses of a pipeline overlap. Each key costs several in
// a row, which is most of the time of a simple command.
func (t *tx) Expect(space store.Space, hints []store.Hint) {
	entries := t.s.keys.spaces[space].entries
	var found [bitmap.PrefetchGroup]*entry
	var bits bitmap.Prefetcher
	var sum byte
	for group := range slices.Chunk(hints, len(found)) {
		for i, hint := range group {
			if i > 0 && hint.Name == group[i-1].Name {
				found[i] = found[i-1]
			} else {
				found[i] = entries[hint.Name]
			}
		}
		for i, e := range found[:len(group)] {
			switch {
			case e == nil:
			case e.shards != nil:
				e.shards.prefetch(&bits, group[i].Offset)
			case len(e.bytes) > 0:
				sum += e.bytes[0] + byte(e.weight)
			}
		}
		bits.Fetch()
	}
	runtime.KeepAlive(sum)
}
