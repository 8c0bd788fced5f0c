package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// trailerBytes is the footer's length and the magic.
	trailerBytes   = 8
	encryptedMagic = "PARE"
	// maxDepth bounds the recursion over a schema, and maxPathBytes the names that it builds.
	maxDepth     = 64
	maxPathBytes = 1024
)

// A File is an open Parquet file.
type File struct {
	// Columns are those that have at most one value in a row.
	Columns []*Column

	data   *io.SectionReader
	groups []format.RowGroup
	leaves int
}

// Open reads a file's metadata, which may take that many bytes of memory.
func Open(data *io.SectionReader, memory int64) (*File, error) {
	room := &room{limit: memory}
	footer, err := readFooter(data, room)
	if err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	in := new(thrift.CompactProtocol).NewReaderFromBytes(footer)
	if err := decodeMetadata(in, int64(len(footer)), room, &meta, "its footer"); err != nil {
		return nil, err
	}
	if meta.EncryptionAlgorithm.Value != nil {
		return nil, errEncrypted
	}
	if len(meta.Schema) == 0 {
		return nil, damaged("it has no schema")
	}
	f := &File{data: data, groups: meta.RowGroups}
	if _, err := f.addFields(meta.Schema[1:], meta.Schema[0].NumChildren.V, ancestry{}); err != nil {
		return nil, err
	}
	rows := int64(0)
	for _, group := range f.groups {
		if rows += group.NumRows; group.NumRows < 0 || len(group.Columns) != f.leaves {
			return nil, damaged("a row group does not fit the schema")
		}
	}
	if rows != meta.NumRows {
		return nil, damaged("its row groups do not add up to its rows")
	}
	return f, nil
}

var errEncrypted = errors.New("the Parquet file is encrypted; decrypt it first")

func readFooter(data *io.SectionReader, room *room) ([]byte, error) {
	trailer, err := readAt(data, data.Size()-trailerBytes, trailerBytes)
	if err != nil {
		return nil, err
	}
	switch size := int64(binary.LittleEndian.Uint32(trailer)); {
	case string(trailer[4:]) == encryptedMagic:
		return nil, errEncrypted
	case string(trailer[4:]) != Magic:
		return nil, damaged("it has no footer, so it may be cut short")
	case size < data.Size() && size > room.limit:
		return nil, fmt.Errorf("its footer: %w", room.spend(size))
	default:
		return readAt(data, data.Size()-trailerBytes-size, size)
	}
}

func readAt(data *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > data.Size()-offset {
		return nil, damaged("it is shorter than its metadata says")
	}
	buf := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(data, offset, size), buf)
	return buf, err
}

// ancestry is what a field takes from the structs around it.
type ancestry struct {
	prefix          string
	depth, optional int
	repeated        bool
}

// addFields reads n fields of a schema, which is in depth-first order, and returns the elements after them.
func (f *File) addFields(elements []format.SchemaElement, n int32, outer ancestry) (_ []format.SchemaElement, err error) {
	for range n {
		if len(elements) == 0 || outer.depth > maxDepth || len(outer.prefix) > maxPathBytes {
			return nil, damaged("its schema is cut short or nested too deeply")
		}
		e, path := &elements[0], outer.prefix+elements[0].Name
		elements = elements[1:]
		inner := ancestry{path + ".", outer.depth + 1, outer.optional, outer.repeated || e.RepetitionType.V == format.Repeated}
		if e.RepetitionType.V == format.Optional {
			inner.optional++
		}
		if e.NumChildren.V > 0 || !e.Type.Valid {
			if elements, err = f.addFields(elements, e.NumChildren.V, inner); err != nil {
				return nil, err
			}
			continue
		}
		if !inner.repeated {
			f.Columns = append(f.Columns, newColumn(e, path, f.leaves, inner.optional))
		}
		f.leaves++
	}
	return elements, nil
}
