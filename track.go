package rollcall

import (
	"context"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/store"
)

// Track records that users did an event on a day, and returns how many were not recorded yet.
func (db *DB) Track(ctx context.Context, event string, day Day, users ...string) (changed int, err error) {
	return db.change(ctx, EventDay(event, day), userList{texts: users}, true)
}

// TrackIDs is [DB.Track] for ids that are numbers. It is the same as giving them in decimal, and faster.
func (db *DB) TrackIDs(ctx context.Context, event string, day Day, ids ...uint64) (changed int, err error) {
	return db.change(ctx, EventDay(event, day), numberedUsers(ids), true)
}

// Untrack takes users out of an event's day, and returns how many were in it.
func (db *DB) Untrack(ctx context.Context, event string, day Day, users ...string) (changed int, err error) {
	return db.change(ctx, EventDay(event, day), userList{texts: users}, false)
}

// UntrackIDs is [DB.Untrack] for ids that are numbers.
func (db *DB) UntrackIDs(ctx context.Context, event string, day Day, ids ...uint64) (changed int, err error) {
	return db.change(ctx, EventDay(event, day), numberedUsers(ids), false)
}

// AddToSegment puts users in a segment, and returns how many were not in it.
func (db *DB) AddToSegment(ctx context.Context, segment string, users ...string) (changed int, err error) {
	return db.change(ctx, Segment(segment), userList{texts: users}, true)
}

// RemoveFromSegment takes users out of a segment, and returns how many were in it.
func (db *DB) RemoveFromSegment(ctx context.Context, segment string, users ...string) (changed int, err error) {
	return db.change(ctx, Segment(segment), userList{texts: users}, false)
}

// DropDay deletes one day of an event as if it had never happened, and reports whether it existed.
func (db *DB) DropDay(ctx context.Context, event string, day Day) (dropped bool, err error) {
	return db.drop(ctx, EventDay(event, day))
}

// DropSegment deletes a segment, and reports whether it existed.
func (db *DB) DropSegment(ctx context.Context, segment string) (dropped bool, err error) {
	return db.drop(ctx, Segment(segment))
}

func dayWindow(day Day) calendar.Window { return calendar.Window{First: day, Last: day} }

// userList is users as a caller gave them.
type userList struct {
	offsets []uint64 // ids that are their own offsets
	texts   []string
}

func numberedUsers(ids []uint64) (users userList) {
	if len(ids) == 0 || slices.Max(ids) < store.FirstTextOffset {
		return userList{offsets: ids}
	}
	for _, id := range ids {
		if id < store.FirstTextOffset {
			users.offsets = append(users.offsets, id)
		} else {
			users.texts = append(users.texts, strconv.FormatUint(id, 10))
		}
	}
	return users
}

// prepare checks the ids, and leaves as texts only those that need the dictionary.
func (u userList) prepare() (userList, error) {
	prepared := userList{offsets: slices.Grow(slices.Clip(u.offsets), len(u.texts))}
	for _, id := range u.texts {
		if offset, ok := store.NumericOffset(id); ok {
			prepared.offsets = append(prepared.offsets, offset)
		} else if err := validateID(id); err != nil {
			return userList{}, err
		} else {
			prepared.texts = append(prepared.texts, id)
		}
	}
	return prepared, nil
}

func (db *DB) change(ctx context.Context, set Set, users userList, add bool) (changed int, err error) {
	if users, err = users.prepare(); err != nil {
		return 0, err
	}
	err = db.updateSet(ctx, set, func(tx store.Writer) (err error) {
		if add {
			changed, err = db.addUsers(tx, set, users)
		} else {
			changed, err = db.removeUsers(tx, set, users)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

func (db *DB) updateSet(ctx context.Context, set Set, write func(store.Writer) error) error {
	if err := set.validate(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.store.Update(write)
}

func (db *DB) addUsers(tx store.Writer, set Set, users userList) (changed int, err error) {
	key, err := db.keyToFill(tx, set)
	if err != nil {
		return 0, err
	}
	offsets := store.AssignIDs(tx, users.offsets, users.texts)
	for _, spelling := range db.keysOf(tx, set) {
		if spelling != key {
			offsets = slices.DeleteFunc(slices.Clone(offsets), func(offset uint64) bool { return tx.HasBit(spelling, offset) })
		}
	}
	changed = tx.SetBits(key, offsets, true)
	markTracked(tx, key)
	return changed, nil
}

func (db *DB) removeUsers(tx store.Writer, set Set, users userList) (changed int, err error) {
	offsets := users.offsets
	store.ExpectIDs(tx, users.texts)
	for _, id := range users.texts {
		if offset, known := store.LookUpID(tx, id); known {
			offsets = append(offsets, offset)
		}
	}
	keys := db.keysOf(tx, set)
	for _, key := range keys {
		if err := requireUsers(tx, key); err != nil {
			return 0, err
		}
	}
	if len(keys) == 1 {
		return tx.SetBits(keys[0], offsets, false), nil
	}
	// A user who is in two spellings of the day counts once.
	for i := range offsets {
		cleared := 0
		for _, key := range keys {
			cleared += tx.SetBits(key, offsets[i:i+1], false)
		}
		changed += min(cleared, 1)
	}
	return changed, nil
}

func (db *DB) drop(ctx context.Context, set Set) (dropped bool, err error) {
	err = db.updateSet(ctx, set, func(tx store.Writer) error {
		for _, key := range db.keysOf(tx, set) {
			if err := requireUsers(tx, key); err != nil {
				return err
			}
			dropped = tx.Delete(key) || dropped
		}
		return nil
	})
	return dropped && err == nil, err
}
