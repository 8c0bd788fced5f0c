package rollcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/bulk"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/store"
)

// A Loader adds any number of users to any number of sets, all at once or not
// at all, within the database's memory. Other writes may go on meanwhile, and
// none is lost. One goroutine may use it, and must end with Commit or Discard.
type Loader struct {
	db       *DB
	stage    store.Stage // nil once it has ended
	buffer   *bulk.Buffer
	sets     map[Set]*bulk.Target
	sketches *bulk.Sketches // only an import fills these
}

// A load's buffer and its HyperLogLogs each take this fraction of the memory.
const bufferShare, sketchShare = 8, 16

// Loaded says what a [Loader] stored.
type Loaded struct {
	// Added counts the users who were new to a set, once for each set.
	Added uint64
	// Events names the events that were given users, for [DB.UpdateIndexes].
	Events []string
	// Segments counts the segments that were.
	Segments int
}

var errLoaderEnded = errors.New("the load has already ended")

// NewLoader starts a bulk load.
func (db *DB) NewLoader() *Loader {
	stage := db.store.NewStage()
	return &Loader{
		db: db, stage: stage, buffer: bulk.NewBuffer(db.store, stage, db.memory/bufferShare),
		sets: make(map[Set]*bulk.Target), sketches: bulk.NewSketches(db.memory / sketchShare),
	}
}

// Add adds users to a set.
func (l *Loader) Add(set Set, users ...string) error { return l.add(set, userList{texts: users}) }

// AddIDs is [Loader.Add] for ids that are numbers.
func (l *Loader) AddIDs(set Set, ids ...uint64) error { return l.add(set, numberedUsers(ids)) }

// AddBits adds user 64i+k to a set for each set bit k of words[i].
func (l *Loader) AddBits(set Set, words []uint64) error {
	target, err := l.target(set)
	if err != nil {
		return err
	}
	return l.endIfFailed(l.buffer.AddWords(target, words))
}

func (l *Loader) add(set Set, users userList) error {
	users, err := users.prepare()
	if err != nil {
		return err
	}
	return l.addPrepared(context.Background(), set, users)
}

func (l *Loader) addPrepared(ctx context.Context, set Set, users userList) error {
	if len(users.offsets)+len(users.texts) == 0 {
		return nil
	}
	target, err := l.target(set)
	if err != nil {
		return err
	}
	return l.endIfFailed(l.buffer.Add(ctx, target, users.offsets, users.texts))
}

// endIfFailed keeps a load that lost part of its users from being committed.
func (l *Loader) endIfFailed(err error) error {
	if err != nil {
		l.Discard()
	}
	return err
}

func (l *Loader) target(set Set) (*bulk.Target, error) {
	if l.stage == nil {
		return nil, errLoaderEnded
	}
	if l.sets[set] == nil {
		if err := set.validate(); err != nil {
			return nil, err
		}
		set.name = strings.Clone(set.name)
		l.sets[set] = new(bulk.Target)
	}
	return l.sets[set], nil
}

// Discard drops what was added. After Commit it does nothing.
func (l *Loader) Discard() {
	if l.stage != nil {
		l.buffer.Close()
		l.stage.Close()
		l.stage, l.buffer, l.sets, l.sketches = nil, nil, nil, nil
	}
}

// merge is one set on its way into its key.
type merge struct {
	set   Set
	parts []store.Bitmap

	key     store.Key
	version uint64       // of the key when it was read
	base    store.Bitmap // the key then
	grown   store.Bitmap // the shards of base that change
}

// Commit stores everything that was added, in one step.
func (l *Loader) Commit(ctx context.Context) (Loaded, error) {
	if l.stage == nil {
		return Loaded{}, errLoaderEnded
	}
	defer l.Discard()
	if err := l.buffer.Flush(ctx); err != nil {
		return Loaded{}, err
	}
	var merges []merge
	sets := slices.SortedFunc(maps.Keys(l.sets), compareSets)
	for _, set := range sets {
		merges = append(merges, merge{set: set, parts: l.sets[set].Parts()})
	}
	if err := l.mergeWithStored(ctx, merges); err != nil {
		return Loaded{}, err
	}
	var loaded Loaded
	err := l.db.store.Update(func(tx store.Writer) error {
		for _, m := range merges {
			added, err := l.publish(tx, m)
			if err != nil {
				return err
			}
			loaded.Added += added
		}
		return l.publishSketches(tx)
	})
	if err != nil {
		return Loaded{}, err
	}
	loaded.Events, loaded.Segments = describeSets(sets)
	return loaded, nil
}

// describeSets names the events among sorted sets, and counts the segments.
func describeSets(sets []Set) (events []string, segments int) {
	for _, set := range sets {
		if !set.dated {
			segments++
		} else if len(events) == 0 || events[len(events)-1] != set.name {
			events = append(events, set.name)
		}
	}
	return events, segments
}

func compareSets(a, b Set) int {
	return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.day, b.day))
}

// mergeWithStored does the work of each union ahead of the transaction.
func (l *Loader) mergeWithStored(ctx context.Context, merges []merge) error {
	release := func() {}
	err := l.db.store.View(func(tx store.Reader) (err error) {
		release = tx.Hold()
		for i := 0; i < len(merges) && err == nil; i++ {
			m := &merges[i]
			m.key, err = l.db.keyToFill(tx, m.set)
			m.version, m.base = tx.Info(m.key).Version, tx.Bitmap(m.key)
		}
		return err
	})
	defer release()
	if err != nil {
		return err
	}
	task := progress.Start(ctx, "Storing", len(merges))
	for i := range merges {
		m := &merges[i]
		if m.base.Count() == 0 && len(m.parts) == 1 {
			m.grown = m.parts[0]
		} else if m.grown, err = store.Grow(ctx, l.stage.NewBuilder(), m.base, m.parts); err != nil {
			return err
		}
		task.Step()
	}
	return cmp.Or(l.stage.Flush(), ctx.Err())
}

func (l *Loader) publish(tx store.Writer, m merge) (added uint64, err error) {
	key, err := l.db.keyToFill(tx, m.set)
	if err != nil {
		return 0, err
	}
	before := tx.Info(key)
	if key != m.key || before.Version != m.version {
		err = store.AddBitmaps(tx, key, m.parts) // Someone wrote to it meanwhile.
	} else if m.grown.Count() > 0 {
		tx.PutShards(key, m.grown)
	}
	markTracked(tx, key)
	return tx.Info(key).Count - before.Count, err
}

func (l *Loader) publishSketches(tx store.Writer) error {
	keys := l.db.keyspace.In(tx, l.db.space)
	for _, name := range l.sketches.Keys() {
		key := l.db.space.Key(name)
		stored := tx.Bytes(key)
		if kind := tx.Info(key).Kind; kind == store.None {
			stored = nil
		} else if kind != store.Bytes || !hll.Is(stored) {
			return fmt.Errorf("key %q is not a HyperLogLog", name)
		}
		merged, err := l.sketches.Merged(name, stored)
		if err != nil {
			return err
		}
		if merged != nil {
			keys.Overwrite(name, keyspace.ValueOf(merged))
		}
	}
	return nil
}
