package resp

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	// Redis skips all of blanks between words, but only wordEnds end one.
	wordEnds = " \t\r\n"
	blanks   = wordEnds + "\v\f"
	quotes   = `"'`
)

// parseInline reads a command typed as one line of words.
func (p *Parser) parseInline(buf []byte) (consumed int, err error) {
	line, err := p.line(buf, 0, '\n', errInlineLine)
	if line == nil {
		return 0, err
	}
	consumed = len(line) + 1
	if int64(consumed) > p.Limits.maxRequest() {
		return 0, errRequestSize
	}
	p.args = p.args[:0]
	for {
		if line = bytes.TrimLeft(line, blanks); len(line) == 0 {
			return consumed, nil
		}
		var word []byte
		switch word, line, err = cutWord(line); {
		case err != nil:
			return 0, err
		case int64(len(p.args)) >= p.Limits.maxArgs():
			return 0, errArgCount
		case int64(len(word)) > p.Limits.maxBulk():
			return 0, errBulkLength
		}
		p.args = append(p.args, word)
	}
}

// cutWord splits off a line's first word. A quote may open anywhere in a word,
// but must close at its end.
func cutWord(line []byte) (word, rest []byte, err error) {
	end := bytes.IndexAny(line, wordEnds+quotes)
	if end < 0 {
		return slices.Clip(line), nil, nil
	}
	// With no spare capacity, appending to the word copies it out of the line.
	word, quote := line[:end:end], line[end]
	if !isOneOf(quote, quotes) {
		return word, line[end:], nil
	}
	for rest = line[end+1:]; len(rest) > 0 && rest[0] != quote; {
		c, size := unescape(rest, quote)
		word, rest = append(word, c), rest[size:]
	}
	if len(rest) == 0 || len(rest) > 1 && !isOneOf(rest[1], blanks) {
		return nil, nil, errQuotes
	}
	return word, rest[1:], nil
}

// unescape decodes the first byte of quoted text, and says how many spell it.
// Between single quotes, only the quote itself can be escaped.
func unescape(text []byte, quote byte) (c byte, size int) {
	if text[0] != '\\' || len(text) == 1 || quote == '\'' && text[1] != quote {
		return text[0], 1
	}
	if text[1] == 'x' && len(text) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
