package importer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is enough to recognize a binary format.
const headBytes = 512

// An input is a file's bytes, decompressed.
type input struct {
	ctx   context.Context
	plain *bufio.Reader
	head  string            // the first of them
	file  *io.SectionReader // all of them, if they can be read in any order
	spool *os.File          // holds them, if they came as a stream and are needed in any order
}

func openInput(ctx context.Context, r io.Reader) (*input, error) {
	in := &input{ctx: ctx, file: sectionOf(r), plain: bufio.NewReader(r)}
	if err := in.decompress(); err != nil {
		return nil, cutShort(err)
	}
	return in, nil
}

func (in *input) peekHead() error {
	head, err := in.plain.Peek(headBytes)
	if in.head = string(head); errors.Is(err, io.EOF) {
		return nil
	}
	return err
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
	in.spool = spool
	size, err := io.Copy(spool, in)
	return io.NewSectionReader(spool, 0, size), err
}

func (in *input) close() {
	if in.spool != nil {
		_, _ = in.spool.Close(), os.Remove(in.spool.Name())
	}
}
