package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/store"
)

// segment is one line of a series.
type segment struct {
	name  string
	size  uint64
	users store.Bitmap
}

// largestSegments returns up to limit segments named prefix:*, and how many more there are.
func (r Reporter) largestSegments(tx store.Reader, prefix string, limit int) (largest []segment, omitted int, err error) {
	prefix = strings.TrimSuffix(prefix, ":") + ":"
	var notUsers string
	keys, now := 0, tx.Now()
	tx.Scan(r.Scope.Database, prefix, store.PrefixEnd(prefix), func(name string, info store.Info) bool {
		if _, _, dated := r.Scope.Timeline.Split(name); !dated && !info.Expired(now) {
			if largest = append(largest, segment{name: name, size: info.Count}); info.Kind != store.Bits {
				notUsers = name
			}
		}
		keys++
		return keys <= MaxPrefixKeys && notUsers == ""
	})
	switch {
	case notUsers != "":
		return nil, 0, r.Scope.NotUsers(tx, notUsers)
	case keys > MaxPrefixKeys:
		return nil, 0, refuse("more than %d keys begin with %q: give a longer prefix", MaxPrefixKeys, prefix)
	case len(largest) == 0:
		return nil, 0, r.Scope.UnknownPrefix(prefix)
	}
	slices.SortFunc(largest, func(a, b segment) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.name, b.name)) })
	omitted = max(len(largest)-limit, 0)
	largest = largest[:len(largest)-omitted]
	for i := range largest {
		largest[i].users = tx.Bitmap(r.Scope.Database.Key(largest[i].name))
	}
	return largest, omitted, nil
}
