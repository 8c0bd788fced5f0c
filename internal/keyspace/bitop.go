package keyspace

import (
	"context"

	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
)

// BitOp is an operation of BITOP. The numbers are stored.
type BitOp uint8

// The operations. X is the first source, and Y the union of the others.
const (
	And BitOp = iota
	Or
	Xor
	One   // in exactly one source
	Not   // not X
	Diff  // X and not Y
	Diff1 // Y and not X
	AndOr // X and Y

	opCopy // for the log only
)

// maxBitOpAttempts is how often a BITOP starts again because its sources changed, before it holds the store throughout.
const maxBitOpAttempts = 3

// IsLarge reports whether BITOP over the keys is better done by [Keyspace.BitOp].
func (t Tx) IsLarge(names []string) bool {
	size := uint64(0)
	for i := 0; i < len(names) && size <= maxQuickBytes; i++ {
		size += t.Info(names[i]).Length
	}
	return size > maxQuickBytes
}

// BitOp stores a combination of the sources in target, and returns its length.
func (t Tx) BitOp(ctx context.Context, op BitOp, target string, sources []string) (uint64, error) {
	b := combination{op: op, target: target, sources: sources}
	return b.finish(ctx, t)
}

// BitOp is [Tx.BitOp] with the long work outside any transaction. It is atomic
// all the same: the result is stored only if the sources are as they were read.
// Those that were not are left for the transaction on the next attempt, which
// then combines them with what the others came to.
func (k *Keyspace) BitOp(ctx context.Context, s store.Transactor, db store.Space, op BitOp, target string, sources []string) (length uint64, err error) {
	b := combination{op: op, target: target, sources: sources, busy: make(map[string]bool)}
	for attempt, done := 1, false; !done && err == nil; attempt++ {
		if b.prepared = nil; attempt <= maxBitOpAttempts {
			if err := b.prepare(ctx, k, s, db); err != nil {
				return 0, err
			}
		}
		err = s.Update(func(w store.Writer) (err error) {
			if t := k.In(w, db); b.prepared == nil || b.stillHolds(t) {
				done = true
				length, err = b.finish(ctx, t)
			}
			return err
		})
	}
	return length, err
}

// combination is a BITOP under way.
type combination struct {
	op      BitOp
	target  string
	sources []string

	busy map[string]bool // sources that have changed meanwhile
	read []store.Info    // each source, when prepared
	// prepared is the result if no source is busy. Otherwise it stands for the
	// calm sources, other than an X.
	prepared []store.Bitmap
}

// split sets X apart, for the operations that have one.
func (b *combination) split() (x, others []string) {
	if b.op >= Not {
		return b.sources[:1], b.sources[1:]
	}
	return nil, b.sources
}

// filter returns the busy or the calm ones among the names.
func (b *combination) filter(names []string, busy bool) (kept []string) {
	for _, name := range names {
		if b.busy[name] == busy {
			kept = append(kept, name)
		}
	}
	return kept
}

// inspect checks the sources, and returns the result's length and how much is stored in them.
func (b *combination) inspect(t Tx) (length, size uint64, err error) {
	b.read = b.read[:0]
	for _, name := range b.sources {
		info := t.Info(name)
		if info.Kind == store.List {
			return 0, 0, ErrWrongType
		}
		b.read, length, size = append(b.read, info), max(length, info.Length), size+info.Size
	}
	if b.op == Not && length > MaxStringBytes {
		s, err := t.String(b.sources[0])
		if err != nil {
			return 0, 0, err
		}
		length, err = s.Len()
		return length, size, err
	}
	return length, size, nil
}

func (b *combination) prepare(ctx context.Context, k *Keyspace, s store.Transactor, db store.Space) error {
	var sets []*query.Set
	release := func() {}
	err := s.Update(func(w store.Writer) error {
		t := k.In(w, db)
		length, _, err := b.inspect(t)
		if err != nil {
			return err
		}
		x, others := b.split()
		if calm := t.operands(b.op, b.filter(others, false)); len(b.busy) == 0 {
			sets = []*query.Set{b.op.combine(t.operands(Or, x), calm, length)}
		} else {
			sets = b.op.reduce(calm)
		}
		release = w.Hold()
		return nil
	})
	defer release()
	b.prepared = make([]store.Bitmap, len(sets))
	for i := 0; i < len(sets) && err == nil; i++ {
		b.prepared[i], err = sets[i].Build(ctx, new(store.MemoryBitmap))
	}
	return err
}

// stillHolds reports whether the calm sources are as they were read, and marks as busy those that are not.
func (b *combination) stillHolds(t Tx) bool {
	var changed []string
	for i, name := range b.sources {
		if now := t.Info(name); !b.busy[name] && (now.Version != b.read[i].Version || now.Length != b.read[i].Length) {
			changed = append(changed, name)
		}
	}
	for _, name := range changed {
		b.busy[name] = true
	}
	return len(changed) == 0
}

// finish works out whatever is not prepared, and stores the result.
func (b *combination) finish(ctx context.Context, t Tx) (uint64, error) {
	length, size, err := b.inspect(t)
	if err != nil {
		return 0, err
	}
	result, err := b.result(ctx, t, length)
	if err != nil {
		return 0, err
	}
	key, old := t.db.Key(b.target), t.Info(b.target)
	if old.Kind != store.Bits {
		old.Flags = store.Combined
	}
	command := redoCommand{op: b.op, db: t.db, targetDB: t.db, target: b.target, sources: b.sources}
	return length, t.w.Redoable(command.encode(), int64(size), func() error {
		if t.Delete(b.target); length > 0 {
			t.putBitmap(key, result, length)
			t.w.SetFlags(key, old.Flags&^store.Copied)
		}
		return nil
	})
}

func (b *combination) result(ctx context.Context, t Tx, length uint64) (store.Bitmap, error) {
	if b.prepared != nil && len(b.busy) == 0 {
		return b.prepared[0], nil
	}
	x, others := b.split()
	if b.prepared != nil {
		others = b.filter(others, true)
	}
	sets := t.operands(b.op, others)
	for _, calm := range b.prepared {
		sets = append(sets, query.Of(calm))
	}
	return b.op.combine(t.operands(Or, x), sets, length).Build(ctx, new(store.MemoryBitmap))
}
