package rollcall

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// MaxLeft limits the names that [DB.Forget] lists as left for each reason.
const MaxLeft = 100

// ForgetOptions shape [DB.Forget].
type ForgetOptions struct {
	// Names are events and segments that Redis commands filled, and whose bits are users.
	Names []string
	// DryRun reports what would happen, and changes nothing.
	DryRun bool
}

// A Reason says why [DB.Forget] left something.
type Reason string

// The reasons.
const (
	// LeftUnnamed is a bitmap that Redis commands filled. In a check-in key, bit 7 is a day and not user 7.
	LeftUnnamed Reason = "not named"
	// LeftSketch is a HyperLogLog. It may have counted the user, and holds no ids.
	LeftSketch Reason = "cannot forget"
	// LeftNotUsers is a key that was named, but is text or a list.
	LeftNotUsers Reason = "not a set of users"
	// LeftElsewhere is a set in another database that has an id from the dictionary.
	LeftElsewhere Reason = "other database"
)

// A Trace is the keys of one name that [DB.Forget] changed or left. The users
// that an event remembers from dropped days count as one more key.
type Trace struct {
	Database int    `json:"db"`
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Keys     int    `json:"keys"`
	// Reason is empty if the user was erased.
	Reason Reason `json:"reason,omitempty"`
}

// Forgotten says what [DB.Forget] did.
type Forgotten struct {
	Erased []Trace `json:"erased"`
	Left   []Trace `json:"left"`
	// Unlisted is how many more keys were left, past [MaxLeft].
	Unlisted int `json:"unlisted"`
	// InDictionary means that the id's text was stored, and IDErased that it no longer is.
	InDictionary bool `json:"in_dictionary"`
	IDErased     bool `json:"id_erased"`
}

// Forget erases a user from the named events and segments of this database, and
// from all that Rollcall's own commands filled: from every day in every spelling,
// and from the users remembered of dropped days. It changes only sets of users.
//
// An id from the dictionary has a bit that no Redis command can name, so it is
// erased from every set. Then the id itself is, unless another database still has
// the user. Its text leaves the files with [DB.Compact].
//
// Forget takes many short transactions. If it is interrupted, call it again.
// Stop recording the user first: a write that overlaps it may leave a bit that is
// counted, but that has no id and is never listed.
func (db *DB) Forget(ctx context.Context, user string, opts ForgetOptions) (Forgotten, error) {
	if err := validateID(user); err != nil {
		return Forgotten{}, err
	}
	f := &forgetting{
		db: db, dryRun: opts.DryRun, named: make(map[string]bool), tracked: make(map[kindedName]bool),
		traces: make(map[Trace]int), listed: make(map[Reason]int),
	}
	for _, name := range opts.Names {
		if err := db.requireName(ctx, name); err != nil {
			return Forgotten{}, err
		}
		f.named[name] = true
	}
	if err := f.run(ctx, user); err != nil {
		return Forgotten{}, err
	}
	return f.report(), nil
}

func (db *DB) requireName(ctx context.Context, name string) error {
	var exists bool
	err := db.store.View(func(tx store.Reader) error {
		exists = db.timeline.Event(tx, db.space, name).Exists() ||
			tx.Info(db.space.Key(name)).Kind != store.None || tx.Info(db.space.History().Key(name)).Kind != store.None
		return nil
	})
	if exists || err != nil {
		return err
	}
	return db.unknownName(ctx, "event or segment", name)
}

// forgetting is one call of [DB.Forget].
type forgetting struct {
	db      *DB
	dryRun  bool
	named   map[string]bool
	tracked map[kindedName]bool

	offset uint64
	known  bool // there is such an offset

	traces map[Trace]int // counts keys
	listed map[Reason]int
	result Forgotten
}

func (f *forgetting) run(ctx context.Context, user string) error {
	db := f.db
	err := db.store.View(func(tx store.Reader) error { f.offset, f.known = store.LookUpID(tx, user); return nil })
	if err != nil {
		return err
	}
	if f.result.InDictionary = f.known && f.offset >= store.FirstTextOffset; !f.result.InDictionary {
		return f.eraseNumber(ctx)
	}
	for n := range Databases {
		if err := f.visit(ctx, store.Database(n), f.mayHaveUser, f.erase); err != nil {
			return err
		}
	}
	if f.result.IDErased = f.listed[LeftElsewhere] == 0; f.dryRun || !f.result.IDErased {
		return nil
	}
	// The id goes last, so that an interrupted call can find the user again.
	return db.store.Update(func(tx store.Writer) error { return store.RemoveID(tx, user) })
}

// eraseNumber first finds the names that are known to hold users: one day that Rollcall filled vouches for its event.
func (f *forgetting) eraseNumber(ctx context.Context) error {
	noteTracked := func(key store.Key, info store.Info) bool {
		if info.Kind == store.Bits && info.Flags&store.Tracked != 0 {
			name, _ := f.db.nameOf(key, info)
			f.tracked[name] = true
		}
		return false
	}
	if err := f.visit(ctx, f.db.space, noteTracked, nil); err != nil {
		return err
	}
	if err := f.bar(); err != nil {
		return err
	}
	return f.visit(ctx, f.db.space, f.mayHaveUser, f.erase)
}

// bar keeps [DB.ImportRedis] from bringing the user back in a key that is new or has grown there.
func (f *forgetting) bar() error {
	if f.dryRun || !f.known || f.offset > keyspace.MaxBitOffset {
		return nil
	}
	return f.db.store.Update(func(tx store.Writer) error {
		keys := f.db.keyspace.In(tx, f.db.space)
		for name := range f.named {
			keys.Bar(name, f.offset)
		}
		for name := range f.tracked {
			keys.Bar(name.name, f.offset)
		}
		return nil
	})
}

// visit takes a database's history after its keys, since a day that expires meanwhile moves its users there.
func (f *forgetting) visit(ctx context.Context, db store.Space, wanted func(store.Key, store.Info) bool, open func(store.Writer, store.Key)) error {
	for _, space := range []store.Space{db, db.History()} {
		choose := func(_ store.Reader, name string, info store.Info) bool { return wanted(space.Key(name), info) }
		if err := keyspace.Visit(ctx, f.db.store, space, "", choose, open); err != nil {
			return err
		}
	}
	return nil
}

// mayHaveUser also notes the keys that are left for what they are.
func (f *forgetting) mayHaveUser(key store.Key, info store.Info) bool {
	if info.Kind == store.Bits {
		return f.known && info.Count > 0 && info.Length > f.offset/8
	}
	switch name, _ := f.db.nameOf(key, info); {
	case key.Space != f.db.space:
	case name.kind == KindUV:
		f.note(key, name, LeftSketch)
	case f.isNamed(key, name):
		f.note(key, name, LeftNotUsers)
	}
	return false
}

func (f *forgetting) isNamed(key store.Key, name kindedName) bool {
	return f.named[name.name] || f.named[key.Name]
}

func (f *forgetting) erase(tx store.Writer, key store.Key) {
	if !tx.HasBit(key, f.offset) {
		return
	}
	name, _ := f.db.nameOf(key, tx.Info(key))
	var reason Reason
	switch {
	case key.Space.Database() != f.db.space:
		reason = LeftElsewhere
	case !f.result.InDictionary && !f.tracked[name] && !f.isNamed(key, name):
		reason = LeftUnnamed
	case !f.dryRun:
		if name.kind == KindEvent {
			f.db.timeline.Event(tx, f.db.space, name.name) // Once loaded, its indexes follow the bit instead of counting again.
		}
		tx.SetBits(key, []uint64{f.offset}, false)
	}
	f.note(key, name, reason)
}

func (f *forgetting) note(key store.Key, name kindedName, reason Reason) {
	trace := Trace{Database: int(key.Space.Database()), Name: name.name, Kind: name.kind, Reason: reason}
	if f.traces[trace] == 0 {
		if reason != "" && f.listed[reason] == MaxLeft {
			f.result.Unlisted++
			return
		}
		f.listed[reason]++
	}
	f.traces[trace]++
}

func (f *forgetting) report() Forgotten {
	for _, trace := range slices.SortedFunc(maps.Keys(f.traces), compareTraces) {
		if trace.Keys = f.traces[trace]; trace.Reason == "" {
			f.result.Erased = append(f.result.Erased, trace)
		} else {
			f.result.Left = append(f.result.Left, trace)
		}
	}
	return f.result
}

func compareTraces(a, b Trace) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
}
