package store

import (
	"context"
	"encoding/binary"
)

// eachIDOfPage visits the ids in a page of the reverse direction, with their numbers.
func eachIDOfPage(tx Reader, page Key, visit func(id string, index uint64)) {
	first := binary.BigEndian.Uint64([]byte(page.Name)) * idsPerPage
	for i, id := range splitPage(nil, tx.Bytes(page)) {
		if id != forgotten {
			visit(id, first+uint64(i))
		}
	}
}

// CopySettings copies the settings and the dictionary to another store, and counts the ids.
func CopySettings(ctx context.Context, dst, src Transactor) (ids int64, err error) {
	var value []byte
	err = CopySpace(ctx, dst, src, idsByOffset, func(tx Writer, page Key) {
		eachIDOfPage(tx, page, func(id string, index uint64) {
			value = binary.AppendUvarint(value[:0], index)
			tx.PutBytes(offsetsByID.Key(id), Bytes, value)
			ids++
		})
	})
	if err != nil {
		return 0, err
	}
	return ids, CopySpace(ctx, dst, src, Settings, func(Writer, Key) {})
}

// ClearDictionary removes every id. No key may have any of their offsets.
func ClearDictionary(ctx context.Context, s Transactor) (err error) {
	const pagesAtOnce = 32
	for more := true; more && err == nil; {
		err = s.Update(func(tx Writer) error {
			var pages []Key
			tx.Scan(idsByOffset, "", "", func(name string, _ Info) bool {
				pages = append(pages, idsByOffset.Key(name))
				return len(pages) < pagesAtOnce
			})
			var ids []string
			for _, page := range pages {
				eachIDOfPage(tx, page, func(id string, _ uint64) { ids = append(ids, id) })
				tx.Delete(page)
			}
			ExpectIDs(tx, ids)
			for _, id := range ids {
				tx.Delete(offsetsByID.Key(id))
			}
			if more = len(pages) > 0; !more {
				tx.Delete(nextOffsetKey)
			}
			return ctx.Err()
		})
	}
	return err
}
