package rollcall

import (
	"context"
	"io"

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

// ImportSummary says what a file held, and what was stored.
type ImportSummary struct {
	importer.Summary
	Loaded
	// Users is the number of distinct users in the file.
	Users uint64
}

// Import reads a file of activity, one row for each thing that a user did:
// CSV or other delimited text, perhaps compressed with gzip or zstd. The name
// is for messages. The file is stored whole or not at all, and importing it
// again changes nothing. A fault in a row is a [*RowError].
func (db *DB) Import(ctx context.Context, r io.Reader, name string, opts ImportOptions) (ImportSummary, error) {
	if opts.Zone == nil {
		opts.Zone = db.config.Load().TimeZone
	}
	loader := db.NewLoader()
	defer loader.Discard()
	read, err := importer.Read(ctx, r, name, opts, loader.addGroups)
	if err != nil {
		return ImportSummary{}, err
	}
	users, err := loader.countUsers(ctx)
	if err != nil {
		return ImportSummary{}, err
	}
	loaded, err := loader.Commit(ctx)
	if err != nil {
		return ImportSummary{}, err
	}
	return ImportSummary{Summary: read, Loaded: loaded, Users: users}, nil
}

func (l *Loader) addGroups(groups []importer.Group) error {
	for _, g := range groups {
		set := EventDay(g.Name, g.Day)
		if g.Segment {
			set = Segment(g.Name)
		}
		users := numberedUsers(g.Numbers)
		users.texts = append(users.texts, g.Texts...)
		if err := l.add(set, users); err != nil {
			return err
		}
	}
	return nil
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
