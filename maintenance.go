package rollcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/local"
)

// UpdateIndexes returns once the events' indexes have caught up with every
// earlier write. That happens in the background anyway, and answers are exact
// without it. Call it after a bulk load to have the next query fast, above all
// before closing. A full disk leaves the indexes behind, and is no error.
func (db *DB) UpdateIndexes(ctx context.Context, events ...string) error {
	for _, event := range events {
		if err := db.timeline.Update(ctx, db.space, event); unless(ErrDiskFull, err) != nil {
			return err
		}
	}
	return nil
}

// Compact gives the directory's unused disk space back now, rather than over time.
func (db *DB) Compact(ctx context.Context) error {
	err := db.eachIndexed(ctx, func(space store.Space, event string) error { return db.timeline.Update(ctx, space, event) })
	if unless(ErrDiskFull, err) != nil {
		return err
	}
	// A disk too full for new indexes needs the space most. The old ones may still hold what was erased.
	if err != nil {
		err = fmt.Errorf("updating the indexes: %w", err)
	}
	return cmp.Or(db.backend.Compact(ctx), err)
}

// Check reads the whole directory, computes every index again, and returns the
// faults that it finds. The error says only that checking could not finish.
func (db *DB) Check(ctx context.Context) (faults []string, err error) {
	report := func(fault string) { faults = append(faults, fault) }
	// Damage that stops one part of the check is itself a finding.
	tolerate := func(err error) error {
		if errors.Is(err, ErrCorrupt) {
			report(err.Error())
			return nil
		}
		return err
	}
	if err := tolerate(db.backend.Check(ctx, report)); err != nil {
		return faults, err
	}
	if err := tolerate(store.CheckDictionary(ctx, db.store, report)); err != nil {
		return faults, err
	}
	err = tolerate(db.eachIndexed(ctx, func(space store.Space, event string) error {
		return tolerate(db.timeline.Check(ctx, space, event, report))
	}))
	return faults, err
}

// Repair builds the indexes of every database again, whatever state they are in.
// Queries stay exact meanwhile. If their files are damaged, all other data is
// copied, which takes as much free disk and holds up every call.
//
// It cannot bring back damaged keys: call [DB.Check]
// afterwards, and restore a backup if faults remain.
func (db *DB) Repair(ctx context.Context) error {
	// Damage in one place must not keep the rest from being repaired.
	var indexed [Databases][]string
	for n := range indexed {
		// An event whose index is too damaged to be listed gets a new one when it is next used.
		var err error
		if indexed[n], err = db.timeline.Indexed(ctx, store.Database(n)); unless(ErrCorrupt, err) != nil {
			return err
		}
	}
	if embedded, ok := db.backend.(*local.Store); ok {
		if err := embedded.Salvage(ctx); unless(ErrCorrupt, err) != nil {
			return err
		}
	}
	for n, events := range indexed {
		if err := db.timeline.DropIndexes(store.Database(n)); err != nil {
			return err
		}
		for _, event := range events {
			if err := db.timeline.Update(ctx, store.Database(n), event); unless(ErrCorrupt, err) != nil {
				return err
			}
		}
	}
	return nil
}

// unless passes over one kind of error.
func unless(kind, err error) error {
	if errors.Is(err, kind) {
		return nil
	}
	return err
}

func (d *directory) eachIndexed(ctx context.Context, visit func(space store.Space, event string) error) error {
	for n := range Databases {
		events, err := d.timeline.Indexed(ctx, store.Database(n))
		if err != nil {
			return err
		}
		for _, event := range events {
			if err := visit(store.Database(n), event); err != nil {
				return err
			}
		}
	}
	return nil
}
