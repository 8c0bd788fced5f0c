package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// groupBytes bounds a row group before compression. Each column of it is one page.
const groupBytes = 8 << 20

// A Field is a column to write, of texts unless it is of dates. Any row may be null.
type Field struct {
	Name   string
	IsDate bool

	// The row group so far.
	levels, values []byte
	nulls          int64
}

// AddNulls gives the next n rows no value.
func (f *Field) AddNulls(n int) {
	f.addLevels(n, 0)
	f.nulls += int64(n)
}

// AddTexts gives the next rows a text each.
func (f *Field) AddTexts(texts []string) {
	f.addLevels(len(texts), 1)
	for _, text := range texts {
		f.appendText(text)
	}
}

// RepeatText gives the next n rows one text.
func (f *Field) RepeatText(n int, text string) {
	f.addLevels(n, 1)
	for range n {
		f.appendText(text)
	}
}

// RepeatDate gives the next n rows one day, counted from 1970.
func (f *Field) RepeatDate(n int, day int32) {
	f.addLevels(n, 1)
	for range n {
		f.values = binary.LittleEndian.AppendUint32(f.values, uint32(day))
	}
}

func (f *Field) addLevels(n int, level byte) {
	f.levels = append(binary.AppendUvarint(f.levels, uint64(n)<<1), level)
}

func (f *Field) appendText(text string) {
	f.values = append(binary.LittleEndian.AppendUint32(f.values, uint32(len(text))), text...)
}

func (f *Field) element() format.SchemaElement {
	physical, converted := format.ByteArray, deprecated.UTF8
	var logical format.LogicalTypeValue = new(format.StringType)
	if f.IsDate {
		physical, converted, logical = format.Int32, deprecated.Date, new(format.DateType)
	}
	return format.SchemaElement{
		Name: f.Name, Type: thrift.New(physical), RepetitionType: thrift.New(format.Optional),
		ConvertedType: thrift.New(converted), LogicalType: format.LogicalType{Value: logical},
	}
}

// A Writer writes a file with zstd and checksums. Add as many rows to each of its fields, then call EndRows.
type Writer struct {
	out     io.Writer
	fields  []*Field
	zstd    *zstd.Encoder
	meta    format.FileMetaData
	rows    int    // of the row group so far
	pending []byte // not yet written
	written int64
	page    []byte
}

// NewWriter starts a file.
func NewWriter(out io.Writer, fields ...*Field) (*Writer, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	w := &Writer{out: out, fields: fields, zstd: encoder, pending: []byte(Magic)}
	w.meta = format.FileMetaData{Version: 1, RowGroups: []format.RowGroup{}, CreatedBy: "rollcall"}
	w.meta.Schema = append(w.meta.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(fields)))})
	for _, f := range fields {
		w.meta.Schema = append(w.meta.Schema, f.element())
	}
	return w, err
}

// EndRows says that each field has been given n more rows.
func (w *Writer) EndRows(n int) error {
	w.rows += n
	size := 0
	for _, f := range w.fields {
		size += len(f.values)
	}
	if size < groupBytes {
		return nil
	}
	return w.endGroup()
}

func (w *Writer) endGroup() error {
	group := format.RowGroup{NumRows: int64(w.rows)}
	for _, f := range w.fields {
		meta, err := w.appendPage(f)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
	}
	w.meta.RowGroups = append(w.meta.RowGroups, group)
	w.meta.NumRows, w.rows = w.meta.NumRows+group.NumRows, 0
	return w.flush()
}

func (w *Writer) appendPage(f *Field) (format.ColumnMetaData, error) {
	w.page = append(append(binary.LittleEndian.AppendUint32(w.page[:0], uint32(len(f.levels))), f.levels...), f.values...)
	f.levels, f.values = f.levels[:0], f.values[:0]
	body, statistics := w.zstd.EncodeAll(w.page, nil), format.Statistics{NullCount: f.nulls}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		UncompressedPageSize: int32(len(w.page)), CompressedPageSize: int32(len(body)), CRC: int32(crc32.ChecksumIEEE(body)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(w.rows), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE, Statistics: statistics,
		}),
	})
	meta := format.ColumnMetaData{
		Type: f.element().Type.V, PathInSchema: []string{f.Name}, Encoding: []format.Encoding{format.Plain, format.RLE},
		Codec: format.Zstd, NumValues: int64(w.rows), DataPageOffset: w.written + int64(len(w.pending)),
		TotalUncompressedSize: int64(len(header) + len(w.page)), TotalCompressedSize: int64(len(header) + len(body)),
		Statistics: statistics,
	}
	w.pending, f.nulls = append(append(w.pending, header...), body...), 0
	return meta, err
}

// Close ends the file.
func (w *Writer) Close() error {
	if w.rows > 0 {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.meta)
	if err != nil {
		return err
	}
	w.pending = append(binary.LittleEndian.AppendUint32(append(w.pending, footer...), uint32(len(footer))), Magic...)
	return w.flush()
}

func (w *Writer) flush() error {
	n, err := w.out.Write(w.pending)
	w.pending, w.written = w.pending[:0], w.written+int64(n)
	return err
}
