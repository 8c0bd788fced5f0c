package importer

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// readBytes keeps a decompressor's system calls out of a profile.
	readBytes = 128 << 10
	// maxZstdWindow is the most that the zstd tool itself accepts by default.
	maxZstdWindow = 128 << 20
	// Past its first freeExpansion bytes, a file may grow maxExpansion times. Real ones grow 5 to 50 times.
	freeExpansion, maxExpansion = 64 << 20, 1000
)

const unpackFirst = "decompress it yourself, and pass that as a file or as standard input"

var (
	errExpansion  = fmt.Errorf("it grows more than %d times when decompressed; if that is right, %s", maxExpansion, unpackFirst)
	errZstdWindow = fmt.Errorf("it needs a zstd window of more than %d MiB; %s", maxZstdWindow>>20, unpackFirst)
)

// decompress makes the input what is inside it, if it is compressed.
func (in *input) decompress() (err error) {
	if err := in.peekHead(); err != nil {
		return err
	}
	e := &expander{packed: counter{Reader: in.plain}}
	switch packed := bufio.NewReaderSize(&e.packed, readBytes); {
	case strings.HasPrefix(in.head, "\x1f\x8b"):
		e.plain.Reader, err = gzip.NewReader(packed)
	// The second is the frame for skipping that pzstd begins with.
	case strings.HasPrefix(in.head, "\x28\xb5\x2f\xfd"), strings.HasPrefix(in.head, "\x50\x2a\x4d\x18"):
		// With a concurrency of one, the decoder has no goroutines, and so needs no closing.
		e.plain.Reader, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
	case strings.HasPrefix(in.head, "BZh") && strings.Index(in.head, "1AY&SY") == len("BZh9"):
		e.plain.Reader = bzip2.NewReader(packed)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	in.plain, in.file = bufio.NewReader(e), nil
	return in.peekHead()
}

// An expander is a decompressor that keeps a small file from costing the time and the temporary space of a huge one.
type expander struct{ packed, plain counter }

func (e *expander) Read(p []byte) (int, error) {
	if e.plain.bytes > max(freeExpansion, maxExpansion*e.packed.bytes) {
		return 0, errExpansion
	}
	n, err := e.plain.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = errZstdWindow
	}
	return n, err
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}
