package keyspace

import "github.com/rollcall/rollcall/internal/store"

// Exists reports whether there is such a key.
func (t Tx) Exists(name string) bool { return t.Info(name).Kind != store.None }

// TypeName returns what TYPE calls a kind.
func TypeName(kind store.Kind) string {
	switch kind {
	case store.None:
		return "none"
	case store.List:
		return "list"
	default:
		return "string"
	}
}

// Delete removes a key of any type, and reports whether it existed.
func (t Tx) Delete(name string) bool {
	t.dropPages(name)
	return t.w.Delete(t.db.Key(name))
}

// Rename moves a key onto a name. Unless replace is set, it leaves a key that is there alone.
func (t Tx) Rename(from, to string, replace bool) (renamed bool, err error) {
	switch {
	case !t.Exists(from):
		return false, ErrNoSuchKey
	case from == to || (!replace && t.Exists(to)):
		return false, nil
	}
	t.dropPages(to)
	t.w.Rename(t.db.Key(from), to)
	t.w.SetFlags(t.db.Key(to), t.Info(to).Flags&^store.Copied)
	return true, nil
}

// Copy copies a key, with its deadline, to a name in any database.
func (t Tx) Copy(from string, db store.Space, to string, replace bool) (copied bool, err error) {
	target, info := t.k.In(t.w, db), t.Info(from)
	switch {
	case db == t.db && from == to:
		return false, Error("ERR source and destination objects are the same")
	case info.Kind == store.None || (target.Exists(to) && !replace):
		return false, nil
	}
	command := redoCommand{op: opCopy, db: t.db, targetDB: db, target: to, sources: []string{from}}
	return true, t.w.Redoable(command.encode(), int64(info.Size), func() error {
		target.Delete(to)
		switch source, key := t.db.Key(from), db.Key(to); {
		case info.Kind == store.List:
			t.copyList(from, target, to)
		case uint64(len(t.w.Bytes(source))) == info.Length:
			t.w.PutBytes(key, info.Kind, t.w.Bytes(source))
		default:
			t.w.PutShards(key, t.w.Bitmap(source))
			t.w.Extend(key, info.Length)
		}
		t.w.SetFlags(db.Key(to), info.Flags&^store.Copied)
		t.w.SetDeadline(db.Key(to), info.Deadline)
		return nil
	})
}

// SetDeadline makes an existing key expire at a time in Unix milliseconds. A
// time that has come deletes it, as expiry would.
func (t Tx) SetDeadline(name string, unixMilli int64) {
	if t.touch(name); unixMilli > t.Now() {
		t.w.SetDeadline(t.db.Key(name), unixMilli)
		return
	}
	t.w.SetDeadline(t.db.Key(name), t.Now()-1)
	t.Info(name)
}

// Persist takes a key's deadline away, and reports whether it had one.
func (t Tx) Persist(name string) bool {
	had := t.Info(name).Deadline != 0
	t.w.SetDeadline(t.db.Key(name), 0)
	return had
}

// Count counts the database's keys.
func (t Tx) Count() store.KeyCount { return t.w.Count(t.db) }

// Flush removes all keys of the database, and all that is known of its events and of copies into it.
func (t Tx) Flush() {
	for _, space := range append(spacesOf(t.db), t.db.Derived()) {
		t.w.Clear(space)
	}
}

// keyOverhead is about what a record takes on disk beyond its name and value.
const keyOverhead = 24

// Size returns about how many bytes a key takes, or zero if it is missing.
func (t Tx) Size(name string) uint64 {
	info := t.Info(name)
	if info.Kind == store.None {
		return 0
	}
	size := recordSize(name, info.Size)
	if info.Kind == store.List {
		l, _ := t.List(name)
		l.eachPage(func(page store.Key) { size += keyOverhead + t.w.Info(page).Size })
	}
	return size
}
