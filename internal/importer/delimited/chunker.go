package delimited

import (
	"errors"
	"io"
	"strings"
)

// chunkBytes leaves room for the longest row, and makes the cost of handing a
// chunk to a goroutine negligible.
const chunkBytes = 2 * MaxRowBytes

// A Chunker cuts a stream into chunks of whole rows.
type Chunker struct {
	r       io.Reader
	size    int
	pending string // read from r and not yet handed out
	atEOF   bool
}

// NewChunker returns a Chunker that reads from r.
func NewChunker(r io.Reader) *Chunker {
	return &Chunker{r: r, size: chunkBytes}
}

// Peek returns the text that comes next, up to a chunk of it, without
// consuming it. The text may end in the middle of a row.
func (c *Chunker) Peek() (string, error) {
	if c.atEOF || len(c.pending) == c.size {
		return c.pending, nil
	}
	var text strings.Builder
	text.Grow(c.size)
	text.WriteString(c.pending)
	// Unlike io.ReadFull, CopyN tells a short stream from a truncated archive.
	_, err := io.CopyN(&text, c.r, int64(c.size-len(c.pending)))
	c.pending, c.atEOF = text.String(), errors.Is(err, io.EOF)
	if err != nil && !c.atEOF {
		return "", err
	}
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
