package delimited

import (
	"errors"
	"io"
	"strings"
	"unsafe"
)

// chunkBytes leaves room for the longest row, and makes the cost of handing a
// chunk to a goroutine negligible.
const chunkBytes = 2 * MaxRowBytes

// A Chunker cuts a stream into chunks of whole rows.
//
// It reuses their memory, since fresh pages and their collection would cost as
// much as scanning does. So a chunk, although it is a string, is valid only
// until the chunker has handed out a given number more. Clone what must last.
type Chunker struct {
	r       io.Reader
	size    int
	buffers [][]byte // used in turn
	turn    int
	pending string // read from r and not yet handed out
	atEOF   bool
}

// NewChunker returns a Chunker that reads from r. Its last few chunks are valid, as many as keep.
func NewChunker(r io.Reader, keep int) *Chunker {
	return &Chunker{r: r, size: chunkBytes, buffers: make([][]byte, keep+1)}
}

// Peek returns the text that comes next, up to a chunk of it, without
// consuming it. The text may end in the middle of a row.
func (c *Chunker) Peek() (string, error) {
	if c.atEOF || len(c.pending) == c.size {
		return c.pending, nil
	}
	if c.turn = (c.turn + 1) % len(c.buffers); c.buffers[c.turn] == nil {
		c.buffers[c.turn] = make([]byte, c.size)
	}
	buffer := c.buffers[c.turn]
	filled := copy(buffer, c.pending)
	// Unlike io.ReadFull, this tells a short stream from a truncated archive.
	for filled < len(buffer) && !c.atEOF {
		n, err := c.r.Read(buffer[filled:])
		if filled, c.atEOF = filled+n, errors.Is(err, io.EOF); err != nil && !c.atEOF {
			return "", err
		}
	}
	c.pending = unsafe.String(&buffer[0], filled)
	return c.pending, nil
}

// Discard consumes the first n bytes of what Peek returned.
func (c *Chunker) Discard(n int) { c.pending = c.pending[n:] }

// Next returns the next chunk, or io.EOF. A row that does not fit in a chunk
// is handed out in part, for a Scanner to refuse.
func (c *Chunker) Next(separator string) (string, error) {
	return c.next(func(text string) int { return lastRowEnd(text, separator) })
}

func (c *Chunker) next(lastEnd func(text string) int) (string, error) {
	chunk, err := c.Peek()
	if err != nil {
		return "", err
	}
	if chunk == "" {
		return "", io.EOF
	}
	if !c.atEOF {
		if end := lastEnd(chunk); end > 0 {
			chunk = chunk[:end]
		}
	}
	c.Discard(len(chunk))
	return chunk, nil
}

// lastRowEnd returns the position after the last line end that is outside
// quotes, or 0. It visits only the quotes, so text without them costs one search.
func lastRowEnd(text, separator string) int {
	text = strings.TrimSuffix(text, "\r") // its line feed may be still to come
	end := 0
	for from := 0; from < len(text); {
		quote := indexFrom(text, from, '"')
		for i := quote; i > from; i-- {
			if isLineEnd(text[i-1]) {
				end = i
				break
			}
		}
		if quote < len(text) && beginsField(text[:quote], separator) {
			if quote = closingQuote(text, quote); quote < 0 {
				break
			}
		}
		from = quote + 1
	}
	return end
}

// beginsField reports whether a field begins right after the given text.
func beginsField(before, separator string) bool {
	if strings.HasSuffix(before, separator) {
		return true
	}
	before = strings.TrimRight(before, " ")
	return before == "" || isLineEnd(before[len(before)-1]) || strings.HasSuffix(before, separator)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
