package timeline

import (
	"context"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/parallel"
	"github.com/rollcall/rollcall/internal/store"
)

// Timeline is the events of all databases of one store.
type Timeline struct {
	store  store.Store
	logger *slog.Logger

	events  [store.Databases]map[string]*Event // those in use
	ignored []string                           // patterns of keys that only look dated
	// loadedDays counts the days of those events, and one more for each.
	loadedDays, maxLoadedDays int
	queuedFlips               int
	behind                    map[*Event]struct{} // waiting for upkeep

	remembering                     map[*Event]struct{} // those whose lastSeen holds a shard
	lastSeenBytes, maxLastSeenBytes int64

	// updating admits as many callers of withUpkeep as there are cores. Each job takes megabytes.
	updating *semaphore.Weighted

	wake       chan struct{}
	stop       context.CancelFunc
	background sync.WaitGroup
}

// bytesPerLoadedDay is about what a day of a loaded event keeps in memory.
const bytesPerLoadedDay = 256

// New follows the store's events, using about that many bytes of memory. It
// must be called before the store is shared.
func New(s store.Store, memory int64, logger *slog.Logger) *Timeline {
	t := &Timeline{
		store: s, logger: logger, maxLoadedDays: int(memory / 2 / bytesPerLoadedDay),
		remembering: make(map[*Event]struct{}), maxLastSeenBytes: memory / 2,
		behind: make(map[*Event]struct{}), wake: make(chan struct{}, 1),
		updating: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	for db := range t.events {
		t.events[db] = make(map[string]*Event)
	}
	s.Observe(t)
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	t.background.Go(func() { t.keepUp(parallel.Background(ctx)) })
	return t
}

// Close stops upkeep, after finishing whatever is quick. The rest is found
// again when an event is next used.
func (t *Timeline) Close() {
	t.stop()
	t.background.Wait()
	t.runDue(context.Background(), func(e *Event) bool { return !e.needsRecount() }, flipsOnly)
}

// Ignore sets the patterns of keys that are not days, whatever their names end in.
// It is called inside a transaction.
func (t *Timeline) Ignore(patterns []string) {
	t.ignored = patterns
	for db := range t.events {
		t.unloadAll(store.Database(db))
	}
}

// Split returns the event and day that a key's name spells, if it does.
// It is called inside a transaction.
func (t *Timeline) Split(key string) (event string, day calendar.Day, ok bool) {
	event, day, ok = calendar.SplitKey(key)
	return event, day, ok && !slices.ContainsFunc(t.ignored, func(pattern string) bool { return glob.Match(pattern, key) })
}

// Event returns an event of a database, which may have no days. It is valid inside the transaction.
func (t *Timeline) Event(tx store.Reader, db store.Space, name string) *Event {
	e := t.load(tx, db, name)
	e.expireDays(tx)
	return e
}

func (t *Timeline) load(tx store.Reader, db store.Space, name string) *Event {
	if e := t.events[db][name]; e != nil {
		return e
	}
	t.makeRoom()
	e := &Event{timeline: t, db: db, name: strings.Clone(name), upkeep: make(chan struct{}, 1)}
	for _, keys := range calendar.KeyRanges(name) {
		tx.Scan(db, keys.From, keys.To, func(key string, info store.Info) bool {
			if event, day, ok := t.Split(key); ok && event == name {
				e.setKey(day, db.Key(key), info)
			}
			return true
		})
	}
	e.setKey(beforeHistory, e.historyKey(), tx.Info(e.historyKey()))
	e.loadIndex(tx)
	if tx.Err() != nil {
		e.unloaded = true
		return e
	}
	t.events[db][e.name] = e
	t.loadedDays += len(e.days) + 1
	t.schedule(e)
	return e
}

// makeRoom unloads events, in the random order of a map, unless they have work to do.
func (t *Timeline) makeRoom() {
	// After an import every event has work, and looking at all of them for each load would be quadratic.
	const maxPassedOver = 32
	for db := range t.events {
		passedOver := 0
		for _, e := range t.events[db] {
			if t.loadedDays <= t.maxLoadedDays {
				return
			}
			if _, waiting := t.behind[e]; !waiting && len(e.upkeep) == 0 {
				t.unload(e)
			} else if passedOver++; passedOver == maxPassedOver {
				break
			}
		}
	}
}

func (t *Timeline) unloadAll(db store.Space) {
	for _, e := range t.events[db] {
		t.unload(e)
	}
}

func (t *Timeline) unload(e *Event) {
	delete(t.events[e.db], e.name)
	delete(t.behind, e)
	t.loadedDays -= len(e.days) + 1
	t.queuedFlips -= e.pending.flips()
	t.forgetLastSeen(e)
	e.unloaded = true
}

// Changed implements [store.Observer].
func (t *Timeline) Changed(change store.Change) {
	key := change.Key
	db := key.Space.Database()
	switch {
	case len(t.events[db]) == 0 || key.Space == store.Settings:
		return
	case change.Cleared:
		t.unloadAll(db)
		return
	case key.Space.IsDerived(): // Another process has replaced the event's indexes.
		if e := t.events[db][key.Family().Name]; e != nil {
			t.unload(e)
		}
		return
	}
	name, day, dated := key.Name, beforeHistory, true
	if key.Space == db {
		name, day, dated = t.Split(key.Name)
	}
	if e := t.events[db][name]; dated && e != nil {
		t.loadedDays -= len(e.days)
		e.record(day, change)
		t.loadedDays += len(e.days)
		t.schedule(e)
	}
}

// Expiring implements [store.Observer]: the users of an event's oldest day are
// remembered, so that they never count as new again.
func (t *Timeline) Expiring(tx store.Writer, key store.Key) error {
	name, day, dated := t.Split(key.Name)
	if info := tx.Info(key); !dated || info.Count == 0 || info.Flags&store.Combined != 0 {
		return nil
	}
	e := t.load(tx, key.Space, name)
	for _, earlier := range e.within(calendar.Window{First: calendar.MinDay, Last: day - 1}) {
		if slices.ContainsFunc(earlier.keys, func(k dayKey) bool { return k.Count > 0 && !k.Expired(tx.Now()) }) {
			return nil
		}
	}
	err := store.AddBitmaps(tx, e.historyKey(), []store.Bitmap{tx.Bitmap(key)})
	e.keepTracked(tx, key)
	return err
}
