package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// An importer copies one database.
type importer struct {
	transfer
	timeline *timeline.Timeline
	source   uint64 // as in an origin
}

// Import copies the keys of the server at a URL, or catches up with them, and
// indexes the events. After an error, the report says what was done before it.
func Import(ctx context.Context, k *keyspace.Keyspace, events *timeline.Timeline, url string, opts Options) (Report, error) {
	im := importer{transfer: transfer{Options: &opts, keyspace: k, tally: newTally(opts.ListAll)}, timeline: events}
	err := im.importAll(ctx, url)
	return im.tally.summary(), err
}

func (im *importer) importAll(ctx context.Context, url string) error {
	e, err := redisnet.Parse(url, im.Password, im.TLS)
	if err != nil {
		return err
	}
	if p, only, err := im.onlyPair(e); err != nil {
		return err
	} else if only {
		return im.importPair(ctx, e, p)
	}
	numbers, err := im.findDatabases(ctx, e)
	if err != nil {
		return err
	}
	for _, n := range numbers {
		if n >= store.Databases {
			im.tally.addKey(n, im.pattern(), verdict{Failed, NoSuchPartner})
		} else if err := im.importPair(ctx, e, pair{store.Database(n), n}); err != nil && !errors.Is(err, redisnet.ErrNoDatabase) {
			return err
		}
	}
	return nil
}

// findDatabases includes those with copies or perhaps drafts here, since they may be empty there by now.
func (im *importer) findDatabases(ctx context.Context, e redisnet.Endpoint) ([]int, error) {
	r, err := dial(ctx, e, 0)
	if err != nil {
		return nil, err
	}
	defer r.close()
	numbers, err := r.databases(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Address, err)
	}
	err = im.transact(func(tx store.Writer, _ keyspace.Tx) error {
		for n := range store.Databases {
			if db := store.Database(n); im.keyspace.In(tx, db).HasOrigins() || tx.Count(db.Pages()).Keys > 0 {
				numbers = append(numbers, n)
			}
		}
		return nil
	})
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}

func (im *importer) importPair(ctx context.Context, e redisnet.Endpoint, p pair) (err error) {
	if im.remote, err = dial(ctx, e, p.there); err != nil {
		return err
	}
	defer im.remote.close()
	im.db, im.source = p.here, xxhash.Sum64String(fmt.Sprintf("%s/%d", cmp.Or(im.Source, im.remote.name), p.there))
	im.task = progress.Start(ctx, fmt.Sprintf("Copying database %d", p.there), im.remote.size(ctx))
	for _, step := range []func(context.Context) error{im.discardDrafts, im.followDeletions, im.copyKeys, im.indexEvents} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("importing database %d of %s: %w", p.there, e.Address, err)
		}
	}
	return nil
}

func (im *importer) discardDrafts(context.Context) error {
	if im.DryRun {
		return nil
	}
	return im.transact(func(_ store.Writer, keys keyspace.Tx) error {
		keys.DiscardDrafts()
		return nil
	})
}

// A batch collects keys until there are enough for a job.
type batch struct {
	keys            []found
	bytes, maxBytes int64
	start           func([]found)
}

func (b *batch) add(key found) {
	if b.keys, b.bytes = append(b.keys, key), b.bytes+key.bytes; len(b.keys) == batchKeys || b.bytes >= b.maxBytes {
		b.flush()
	}
}

func (b *batch) flush() {
	if len(b.keys) > 0 {
		b.start(b.keys)
		b.keys, b.bytes = nil, 0
	}
}

// copyKeys hands out the keys as it finds them.
func (im *importer) copyKeys(ctx context.Context) error {
	return inParallel(ctx, func(ctx context.Context, start func(func() error)) error {
		small := batch{maxBytes: pieceBytes, start: func(keys []found) { start(func() error { return im.copySmall(ctx, keys) }) }}
		large := batch{maxBytes: stageBytes, start: func(keys []found) { start(func() error { return im.copyStrings(ctx, keys) }) }}
		err := im.remote.scan(ctx, im.pattern(), func(names []string) error {
			keys, err := im.survey(ctx, slices.DeleteFunc(names, func(name string) bool { return !im.matches(name) }))
			for _, key := range keys {
				switch {
				case key.bytes <= maxSmallBytes:
					small.add(key)
				case key.isList:
					start(func() error { return im.copyList(ctx, key) })
				default:
					large.add(key)
				}
			}
			return err
		})
		if err == nil {
			small.flush()
			large.flush()
		}
		return err
	})
}

// followDeletions looks for keys that were copied and have since left the source.
// A queue that was drained there must not deliver its jobs again here.
func (im *importer) followDeletions(ctx context.Context) error {
	for from := ""; ; {
		names, err := keyspace.CopiedKeys(ctx, im.keyspace.Store, im.db, from, batchKeys)
		if err != nil || len(names) == 0 {
			return err
		}
		from = names[len(names)-1] + "\x00"
		names = slices.DeleteFunc(names, func(name string) bool { return !im.matches(name) })
		types, err := im.remote.types(ctx, names)
		if err != nil {
			return err
		}
		verdicts := make(map[string]verdict)
		err = im.transact(func(_ store.Writer, keys keyspace.Tx) error {
			for i, name := range names {
				if types[i] == typeString || types[i] == typeList {
					continue
				}
				if v, matters := im.followDeletion(keys, name); matters {
					verdicts[name] = v
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for name, v := range verdicts {
			im.tally.addKey(int(im.db), name, v)
		}
	}
}
