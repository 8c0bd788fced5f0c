package local

import (
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// tx is the running transaction. A store has one, which its lock guards.
type tx struct {
	s    *Store
	mode txMode
	err  error
	now  time.Time // zero until it is first needed

	last     *entry // most commands name one key several times
	expiring *entry // its observers are running, and may read it
	missing  entry  // stands in for every key after a failure

	ops      []byte // for the log
	lastBits loggedBits
	undo     []undoStep
	flipped  []uint64 // of all undo steps
	removed  []byte   // likewise
	stages   []*stage // to publish
	wrote    bool     // logged more than expiry
	grew     bool     // needs more disk
	redoCost int64

	mayBulk, bulk bool // see maxUndoSteps
}

type txMode uint8

const (
	logged    txMode = iota
	derived          // not logged
	replaying        // the log says what expired, so deadlines are ignored
)

func (t *tx) Err() error { return t.err }

func (t *tx) fail(err error) {
	if t.err == nil && err != nil {
		t.err, t.last = err, nil
	}
}

func (t *tx) Now() time.Time {
	if t.now.IsZero() {
		t.now = t.s.clock()
	}
	return t.now
}

// entry looks a key up, and deletes it first if its deadline has passed.
func (t *tx) entry(key store.Key) *entry {
	// Every operation begins here, so none is half done at the switch.
	t.bulk = t.mayBulk && len(t.undo) >= maxUndoSteps
	e := t.last
	if t.err == nil && (e == nil || e.name != key.Name || e.table.space != key.Space) {
		var err error
		e, err = t.s.keys.get(key)
		t.last = e
		t.fail(err)
	}
	if t.err == nil && e.deadline != 0 && t.mode != replaying && e != t.expiring && e.deadline < t.Now().UnixMilli() {
		t.expire(e)
	}
	if t.err != nil {
		return &t.missing
	}
	return e
}

// expire is always logged, even in a transaction that otherwise only reads or derives.
func (t *tx) expire(e *entry) {
	mode, outer, wrote, grew, key := t.mode, t.expiring, t.wrote, t.grew, e.key()
	t.mode, t.expiring = logged, e
	for _, observer := range t.s.observers {
		t.fail(observer.Expiring(t, key))
	}
	t.Delete(key)
	t.mode, t.expiring, t.wrote, t.grew = mode, outer, wrote, grew
}

func (t *tx) Info(key store.Key) store.Info { return t.entry(key).info() }

func (t *tx) Bytes(key store.Key) []byte { return t.entry(key).bytes }

func (t *tx) HasBit(key store.Key, offset uint64) bool {
	e := t.entry(key)
	if e.shards == nil {
		return e.hasSmallBit(offset)
	}
	has, err := e.shards.has(offset)
	t.fail(err)
	return has
}

func (t *tx) Bitmap(key store.Key) store.Bitmap {
	switch e := t.entry(key); {
	case e.shards != nil:
		return e.shards.freeze()
	case e.setBits > 0:
		return e.shardsOfBytes(t.s.blobs).freeze()
	}
	return noShards
}

func (t *tx) Count(space store.Space) store.KeyCount { return t.s.keys.spaces[space].count }

func (t *tx) Hold() (release func()) { return t.s.garbage.hold() }

func (t *tx) Scan(space store.Space, from, to string, visit func(string, store.Info) bool) {
	if t.err == nil {
		t.fail(t.s.keys.spaces[space].scan(t.s.disk, from, to, visit))
	}
}
