package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxNesting is several times as deep as Parquet's metadata goes.
const maxNesting = 32

var errNesting = errors.New("it is nested as no metadata is")

func decodeMetadata[T format.FileMetaData | format.PageHeader](in thrift.Reader, into *T, what string) error {
	if err := thrift.NewDecoder(&shallowReader{protocolReader: in}).Decode(into); err != nil {
		return damaged(what + ": " + err.Error())
	}
	return nil
}

// protocolReader lets the interface be embedded beside its own method Reader.
type protocolReader = thrift.Reader

// A shallowReader refuses deep nesting. The decoder skips unknown fields by
// recursion, and an overflow of the stack would end the process.
type shallowReader struct {
	protocolReader
	unended []int32 // how many structs are still to end at each depth
}

func (r *shallowReader) ReadField() (thrift.Field, error) {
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

func (r *shallowReader) ReadList() (thrift.List, error) {
	list, err := r.protocolReader.ReadList()
	if err != nil || list.Size == 0 {
		return list, err
	}
	return list, r.expect(list.Type, list.Size)
}

// expect notes that n values of a type come next. Parquet has no sets, maps or lists of lists.
func (r *shallowReader) expect(t thrift.Type, n int32) error {
	if t == thrift.STRUCT {
		r.unended = append(r.unended, n)
	}
	if t == thrift.LIST || t == thrift.SET || t == thrift.MAP || len(r.unended) > maxNesting {
		return errNesting
	}
	return nil
}
