package local

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

func (c *checkpoint) allKeys() iter.Seq[*frozenKey] {
	return func(yield func(*frozenKey) bool) {
		for _, space := range c.spaces {
			for i := range space.keys {
				if !yield(&space.keys[i]) {
					return
				}
			}
		}
	}
}

// findGarbage lists the blobs that a stage wrote or a replaced record listed,
// and that no changed key lists now.
func (c *checkpoint) findGarbage(d *disk) error {
	add := func(ids []blobID) {
		for _, id := range ids {
			c.garbage[id] = struct{}{}
		}
	}
	for _, p := range c.published {
		for index := range p.blobs {
			c.garbage[blobID{p.run, index}] = struct{}{}
		}
	}
	for _, space := range c.spaces {
		if !space.cleared {
			continue
		}
		from, to := spaceRange(recordPrefix, space.table.space)
		err := d.each(from, to, func(_, value []byte) error {
			r, _ := decodeRecord(value, nil) // Clearing is also the way to be rid of a damaged record.
			add(r.blobIDs())
			return nil
		})
		if err != nil {
			return err
		}
	}
	for k := range c.allKeys() {
		add(k.entry.storedBlobs)
	}
	for k := range c.allKeys() {
		for _, id := range k.blobIDs() {
			delete(c.garbage, id)
		}
	}
	return nil
}

// writeBlobs moves large resident shards to blobs, and encodes the small ones of a bitmap that has many.
func (c *checkpoint) writeBlobs(cache *blobCache) error {
	var encoded []byte
	for k := range c.allKeys() {
		if k.cut == nil {
			continue
		}
		for at, sl := range k.cut.slots {
			if sl.resident == nil || (fitsInRecord(sl.resident) && len(k.cut.slots) <= maxDecodedShards) {
				continue
			}
			encoded = sl.resident.AppendEncoded(encoded[:0])
			packed, err := c.blobs.write(sl.resident, encoded)
			if err != nil {
				return err
			}
			if packed.blob != nil {
				cache.add(packed.blob, sl.resident.Packed()) // What was just written is likely to be read.
			}
			k.shards = k.shards.thawed()
			k.shards.put(k.cut.numbers[at], packed)
		}
	}
	return c.blobs.flush()
}

// writeRecords commits the checkpoint.
func (c *checkpoint) writeRecords(d *disk) error {
	out := sortedWriter{disk: d}
	var garbage []byte
	for id := range c.garbage {
		garbage = id.appendTo(garbage)
	}
	if len(garbage) > 0 {
		out.set(numberedKey(garbagePrefix, uint64(c.blobs.run)), garbage)
	}
	for _, space := range c.spaces {
		space.writeRecords(&out)
	}
	out.set([]byte{manifestPrefix}, c.encode())
	for _, space := range c.spaces {
		space.writeDeadlines(&out)
	}
	return out.commit(pebble.Sync)
}

func (s frozenSpace) writeRecords(out *sortedWriter) {
	if s.cleared {
		out.deleteRange(spaceRange(recordPrefix, s.table.space))
	}
	type named struct {
		name string
		*frozenKey
	}
	order := make([]named, 0, len(s.keys))
	for i := range s.keys {
		// Locks and queued items mostly come and go between two checkpoints.
		if k := &s.keys[i]; k.kind != store.None || k.entry.onDisk {
			order = append(order, named{k.entry.name, k})
		}
	}
	slices.SortFunc(order, func(a, b named) int { return strings.Compare(a.name, b.name) })
	var key, value []byte
	for _, k := range order {
		if key = appendRecordKey(key[:0], s.table.space.Key(k.name)); k.kind == store.None {
			out.delete(key)
		} else {
			value = k.appendTo(value[:0])
			out.set(key, value)
		}
	}
}

func (s frozenSpace) writeDeadlines(out *sortedWriter) {
	if s.cleared {
		out.deleteRange(spaceRange(deadlinePrefix, s.table.space))
	}
	type change struct {
		deadline int64
		name     string
		value    []byte // nil to delete
	}
	var changes []change
	for i := range s.keys {
		k := &s.keys[i]
		if old := k.entry.storedDeadline; old != k.deadline && old != 0 {
			changes = append(changes, change{old, k.entry.name, nil})
		}
		if k.deadline != k.entry.storedDeadline && k.deadline != 0 {
			changes = append(changes, change{k.deadline, k.entry.name, []byte{}})
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		if a.deadline != b.deadline {
			return cmp.Compare(a.deadline, b.deadline)
		}
		return strings.Compare(a.name, b.name)
	})
	var key []byte
	for _, c := range changes {
		key = appendDeadlineKey(key[:0], s.table.space.Key(c.name), c.deadline)
		out.set(key, c.value)
	}
}
