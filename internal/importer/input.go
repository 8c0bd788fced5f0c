package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// readBytes keeps a decompressor's system calls out of a profile.
	readBytes = 128 << 10
	// maxZstdWindow is the most that the zstd tool itself accepts by default.
	maxZstdWindow = 128 << 20
	// headBytes is enough to recognize a binary format.
	headBytes = 64
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// An input is a file's bytes, decompressed.
type input struct {
	ctx      context.Context
	plain    *bufio.Reader
	head     string            // the first of them
	file     *io.SectionReader // all of them, if they can be read in any order
	cleanups []func()
}

func openInput(ctx context.Context, r io.Reader) (*input, error) {
	in := &input{ctx: ctx, file: sectionOf(r), plain: bufio.NewReader(r)}
	if err := in.decompress(); err != nil {
		return nil, cutShort(err)
	}
	head, err := in.plain.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		in.close()
		return nil, cutShort(err)
	}
	in.head = string(head)
	return in, nil
}

// sectionOf returns the rest of r, or nil if r is only a stream.
func sectionOf(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, endErr := file.Seek(0, io.SeekEnd)
	if _, err := file.Seek(start, io.SeekStart); err != nil || endErr != nil {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

func (in *input) decompress() error {
	var plain io.Reader
	magic, err := in.plain.Peek(len(zstdMagic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case bytes.HasPrefix(magic, gzipMagic):
		if plain, err = gzip.NewReader(bufio.NewReaderSize(in.plain, readBytes)); err != nil {
			return err
		}
	case bytes.HasPrefix(magic, zstdMagic):
		// With a concurrency of one, the decoder reads only when it is read.
		decoder, err := zstd.NewReader(in.plain, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return err
		}
		plain, in.cleanups = decoder, append(in.cleanups, decoder.Close)
	default:
		return nil
	}
	in.plain, in.file = bufio.NewReader(plain), nil
	return nil
}

func (in *input) Read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := in.plain.Read(p)
	return n, cutShort(err)
}

func cutShort(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short: %w", err)
	}
	return err
}

// text returns the input as UTF-8. Invalid UTF-8 passes as it is, and is an error only in a field that is used.
func (in *input) text(encodingName string) (io.Reader, error) {
	charset := encoding.Nop
	if encodingName != "" {
		var err error
		if charset, err = htmlindex.Get(encodingName); err != nil {
			return nil, fmt.Errorf("--encoding %q is not known; use a name such as gbk, shift_jis, windows-1252 or utf-16le", encodingName)
		}
	} else if in.head == "" || in.head[0] < utf8.RuneSelf {
		return in, nil // There is no byte-order mark, and a decoder would copy every byte twice.
	}
	return transform.NewReader(in, unicode.BOMOverride(charset.NewDecoder())), nil
}

// whole returns the input for reading in any order. A stream is first copied to a temporary file.
func (in *input) whole() (*io.SectionReader, error) {
	if in.file != nil {
		return in.file, nil
	}
	spool, err := os.CreateTemp("", "rollcall-import-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	_ = os.Remove(spool.Name())
	in.cleanups = append(in.cleanups, func() { _, _ = spool.Close(), os.Remove(spool.Name()) })
	size, err := io.Copy(spool, in)
	return io.NewSectionReader(spool, 0, size), err
}

func (in *input) close() {
	for _, cleanUp := range in.cleanups {
		cleanUp()
	}
}
