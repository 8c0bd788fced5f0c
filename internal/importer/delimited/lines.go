package delimited

import (
	"io"
	"strings"
)

// NextLines is [Chunker.Next] for text in which quotes do not hold lines together.
func (c *Chunker) NextLines() (string, error) {
	return c.next(func(text string) int {
		return strings.LastIndexAny(strings.TrimSuffix(text, "\r"), "\r\n") + 1
	})
}

// NextLine returns the next line without its end, or io.EOF. After any other error there are no more.
func (s *Scanner) NextLine() (string, error) {
	if s.pos >= len(s.text) {
		return "", io.EOF
	}
	line := s.text[s.pos:s.lineEnd()]
	if len(line) > MaxRowBytes {
		s.pos = len(s.text)
		return line, errLongLine
	}
	s.pos += len(line)
	s.endLine()
	return line, nil
}
