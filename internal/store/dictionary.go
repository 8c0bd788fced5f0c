package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// FirstTextOffset is the offset of the first id in the dictionary. A canonical
// decimal below it is its own offset, and needs no entry.
const FirstTextOffset = 1 << 36

// maxDigits is the length of the longest decimal below that.
const maxDigits = 11

// idsPerPage is how many ids share one record of the reverse direction.
// Listing users then reads few records, and adding one rewrites about 2 KiB.
const idsPerPage = 64

// nextOffsetKey counts the ids in the dictionary. It never goes down, so that no offset is reused.
var nextOffsetKey = Settings.Key("dictionary-size")

// NumericOffset returns the offset of an id that needs no dictionary.
func NumericOffset(id string) (offset uint64, ok bool) {
	if id == "" || len(id) > maxDigits || (id[0] == '0' && len(id) > 1) {
		return 0, false
	}
	for i := range len(id) {
		digit := id[i] - '0'
		if digit > 9 {
			return 0, false
		}
		offset = offset*10 + uint64(digit)
	}
	return offset, offset < FirstTextOffset
}

// LookUpID returns the offset of an id, unless the dictionary has never seen it.
func LookUpID(tx Reader, id string) (offset uint64, ok bool) {
	if offset, ok := NumericOffset(id); ok {
		return offset, true
	}
	index, n := binary.Uvarint(tx.Bytes(offsetsByID.Key(id)))
	return FirstTextOffset + index, n > 0
}

// ExpectIDs lets a store fetch the ids together, before they are looked up.
func ExpectIDs(tx Reader, ids []string) {
	if len(ids) < 2 {
		return
	}
	hints := make([]Hint, len(ids))
	for i, id := range ids {
		hints[i].Name = id
	}
	tx.Expect(offsetsByID, hints)
}

// AssignID returns the offset of an id, which it adds to the dictionary if need be.
func AssignID(tx Writer, id string) uint64 {
	return AssignIDs(tx, make([]uint64, 0, 1), []string{id})[0]
}

// AssignIDs appends the offset of each id, as [AssignID] gives it. It writes
// each page and the dictionary's size once, rather than once for each id.
func AssignIDs(tx Writer, offsets []uint64, ids []string) []uint64 {
	var size uint64 // read with the first new id
	var value, page []byte
	endPage := func() {
		key := pageKey(size - 1)
		tx.SpliceBytes(key, len(tx.Bytes(key)), 0, page)
		page = page[:0]
	}
	ExpectIDs(tx, ids)
	for _, id := range ids {
		offset, known := LookUpID(tx, id)
		if !known {
			if size == 0 {
				size, _ = binary.Uvarint(tx.Bytes(nextOffsetKey))
			} else if size%idsPerPage == 0 {
				endPage()
			}
			value = binary.AppendUvarint(value[:0], size)
			tx.PutBytes(offsetsByID.Key(id), Bytes, value)
			offset, size, page = FirstTextOffset+size, size+1, AppendSized(page, id)
		}
		offsets = append(offsets, offset)
	}
	if size > 0 {
		endPage()
		tx.PutBytes(nextOffsetKey, Bytes, binary.AppendUvarint(value[:0], size))
	}
	return offsets
}

// forgotten stands in a page for an id that was removed. No user's id is empty.
const forgotten = ""

// RemoveID takes an id out of the dictionary. Its offset stays taken, so a bit
// that outlives the id can never come to mean someone else.
func RemoveID(tx Writer, id string) error {
	offset, ok := LookUpID(tx, id)
	if !ok || offset < FirstTextOffset {
		return nil
	}
	index := offset - FirstTextOffset
	ids := splitPage(nil, tx.Bytes(pageKey(index)))
	if index%idsPerPage >= uint64(len(ids)) {
		return errNoID(offset)
	}
	ids[index%idsPerPage] = forgotten
	var page []byte
	for _, kept := range ids {
		page = AppendSized(page, kept)
	}
	tx.PutBytes(pageKey(index), Bytes, page)
	tx.Delete(offsetsByID.Key(id))
	// A store may note the first and last key of what it writes, and keep that note. The id is then neither.
	tx.PutBytes(nextOffsetKey, Bytes, tx.Bytes(nextOffsetKey))
	return nil
}

func errNoID(offset uint64) error {
	return fmt.Errorf("%w: the dictionary has no id for offset %d", ErrCorrupt, offset)
}

// IDs appends the id of each offset to ids, unless that was removed. The offsets ascend.
func IDs(s Transactor, ids []string, offsets []uint64) ([]string, error) {
	numeric, _ := slices.BinarySearch(offsets, FirstTextOffset)
	ids = appendDecimals(ids, offsets[:numeric])
	if numeric == len(offsets) {
		return ids, nil
	}
	err := s.View(func(tx Reader) error {
		var page []string
		loaded := ^uint64(0)
		expected := 0
		for i, offset := range offsets[numeric:] {
			if i == expected {
				expected += expectPages(tx, offsets[numeric+i:])
			}
			index := offset - FirstTextOffset
			if index/idsPerPage != loaded {
				page, loaded = splitPage(page[:0], tx.Bytes(pageKey(index))), index/idsPerPage
			}
			if index%idsPerPage >= uint64(len(page)) {
				return errNoID(offset)
			}
			if id := page[index%idsPerPage]; id != forgotten {
				ids = append(ids, id)
			}
		}
		return nil
	})
	return ids, err
}

// expectPages lets a store fetch the pages of the first offsets together, and returns how many offsets that covers.
func expectPages(tx Reader, offsets []uint64) (covered int) {
	const pagesAtOnce = 256
	var hints []Hint
	for ; covered < len(offsets) && len(hints) < pagesAtOnce; covered++ {
		if covered == 0 || offsets[covered]/idsPerPage != offsets[covered-1]/idsPerPage {
			hints = append(hints, Hint{Name: pageKey(offsets[covered] - FirstTextOffset).Name})
		}
	}
	tx.Expect(idsByOffset, hints)
	return covered
}

// appendDecimals cuts all the ids from one allocation.
func appendDecimals(ids []string, numbers []uint64) []string {
	var all strings.Builder
	all.Grow(len(numbers) * maxDigits)
	var digits [maxDigits]byte
	for _, n := range numbers {
		start := all.Len()
		all.Write(strconv.AppendUint(digits[:0], n, 10))
		ids = append(ids, all.String()[start:])
	}
	return ids
}

func pageKey(index uint64) Key {
	return idsByOffset.Key(string(binary.BigEndian.AppendUint64(nil, index/idsPerPage)))
}

// splitPage cuts all the ids from one allocation.
func splitPage(ids []string, page []byte) []string {
	text := string(page)
	for d := (Decoder{Rest: page}); d.More(); {
		if length := len(d.Sized()); d.Err == nil {
			end := len(page) - len(d.Rest)
			ids = append(ids, text[end-length:end])
		}
	}
	return ids
}

// CheckDictionary reports each id whose two entries disagree.
func CheckDictionary(ctx context.Context, s Transactor, report func(fault string)) error {
	const idsAtOnce = 32 * idsPerPage
	for first, more := uint64(0), true; more; first += idsAtOnce {
		err := s.View(func(tx Reader) error {
			size, _ := binary.Uvarint(tx.Bytes(nextOffsetKey))
			more = first+idsAtOnce < size
			var ids []string
			var offsets []uint64
			for start := first; start == first || start < min(first+idsAtOnce, size); start += idsPerPage {
				page := splitPage(nil, tx.Bytes(pageKey(start)))
				if want := min(size-start, idsPerPage); uint64(len(page)) != want && tx.Err() == nil {
					report(fmt.Sprintf("dictionary: %d ids from number %d, where %d belong", len(page), start, want))
				}
				for i, id := range page {
					ids, offsets = append(ids, id), append(offsets, FirstTextOffset+start+uint64(i))
				}
			}
			ExpectIDs(tx, ids)
			for i, id := range ids {
				if offset, ok := LookUpID(tx, id); id != forgotten && (!ok || offset != offsets[i]) && tx.Err() == nil {
					report(fmt.Sprintf("dictionary: id %q does not lead back to its offset", id))
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
