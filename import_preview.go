package rollcall

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/bulk"
	"github.com/rollcall/rollcall/internal/importer"
)

// PreviewImport reads a file as [DB.Import] does, with the same errors for the
// file, and says what it would store. It needs no database. Memory is as in
// [Options], and the zone defaults to the one that a new directory would get.
func PreviewImport(ctx context.Context, r io.Reader, name string, opts ImportOptions, memory int64) (_ ImportSummary, err error) {
	if opts.Zone == nil {
		if opts.Zone, err = time.LoadLocation(systemZone()); err != nil {
			return ImportSummary{}, err
		}
	}
	memory = max(cmp.Or(memory, DefaultMemory()), MinMemory)
	users, sketches, sets := bulk.NewCensus(memory/bufferShare), bulk.NewSketches(memory/sketchShare), map[Set]bool{}
	read, err := importer.Read(ctx, r, name, opts, memory, eachGroup(name, sketches, func(set Set, g importer.Group) error {
		sets[set] = true
		users.Add(g.Numbers, g.Texts)
		return cmp.Or(set.validate(), checkSetCount(name, len(sets), memory))
	}))
	if err != nil {
		return ImportSummary{}, err
	}
	summary := ImportSummary{Summary: read, Zone: opts.Zone, HyperLogLogs: sketches.Len()}
	summary.Users, summary.UsersEstimated = users.Count()
	summary.Events, summary.Segments = describeSets(slices.SortedFunc(maps.Keys(sets), compareSets))
	return summary, nil
}
