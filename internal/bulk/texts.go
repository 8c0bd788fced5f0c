package bulk

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

const (
	// An entry is a text's number and length, and then the text.
	numberBytes, entryHeader = 4, 6
	minSlots                 = 1 << 10
	// lookupGroup is how many lookups wait for memory together.
	lookupGroup = 64
)

// A textTable numbers distinct texts in the order that it meets them. The
// zero value is empty.
//
// A map would do the same several times slower: nearly every lookup misses the
// processor's cache, and only here can the misses of many overlap. The table
// also has no pointers for the garbage collector to follow.
type textTable struct {
	seed maphash.Seed
	// slots is an open-addressed table, at most half full. A slot has the upper
	// half of a hash, and below it where the entry's text begins. Zero is free.
	slots   []uint64
	entries []byte
	count   uint32

	touched byte // keeps early loads from being optimized away
}

func (t *textTable) size() int64 { return int64(8*len(t.slots) + cap(t.entries) + 8*int(t.count)) }

// appendNumbers appends the number of each text, which is at most 65,535 bytes long.
func (t *textTable) appendNumbers(numbers []uint32, texts []string) []uint32 {
	var hashes [lookupGroup]uint32
	var slots [lookupGroup]uint64
	for group := range slices.Chunk(texts, lookupGroup) {
		if 2*(int(t.count)+len(group)) > len(t.slots) {
			t.grow()
		}
		for i, text := range group {
			hashes[i] = uint32(maphash.String(t.seed, text))
		}
		mask := uint32(len(t.slots) - 1)
		for i := range group {
			slots[i] = t.slots[hashes[i]&mask]
		}
		for i, text := range group {
			if at := int(uint32(slots[i])); at != 0 {
				t.touched += t.entries[at-entryHeader] + t.entries[min(at+len(text), len(t.entries))-1]
			}
		}
		for i, text := range group {
			numbers = append(numbers, t.number(text, hashes[i]))
		}
	}
	return numbers
}

func (t *textTable) number(text string, hash uint32) uint32 {
	mask := uint32(len(t.slots) - 1)
	i := hash & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if at := int(uint32(t.slots[i])); uint32(t.slots[i]>>32) == hash && string(textAt(t.entries, at)) == text {
			return binary.LittleEndian.Uint32(t.entries[at-entryHeader:])
		}
	}
	t.entries = withRoom(t.entries, entryHeader+len(text))
	t.entries = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(t.entries, t.count), uint16(len(text)))
	t.slots[i] = uint64(hash)<<32 | uint64(len(t.entries))
	t.entries = append(t.entries, text...)
	t.count++
	return t.count - 1
}

func textAt(entries []byte, at int) []byte {
	return entries[at:][:binary.LittleEndian.Uint16(entries[at-entryHeader+numberBytes:])]
}

func (t *textTable) grow() {
	old := t.slots
	if old == nil {
		t.seed = maphash.MakeSeed()
	}
	t.slots = make([]uint64, max(2*len(old), minSlots))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := uint32(slot>>32) & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = slot
	}
}
