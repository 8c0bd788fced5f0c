package parquet

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// maxNesting is several times as deep as Parquet's metadata goes.
	maxNesting = 32
	// What an item of a list may take in memory, though it is a single byte in the file.
	structBytes, scalarBytes = 512, 16
)

var (
	errNesting  = errors.New("it is nested as no metadata is")
	errLongList = errors.New("a list claims more items than there are bytes")
)

// decodeMetadata reads a structure of at most size bytes.
func decodeMetadata[T format.FileMetaData | format.PageHeader](in thrift.Reader, size int64, room *room, into *T, what string) error {
	err := thrift.NewDecoder(&guardedReader{protocolReader: in, size: size, room: room}).Decode(into)
	if tooLarge := room.spend(0); tooLarge != nil {
		return fmt.Errorf("%s: %w", what, tooLarge)
	}
	if err != nil {
		return damaged(what + ": " + err.Error())
	}
	return nil
}

// protocolReader lets the interface be embedded beside its own method Reader.
type protocolReader = thrift.Reader

// A guardedReader refuses long lists and deep nesting. The decoder skips unknown
// fields by recursion, and an overflow of the stack would end the process.
type guardedReader struct {
	protocolReader
	size    int64
	room    *room
	unended []int32 // how many structs are still to end at each depth
}

func (r *guardedReader) ReadField() (thrift.Field, error) {
	field, err := r.protocolReader.ReadField()
	switch last := len(r.unended) - 1; {
	case err != nil, field.Type == thrift.LIST:
		return field, err
	case field.Type == thrift.STOP && last >= 0:
		if r.unended[last]--; r.unended[last] == 0 {
			r.unended = r.unended[:last]
		}
	}
	return field, r.expect(field.Type, 1)
}

func (r *guardedReader) ReadList() (thrift.List, error) {
	list, err := r.protocolReader.ReadList()
	if err != nil || list.Size == 0 {
		return list, err
	}
	items, itemBytes := int64(list.Size), int64(scalarBytes)
	if items < 0 || items > r.size {
		return list, errLongList
	}
	if list.Type == thrift.STRUCT {
		itemBytes = structBytes
	}
	return list, cmp.Or(r.room.spend(items*itemBytes), r.expect(list.Type, list.Size))
}

// expect notes that n values of a type come next. Parquet has no sets, maps or lists of lists.
func (r *guardedReader) expect(t thrift.Type, n int32) error {
	if t == thrift.STRUCT {
		r.unended = append(r.unended, n)
	}
	if t == thrift.LIST || t == thrift.SET || t == thrift.MAP || len(r.unended) > maxNesting {
		return errNesting
	}
	return nil
}
