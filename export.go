package rollcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/export"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
)

// MaxExportKeys limits the keys of one export, since one transaction takes hold of them all.
const MaxExportKeys = 1_000_000

var errExportTooLarge = fmt.Errorf("an export covers at most %d keys: name the events and segments to export", MaxExportKeys)

// An ExportFormat is a kind of file that [DB.Export] writes.
type ExportFormat = export.Format

// The formats of an export.
const (
	ExportCSV       = export.CSV
	ExportJSONLines = export.JSONLines
	ExportParquet   = export.Parquet
)

// ExportSummary says what an export wrote.
type ExportSummary struct {
	Events, Segments int
	Rows             uint64
	// OtherKeys counts the strings, lists and HyperLogLogs that an export of everything left out.
	OtherKeys int
}

// Export writes events and segments as they are at one instant, with a row for
// each user of each day or segment. [DB.Import] reads the file back to the same sets.
//
// A name is a segment, an event, or some days of one such as "login[2019-01]".
// No names means every set of users in the database. An unknown name is a
// [*QueryError], and nothing has been written then.
func (db *DB) Export(ctx context.Context, w io.Writer, format ExportFormat, names ...string) (ExportSummary, error) {
	out, err := export.NewWriter(w, format)
	if err != nil {
		return ExportSummary{}, err
	}
	chosen, err := db.chooseForExport(ctx, names)
	defer chosen.release()
	if err != nil {
		return ExportSummary{}, err
	}
	sets := slices.SortedFunc(maps.Keys(chosen.bitmaps), compareSets)
	for _, set := range sets {
		if err := cmp.Or(set.validate(), export.CheckText(set.name)); err != nil {
			return ExportSummary{}, fmt.Errorf("the name %.60q cannot be exported: %w", set.name, err)
		}
	}
	events, segments := describeSets(sets)
	summary := ExportSummary{Events: len(events), Segments: segments, OtherKeys: chosen.otherKeys}
	task := progress.Start(ctx, "Exporting", len(sets))
	for _, set := range sets {
		err := db.eachBatchOfIDs(ctx, query.Of(chosen.bitmaps[set]...), func(ids []string) error {
			for _, id := range ids {
				if err := export.CheckText(id); err != nil {
					return fmt.Errorf("user %q of %q cannot be exported: %w", id, set.name, err)
				}
			}
			summary.Rows += uint64(len(ids))
			return out.Write(export.Set{Name: set.name, Day: set.day, Dated: set.dated}, ids)
		})
		if err != nil {
			return ExportSummary{}, err
		}
		task.Step()
	}
	return summary, out.Close()
}

func (db *DB) eachBatchOfIDs(ctx context.Context, users *query.Set, visit func(ids []string) error) error {
	var ids []string
	return eachBatch(ctx, users, func(offsets []uint64) (err error) {
		if ids, err = store.IDs(db.store, ids[:0], offsets); err != nil {
			return err
		}
		return visit(ids)
	})
}

func eachBatch(ctx context.Context, users *query.Set, visit func(offsets []uint64) error) error {
	var visitErr error
	err := users.List(ctx, 0, func(offsets []uint64) bool {
		visitErr = visit(offsets)
		return visitErr == nil
	})
	return cmp.Or(err, visitErr)
}

// An exportChoice is sets as they were at one instant.
type exportChoice struct {
	bitmaps   map[Set][]store.Bitmap
	otherKeys int
	release   func()
}

func (db *DB) chooseForExport(ctx context.Context, names []string) (exportChoice, error) {
	chosen := exportChoice{bitmaps: make(map[Set][]store.Bitmap), release: func() {}}
	var unknown, text string
	err := db.store.View(func(tx store.Reader) (err error) {
		var keys []store.Key
		if chosen.release = tx.Hold(); len(names) == 0 {
			keys = db.firstKeys(tx, MaxExportKeys+1)
		}
		for _, text = range names {
			if keys, unknown, err = db.appendNamedKeys(tx, keys, text); err != nil {
				return err
			} else if len(keys) > MaxExportKeys {
				break
			}
		}
		if len(keys) > MaxExportKeys {
			return errExportTooLarge
		}
		for _, key := range keys {
			if err := requireUsers(tx, key); err != nil && len(names) > 0 {
				return err
			} else if err != nil {
				chosen.otherKeys++
			} else if users := tx.Bitmap(key); users.Count() > 0 {
				set := db.setOf(key)
				chosen.bitmaps[set] = append(chosen.bitmaps[set], users)
			}
		}
		return nil
	})
	if errors.Is(err, ErrUnknownName) {
		isUsers := func(info store.Info) bool { return info.Kind == store.Bits }
		cause := fmt.Sprintf("there is no event or segment named %q", unknown) + db.scope().Suggestion(ctx, unknown, isUsers)
		err = &QueryError{Query: text, Cause: cause, Err: err}
	}
	return chosen, err
}

// setOf is called inside a transaction.
func (db *DB) setOf(key store.Key) Set {
	if event, day, dated := db.timeline.Split(key.Name); dated {
		return EventDay(event, day)
	}
	return Segment(key.Name)
}

func (db *DB) firstKeys(tx store.Reader, limit int) (keys []store.Key) {
	tx.Scan(db.space, "", "", func(name string, _ store.Info) bool {
		keys = append(keys, db.space.Key(strings.Clone(name)))
		return len(keys) < limit
	})
	return keys
}

// appendNamedKeys appends the keys that a name and its window stand for, and returns the name.
func (db *DB) appendNamedKeys(tx store.Reader, keys []store.Key, text string) (_ []store.Key, name string, err error) {
	name, window, err := syntax.ParseEventWindow(text)
	if err != nil {
		return nil, "", err
	}
	key, event := db.space.Key(name), db.timeline.Event(tx, db.space, name)
	isKey, hasWindow := tx.Info(key).Kind != store.None, strings.HasSuffix(strings.TrimSpace(text), "]")
	switch {
	case isKey && !hasWindow:
		keys = append(keys, key)
	case isKey && !event.Exists():
		return nil, name, &QueryError{Query: text, Cause: fmt.Sprintf("segment %q has no days: leave out the window", name)}
	case !event.Exists():
		return nil, name, ErrUnknownName
	}
	days, err := window.Resolve(db.scope().Today(tx), calendar.AllDays)
	return append(keys, event.Keys(days)...), name, err
}
