package parquet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A Reader reads one column, a page at a time.
type Reader struct {
	file   *File
	column *Column
	groups []format.RowGroup // those not yet begun
	codecs decompressor
	room   room  // for the dictionary and one page
	unread int64 // bytes of the file, since the pages of a column do not overlap

	// The row group that is being read.
	codec           format.CompressionCodec
	offset          int64 // of its next page
	rowsLeft        int64
	dictionary      stored
	dictionaryBytes int64

	ascending []int32 // 0, 1, 2 and so on, for all pages that need no other indexes
}

// NewReader starts on one of the file's columns. Each page, with its dictionary, may take that many bytes of memory.
func (f *File) NewReader(c *Column, memory int64) *Reader {
	return &Reader{file: f, column: c, groups: f.groups, room: room{limit: memory}, unread: f.data.Size()}
}

// Held returns about how many bytes the last rows took, with their dictionary.
func (r *Reader) Held() int64 { return r.room.spent }

// Next returns the next rows, of which there is at least one, or io.EOF.
func (r *Reader) Next() (v Values, err error) {
	for v.Len() == 0 && err == nil {
		switch {
		case r.rowsLeft > 0:
			v, err = r.readPage()
		case len(r.groups) > 0:
			err = r.beginGroup()
		default:
			return Values{}, io.EOF
		}
	}
	if errors.Is(err, io.EOF) {
		err = errShortPage
	}
	if err != nil {
		return Values{}, fmt.Errorf("column %q: %w", r.column.Name, err)
	}
	r.rowsLeft -= int64(v.Len())
	return v, nil
}

func (r *Reader) beginGroup() error {
	group := &r.groups[0]
	chunk := &group.Columns[r.column.leaf]
	meta := &chunk.MetaData
	if chunk.FilePath != "" {
		return errors.New("its values are in another file; import the data files themselves")
	}
	if meta.NumValues != group.NumRows || meta.Type != r.column.physical {
		return damaged("a column does not fit its row group")
	}
	r.groups, r.codec, r.rowsLeft = r.groups[1:], meta.Codec, group.NumRows
	r.dictionary, r.dictionaryBytes = stored{}, 0
	if r.offset = meta.DataPageOffset; meta.DictionaryPageOffset > 0 {
		r.offset = min(r.offset, meta.DictionaryPageOffset)
	}
	return nil
}

// readPage returns no rows for a page that is not a data page.
func (r *Reader) readPage() (Values, error) {
	r.room.spent = r.dictionaryBytes
	header, body, err := r.readRawPage()
	if err != nil {
		return Values{}, err
	}
	size := int(header.UncompressedPageSize)
	if header.Type == format.DataPageV2 {
		return r.decodeV2(&header.DataPageHeaderV2.V, body, size)
	}
	if body, err = r.codecs.decompress(r.codec, body, size); err != nil {
		return Values{}, err
	}
	switch header.Type {
	case format.DataPage:
		return r.decodeV1(&header.DataPageHeader.V, body)
	case format.DictionaryPage:
		r.dictionary, err = r.column.decodePlain(body, int(header.DictionaryPageHeader.V.NumValues))
		r.dictionaryBytes = r.room.spent
	}
	return Values{}, err
}

func (r *Reader) readRawPage() (header format.PageHeader, body []byte, err error) {
	data := r.file.data
	if r.offset < int64(len(Magic)) || r.offset >= data.Size() {
		return header, nil, damaged("a page lies outside the file")
	}
	// Statistics can make a header long, but not this long.
	const maxHeaderBytes = 16 << 20
	in := new(thrift.CompactProtocol).NewReader(bufio.NewReader(io.NewSectionReader(data, r.offset, maxHeaderBytes)))
	if err := decodeMetadata(in, maxHeaderBytes, &r.room, &header, "a page's header"); err != nil {
		return header, nil, err
	}
	if r.unread -= int64(in.BytesRead()) + int64(header.CompressedPageSize); r.unread < 0 {
		return header, nil, damaged("its pages are longer than the file")
	}
	if err := r.room.spend(r.column.pageBytes(&header)); err != nil {
		return header, nil, fmt.Errorf("a page: %w", err)
	}
	r.offset += int64(in.BytesRead())
	if body, err = readAt(data, r.offset, int64(header.CompressedPageSize)); err != nil {
		return header, nil, err
	}
	if r.offset += int64(len(body)); header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		return header, nil, damaged("a page fails its checksum")
	}
	return header, body, nil
}

// pageBytes is about what a page takes as it is read, decompressed and decoded.
func (c *Column) pageBytes(header *format.PageHeader) int64 {
	rows := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues))
	packed, plain := int64(header.CompressedPageSize), max(int64(header.UncompressedPageSize), 0)
	const indexBytes, numberBytes, textBytes = 8, 8, 16
	if c.holdsBytes() {
		return packed + 2*plain + rows*(indexBytes+textBytes)
	}
	return packed + plain + rows*(indexBytes+numberBytes)
}

func (r *Reader) decodeV1(header *format.DataPageHeader, body []byte) (_ Values, err error) {
	var levels []byte
	if r.column.optional > 0 {
		if header.DefinitionLevelEncoding != format.RLE {
			return Values{}, errEncoding(header.DefinitionLevelEncoding)
		}
		if levels, body, err = cutSized(body); err != nil {
			return Values{}, err
		}
	}
	return r.decodeRows(int(header.NumValues), levels, header.Encoding, body)
}

// decodeV2 reads a page whose levels are outside its compressed part.
func (r *Reader) decodeV2(header *format.DataPageHeaderV2, body []byte, size int) (_ Values, err error) {
	start := int(header.RepetitionLevelsByteLength)
	end := start + int(header.DefinitionLevelsByteLength)
	if start < 0 || end < start || end > len(body) {
		return Values{}, errShortPage
	}
	levels, body := body[start:end], body[end:]
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if body, err = r.codecs.decompress(r.codec, body, size-end); err != nil {
			return Values{}, err
		}
	}
	return r.decodeRows(int(header.NumValues), levels, header.Encoding, body)
}

func (r *Reader) decodeRows(rows int, levels []byte, encoding format.Encoding, body []byte) (Values, error) {
	if rows < 0 || int64(rows) > r.rowsLeft {
		return Values{}, damaged("a page has more rows than its row group")
	}
	c := r.column
	if c.optional == 0 || isOneRun(levels, rows, c.optional) {
		return r.decodeValues(rows, encoding, body)
	}
	indexes, err := decodeRuns(levels, bits.Len(uint(c.optional)), rows)
	present := int32(0)
	for row, level := range indexes {
		if indexes[row] = null; int(level) == c.optional {
			indexes[row] = present
			present++
		}
	}
	v, valuesErr := r.decodeValues(int(present), encoding, body)
	if err := cmp.Or(err, valuesErr); err != nil {
		return Values{}, err
	}
	for row, i := range indexes {
		if i != null {
			indexes[row] = v.indexes[i]
		}
	}
	v.indexes = indexes
	return v, nil
}

// isOneRun spares a page without nulls the decoding of its levels.
func isOneRun(levels []byte, rows, level int) bool {
	header, n := binary.Uvarint(levels)
	return n > 0 && n < len(levels) && header == uint64(rows)<<1 && int(levels[n]) == level
}

func (r *Reader) decodeValues(n int, encoding format.Encoding, body []byte) (v Values, err error) {
	switch v.Column = r.column; {
	case n == 0:
	case encoding == format.PlainDictionary, encoding == format.RLEDictionary: //nolint:staticcheck // Files still have the old one.
		v.stored = r.dictionary
		v.indexes, err = decodeIndexes(body, n, v.len())
	default:
		if v.stored, err = r.column.decode(encoding, body, n, &r.room); err != nil {
			return Values{}, err
		}
		for len(r.ascending) < n {
			r.ascending = append(r.ascending, int32(len(r.ascending)))
		}
		v.indexes = r.ascending[:n]
	}
	return v, err
}

// cutSized splits off bytes that follow their length.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
