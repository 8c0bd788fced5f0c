package parquet

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxBlockRatio is more than Snappy or LZ4 can expand by.
const maxBlockRatio = 256

var errPageSize = damaged("a page does not have the size that its header gives")

// A decompressor keeps what is costly to set up for each page.
type decompressor struct{ zstd *zstd.Decoder }

// decompress believes the size only as far as the data could bear it out.
func (d *decompressor) decompress(codec format.CompressionCodec, data []byte, size int) (page []byte, err error) {
	isBlock := codec == format.Snappy || codec == format.Lz4Raw
	switch {
	case size < 0, isBlock && size > maxBlockRatio*len(data):
		return nil, errPageSize
	case codec == format.Uncompressed, len(data) == 0:
		page = data
	case codec == format.Snappy:
		if n, err := s2.DecodedLen(data); err != nil || n != size {
			return nil, errPageSize
		}
		page, err = s2.Decode(nil, data)
	case codec == format.Lz4Raw:
		var n int
		page = make([]byte, size)
		n, err = lz4.UncompressBlock(data, page)
		page = page[:n]
	case codec == format.Gzip, codec == format.Zstd:
		page, err = d.inflate(codec, data, size)
	default:
		return nil, fmt.Errorf("%s compression is not supported; write the file with Snappy, zstd, gzip or LZ4_RAW", codec)
	}
	if err != nil {
		return nil, damaged("a page cannot be decompressed: " + err.Error())
	}
	if len(page) != size {
		return nil, errPageSize
	}
	return page, nil
}

// inflate returns at most one byte more than size.
func (d *decompressor) inflate(codec format.CompressionCodec, data []byte, size int) ([]byte, error) {
	stream, err := d.open(codec, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	page := bytes.NewBuffer(make([]byte, 0, min(size, maxBlockRatio*len(data))+bytes.MinRead))
	_, err = page.ReadFrom(io.LimitReader(stream, int64(size)+1))
	return page.Bytes(), err
}

func (d *decompressor) open(codec format.CompressionCodec, data io.Reader) (_ io.Reader, err error) {
	switch {
	case codec == format.Gzip:
		return gzip.NewReader(data)
	case d.zstd == nil:
		// With a concurrency of one it has no goroutines, and so needs no closing.
		d.zstd, err = zstd.NewReader(data, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxPageBytes))
		return d.zstd, err
	}
	return d.zstd, d.zstd.Reset(data)
}
