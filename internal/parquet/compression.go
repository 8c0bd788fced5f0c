package parquet

import (
	"bytes"
	"errors"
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
	case codec == format.Gzip:
		page, err = gunzip(data, size)
	case codec == format.Zstd:
		page, err = d.unzstd(data, size)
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

// gunzip returns at most one byte more than size.
func gunzip(data []byte, size int) ([]byte, error) {
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(stream, int64(size)+1))
}

// unzstd decodes into a buffer, since a stream would allocate whatever window the data names.
func (d *decompressor) unzstd(data []byte, size int) (page []byte, err error) {
	if d.zstd == nil {
		// Without a reader it has no goroutines, and so needs no closing.
		if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return nil, err
		}
	}
	for room := maxBlockRatio * len(data); ; room *= 4 {
		page, err = d.zstd.DecodeAll(data, make([]byte, 0, min(room, size)))
		if room >= size || !errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return page, err
		}
	}
}
