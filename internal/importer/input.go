package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// readBytes is large enough that system calls do not show in a profile.
	readBytes = 128 << 10
	// maxZstdWindow is the most that the zstd tool itself accepts by default.
	maxZstdWindow = 128 << 20
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// A textStream is the input, decompressed and decoded to UTF-8.
type textStream struct {
	ctx     context.Context
	decoded io.Reader
	close   func()
}

func openText(ctx context.Context, r io.Reader, encodingName string) (*textStream, error) {
	// Invalid UTF-8 passes as it is, and is an error only in a field that is used.
	charset := encoding.Nop
	if encodingName != "" {
		var err error
		if charset, err = htmlindex.Get(encodingName); err != nil {
			return nil, fmt.Errorf("--encoding %q is not known; use a name such as gbk, shift_jis, windows-1252 or utf-16le", encodingName)
		}
	}
	plain, release, err := decompress(bufio.NewReaderSize(r, readBytes))
	if err != nil {
		return nil, err
	}
	decoded := transform.NewReader(plain, unicode.BOMOverride(charset.NewDecoder()))
	return &textStream{ctx: ctx, decoded: decoded, close: release}, nil
}

func (t *textStream) Read(p []byte) (int, error) {
	if err := t.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := t.decoded.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the file is cut short: %w", err)
	}
	return n, err
}

func decompress(r *bufio.Reader) (plain io.Reader, release func(), err error) {
	magic, err := r.Peek(len(zstdMagic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, nil, err
	case bytes.HasPrefix(magic, gzipMagic):
		plain, err = gzip.NewReader(r)
		return plain, func() {}, err
	case bytes.HasPrefix(magic, zstdMagic):
		// With a concurrency of one, the decoder reads from r only when it is read.
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return nil, nil, err
		}
		return decoder, decoder.Close, nil
	}
	return r, func() {}, nil
}
