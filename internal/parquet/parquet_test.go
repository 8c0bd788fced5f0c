package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const testMemory = 4 << 20

// readAll decodes every page of a file.
func readAll(file []byte) error {
	f, err := Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), testMemory)
	for i := 0; err == nil && i < len(f.Columns); i++ {
		for r := f.NewReader(f.Columns[i], testMemory); err == nil; {
			_, err = r.Next()
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	return err
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func FuzzLibraryEncodingsAreDecoded(f *testing.F) {
	f.Add("a")
	f.Add(strings.Repeat("a ab abc  \xff\xff\xff\xff\xff\xff\xff\xff abc \x00\x00\x00\x00\x00\x00\x00\x80 ", 40) + strings.Repeat("z ", 200))
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, " ")
		var wide, widened []int64
		var narrow, indexes []int32
		offsets := []uint32{0}
		for i, word := range words {
			n := int64(binary.LittleEndian.Uint64(append([]byte(word), make([]byte, 8)...)))
			wide, narrow, widened = append(wide, n), append(narrow, int32(n)), append(widened, int64(int32(n)))
			indexes, offsets = append(indexes, int32(uint16(n))), append(offsets, offsets[i]+uint32(len(word)))
		}
		check := func(e encoding.Encoding, physical format.Type, want stored, data []byte, encodeErr error) {
			t.Helper()
			got, err := (&Column{physical: physical}).decode(e.Encoding(), data, len(words), &room{limit: 1 << 30})
			if err := errors.Join(encodeErr, err); err != nil || !slices.Equal(got.numbers, want.numbers) || !slices.Equal(got.texts, want.texts) {
				t.Fatalf("%s of %s: got %v, %v; want %v", e, physical, got, err, want)
			}
		}
		for _, e := range []encoding.Encoding{new(plain.Encoding), new(delta.BinaryPackedEncoding), new(bytestreamsplit.Encoding)} {
			data, err := e.EncodeInt64(nil, wide)
			check(e, format.Int64, stored{numbers: wide}, data, err)
			data, err = e.EncodeInt32(nil, narrow)
			check(e, format.Int32, stored{numbers: widened}, data, err)
		}
		for _, e := range []encoding.Encoding{new(plain.Encoding), new(delta.LengthByteArrayEncoding), new(delta.ByteArrayEncoding)} {
			data, err := e.EncodeByteArray(nil, []byte(strings.Join(words, "")), offsets)
			check(e, format.ByteArray, stored{texts: words}, data, err)
		}
		data, encodeErr := new(rle.DictionaryEncoding).EncodeInt32(nil, indexes)
		if got, err := decodeIndexes(data, len(words), 1<<16); errors.Join(encodeErr, err) != nil || !slices.Equal(got, indexes) {
			t.Fatalf("got indexes %v, %v; want %v", got, err, indexes)
		}
	})
}

// FuzzPage goes past the checksums and the compression, which stop most damage to a whole file.
func FuzzPage(f *testing.F) {
	f.Add(uint8(format.Int64), uint8(format.DeltaBinaryPacked), uint16(2), []byte("\x80\x01\x04\x02\x02\x02\x00\x00\x00\x00"))
	f.Add(uint8(format.ByteArray), uint8(format.DeltaByteArray), uint16(1), []byte("\x80\x01\x04\x01\x00\x80\x01\x04\x01\x02a"))
	f.Add(uint8(format.ByteArray), uint8(format.Plain), uint16(1), []byte("\x01\x00\x00\x00a"))
	f.Add(uint8(format.Boolean), uint8(format.RLE), uint16(9), []byte("\x04\x00\x00\x00\x03\x55\x02\x01"))
	f.Add(uint8(format.Int32), uint8(format.RLEDictionary), uint16(8), []byte("\x01\x03\x55"))
	f.Fuzz(func(t *testing.T, physical, form uint8, rows uint16, body []byte) {
		for optional := range 2 {
			r := Reader{column: &Column{physical: format.Type(physical % 8), width: 3, optional: optional}, rowsLeft: int64(rows), room: room{limit: testMemory}}
			r.dictionary, _ = r.column.decodePlain(make([]byte, 24), 2)
			header := format.DataPageHeader{NumValues: int32(rows), Encoding: format.Encoding(form % 10), DefinitionLevelEncoding: format.RLE}
			page, err := r.decodeV1(&header, body)
			if err == nil && page.Len() != int(rows) {
				t.Fatalf("got %d rows of %d", page.Len(), rows)
			}
			for row := 0; err == nil && row < page.Len(); row++ {
				if text := page.Text(row); r.column.holdsBytes() && len(text) > len(body)+r.column.width {
					t.Fatalf("row %d has %d bytes", row, len(text))
				}
			}
		}
	})
}

func withFooter(body, footer []byte) []byte {
	return slices.Concat([]byte(Magic), body, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(Magic))
}

// fileOfOnePage has that many row groups, all of which point to the same page of texts.
func fileOfOnePage(t *testing.T, groups int, codec format.CompressionCodec, size int32, page format.DataPageHeader, body []byte) []byte {
	t.Helper()
	header, headerErr := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		UncompressedPageSize: size, CompressedPageSize: int32(len(body)), DataPageHeader: thrift.New(page),
	})
	rows := int64(page.NumValues)
	chunk := format.ColumnChunk{MetaData: format.ColumnMetaData{Type: format.ByteArray, Codec: codec, NumValues: rows, DataPageOffset: int64(len(Magic))}}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Schema:  []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(1))}, {Name: "text", Type: thrift.New(format.ByteArray)}},
		NumRows: int64(groups) * rows, RowGroups: slices.Repeat([]format.RowGroup{{NumRows: rows, Columns: []format.ColumnChunk{chunk}}}, groups),
	})
	if err := errors.Join(headerErr, err); err != nil {
		t.Fatal(err)
	}
	return withFooter(append(header, body...), footer)
}

// steps encodes n numbers that rise evenly, in a few bytes.
func steps(n int, first, step int64) []byte {
	header := binary.AppendUvarint(append(binary.AppendUvarint(nil, 1<<20), 1), uint64(n))
	return append(binary.AppendVarint(binary.AppendVarint(header, first), step), 0)
}

func TestBombsAreRefusedWithinTheMemory(t *testing.T) {
	const tooLarge = "more than 4.0 MiB of memory"
	longText := append(binary.LittleEndian.AppendUint32(nil, 50_000), make([]byte, 50_000)...)
	chunks := slices.Concat([]byte("\x49\x1c\x19\xfc"), binary.AppendUvarint(nil, 300_000), bytes.Repeat([]byte("\x26\x00\x00"), 300_000))
	growing := slices.Concat(steps(50_000, 0, 1), steps(50_000, 1, 0), make([]byte, 50_000))
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"a long footer":           {withFooter(nil, make([]byte, testMemory+1)), tooLarge},
		"a footer of tiny chunks": {withFooter(nil, chunks), tooLarge},
		"a list that is a claim":  {withFooter(nil, chunks[:20]), "damaged"},
		"a claim of bytes":        {fileOfOnePage(t, 1, format.Zstd, 1<<30, format.DataPageHeader{NumValues: 1}, []byte{0}), tooLarge},
		"a claim of rows":         {fileOfOnePage(t, 1, format.Uncompressed, 1, format.DataPageHeader{NumValues: 1 << 30}, []byte{0}), tooLarge},
		"growing prefixes": {
			fileOfOnePage(t, 1, format.Uncompressed, int32(len(growing)), format.DataPageHeader{NumValues: 50_000, Encoding: format.DeltaByteArray}, growing), tooLarge,
		},
		"one page many times": {
			fileOfOnePage(t, 900, format.Uncompressed, int32(len(longText)), format.DataPageHeader{NumValues: 1}, longText), "longer than the file",
		},
	} {
		var err error
		if taken := allocatedBy(func() { err = readAll(test.file) }); taken > 3*testMemory {
			t.Errorf("%s: %d MiB were allocated", name, taken>>20)
		}
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
