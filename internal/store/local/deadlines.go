package local

import (
	"container/heap"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// deadlines finds the keys of a space that are due. A checkpoint lists each
// deadline on disk, in order; those set since then are in a heap. Both may name
// a key that is no longer due, which costs only a look.
type deadlines struct {
	recent deadlineHeap
	// The list on disk has been dealt with below cursor, and has nothing more until quietUntil.
	cursor     []byte
	quietUntil int64
}

type dueEntry struct {
	deadline int64
	entry    *entry
}

type deadlineHeap []dueEntry

func (h deadlineHeap) Len() int           { return len(h) }
func (h deadlineHeap) Less(i, j int) bool { return h[i].deadline < h[j].deadline }
func (h deadlineHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push and Pop only resize, so that no item is boxed on the way.
func (h *deadlineHeap) Push(any) {}
func (h *deadlineHeap) Pop() any { *h = (*h)[:len(*h)-1]; return nil }

// note is called whenever an entry may have got a new deadline.
func (d *deadlines) note(e *entry) {
	if e.deadline != 0 {
		d.recent = append(d.recent, dueEntry{e.deadline, e})
		heap.Push(&d.recent, nil)
	}
}

// restart follows a checkpoint, after which only the dirty entries are missing from the disk's list.
func (d *deadlines) restart(dirty []*entry) {
	*d = deadlines{}
	for _, e := range dirty {
		d.note(e)
	}
}

func appendDeadlineKey(dst []byte, key store.Key, deadline int64) []byte {
	return append(binary.BigEndian.AppendUint64(append(dst, deadlinePrefix, byte(key.Space)), uint64(deadline)), key.Name...)
}

// takeDue returns the names of up to limit keys that may have expired.
func (t *spaceTable) takeDue(disk *disk, now int64, limit int) (names []string, err error) {
	d := &t.deadlines
	for len(names) < limit && len(d.recent) > 0 && d.recent[0].deadline < now {
		names = append(names, d.recent[0].entry.name)
		heap.Pop(&d.recent)
	}
	if t.cleared || now <= d.quietUntil || len(names) == limit {
		return names, nil
	}
	from, to := spaceRange(deadlinePrefix, t.space)
	if d.cursor != nil {
		from = d.cursor
	}
	err = disk.iterate(from, to, func(it *pebble.Iterator) error {
		for it.First(); it.Valid(); it.Next() {
			deadline := int64(binary.BigEndian.Uint64(it.Key()[2:]))
			if deadline >= now || len(names) == limit {
				d.cursor, d.quietUntil = append([]byte(nil), it.Key()...), deadline
				return nil
			}
			names = append(names, string(it.Key()[10:]))
		}
		d.quietUntil = 1<<63 - 1
		return nil
	})
	return names, err
}

// Reap implements [store.Store].
func (s *Store) Reap() (more bool, err error) {
	// reapStep keeps one transaction to about a millisecond.
	const reapStep = 256
	_, err = s.transact(logged, false, func(t *tx) error {
		for _, table := range s.keys.spaces {
			if table.count.Expiring == 0 {
				continue
			}
			names, err := table.takeDue(s.disk, t.Now().UnixMilli(), reapStep)
			if err != nil {
				return err
			}
			for _, name := range names {
				t.entry(table.space.Key(name))
			}
			more = more || len(names) == reapStep
		}
		return nil
	})
	return more, err
}
