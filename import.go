package rollcall

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/rollcall/rollcall/internal/bulk"
	"github.com/rollcall/rollcall/internal/importer"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// ImportOptions say how to read a file. The zero value finds the user and time
// columns by their usual names, and calls the event "active". Zone defaults to
// the directory's.
type ImportOptions = importer.Options

// The values of ImportOptions.Order, for dates such as 1/2/2020. Without one,
// the file must show which it is.
const (
	DayFirst   = importer.DayFirst
	MonthFirst = importer.MonthFirst
)

// An ImportFormat is a kind of file. An import recognizes it, unless ImportOptions.Format says.
type ImportFormat = importer.Format

// The formats of an import.
const (
	ImportDelimited = importer.Delimited
	ImportJSONLines = importer.JSONLines
	ImportParquet   = importer.Parquet
	ImportAccessLog = importer.AccessLog
	ImportRoaring   = importer.Roaring
	ImportList      = importer.List
)

// ImportSummary says what a file held, and what was stored.
type ImportSummary struct {
	importer.Summary
	Loaded
	// Users is the number of distinct users in the file.
	Users uint64
	// UsersEstimated is set only by [PreviewImport], for more users than fit its memory.
	UsersEstimated bool
	// HyperLogLogs counts the keys that ImportOptions.UVBy filled.
	HyperLogLogs int
	// Zone gave the day of each instant.
	Zone *time.Location
}

// Import reads a file of activity, one row for each thing that a user did:
// CSV or other delimited text, JSON Lines, Parquet or an access log. It also
// reads what [DB.Export] writes, Roaring files and lists of ids. Any of them may be
// compressed with gzip, zstd or bzip2. The name is for messages.
//
// The file is stored whole or not at all, and importing it again changes
// nothing. A fault in a row is a [*RowError].
func (db *DB) Import(ctx context.Context, r io.Reader, name string, opts ImportOptions) (ImportSummary, error) {
	if opts.Zone == nil {
		opts.Zone = db.config.Load().TimeZone
	}
	loader := db.NewLoader()
	defer loader.Discard()
	read, err := importer.Read(ctx, r, name, opts, db.memory, eachGroup(name, loader.sketches, func(set Set, g importer.Group) error {
		return cmp.Or(loader.addGroup(ctx, set, g), checkSetCount(name, len(loader.sets), db.memory))
	}))
	if err != nil {
		return ImportSummary{}, err
	}
	summary := ImportSummary{Summary: read, Zone: opts.Zone, HyperLogLogs: loader.sketches.Len()}
	if summary.Users, err = loader.countUsers(ctx); err != nil {
		return ImportSummary{}, err
	}
	if summary.Loaded, err = loader.Commit(ctx); err != nil {
		return ImportSummary{}, err
	}
	return summary, nil
}

// checkSetCount refuses a file that fills more sets than one transaction can store within the memory.
func checkSetCount(file string, sets int, memory int64) error {
	const bytesPerSet, alwaysAllowed = 4 << 10, 10_000
	if limit := min(max(memory/bytesPerSet, alwaysAllowed), MaxExportKeys); int64(sets) > limit {
		return fmt.Errorf("%s: it fills more than %d segments and days of events, where the limit is one for each 4 KiB of memory and at most %d; "+
			"check that --segment and --event-column name columns with few values, or split the file", file, limit, MaxExportKeys)
	}
	return nil
}

// eachGroup returns a function that passes the groups of a file to the sketches or to add.
func eachGroup(file string, sketches *bulk.Sketches, add func(Set, importer.Group) error) func([]importer.Group) error {
	return func(groups []importer.Group) (err error) {
		for i := 0; i < len(groups) && err == nil; i++ {
			switch g := groups[i]; g.Kind {
			case importer.EventDay:
				err = add(EventDay(g.Name, g.Day), g)
			case importer.Segment:
				err = add(Segment(g.Name), g)
			case importer.Sketch:
				if err = sketches.Add(g.Name+":"+g.Day.String(), g.Texts); err != nil {
					err = fmt.Errorf("%s: --uv-by: %w", file, err)
				}
			}
		}
		return err
	}
}

// addGroup relies on the importer to have checked the ids.
func (l *Loader) addGroup(ctx context.Context, set Set, g importer.Group) error {
	return cmp.Or(l.addPrepared(ctx, set, numberedUsers(g.Numbers)), l.addPrepared(ctx, set, userList{texts: g.Texts}))
}

// countUsers returns how many distinct users the loader has been given.
func (l *Loader) countUsers(ctx context.Context) (uint64, error) {
	if err := l.buffer.Flush(ctx); err != nil {
		return 0, err
	}
	var parts []store.Bitmap
	for _, target := range l.sets {
		parts = append(parts, target.Parts()...)
	}
	return query.Of(parts...).Count(ctx)
}
