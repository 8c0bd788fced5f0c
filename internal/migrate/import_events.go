package migrate

import (
	"context"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// indexEvents readies the database's imported events for queries.
func (im *importer) indexEvents(ctx context.Context) error {
	for _, e := range im.tally.summary().Events {
		if im.DryRun || e.UV || e.Database != int(im.db) {
			continue
		}
		if err := im.adoptPrintableDays(e.Name); err != nil {
			return err
		}
		if err := im.timeline.Update(ctx, im.db, e.Name); err != nil {
			return err
		}
	}
	return nil
}

// adoptPrintableDays makes bitmaps of the copied days that look like text. Among
// days that are bitmaps, such a one merely had few users.
func (im *importer) adoptPrintableDays(event string) error {
	var adopted []day
	err := im.transact(func(tx store.Writer, keys keyspace.Tx) error {
		e, always := im.timeline.Event(tx, im.db, event), calendar.Window{First: calendar.MinDay, Last: calendar.MaxDay}
		if _, found := e.OtherKey(always); !found {
			return nil
		}
		for _, key := range e.Keys(always) {
			here := tx.Info(key)
			if origin, _ := keys.Origin(key.Name); here.Kind == store.Bytes && !keyspace.IsSketch(here) && origin.Describes(here) && origin.Source == im.source {
				in := incomingString(key.Name, tx.Bytes(key))
				in.shape, in.deadline = shapeBitmap, here.Deadline
				if err := im.store(tx, keys, &in, Replaced); err != nil {
					return err
				}
				adopted = append(adopted, im.decide(keys, &in).day)
			}
		}
		return nil
	})
	for i := 0; i < len(adopted) && err == nil; i++ {
		im.tally.addDay(adopted[i])
	}
	return err
}
