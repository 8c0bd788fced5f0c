package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns name as a query must write it: bare if it can be, else in
// double quotes.
func Quote(name string) string {
	if name != "" && wordLength(name) == len(name) && kindOfWord(name) == tokenWord {
		return name
	}
	return strconv.Quote(name)
}

// wordLength returns how many bytes at the start of text can be a bare name.
func wordLength(text string) int {
	for i, r := range text {
		if r < utf8.RuneSelf {
			if !inASCIIWord(r) {
				return i
			}
		} else if r == utf8.RuneError || !inUnicodeWord(r) {
			return i
		}
	}
	return len(text)
}

func inASCIIWord(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' ||
		strings.ContainsRune(":_-./", r)
}

// inUnicodeWord admits joiners because emoji sequences and Persian words hold them.
func inUnicodeWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.Symbol,
		unicode.Join_Control, unicode.Other_Grapheme_Extend)
}

// unquote reads the quoted name that begins at start, and returns the offset after it.
func unquote(query string, start int) (name string, end int, err error) {
	quote := query[start]
	var unescaped []byte
	copied := start + 1
	for i := copied; i < len(query); {
		switch query[i] {
		case quote:
			if unescaped == nil {
				return query[copied:i], i + 1, nil
			}
			return string(append(unescaped, query[copied:i]...)), i + 1, nil
		case '\\':
			var rest string
			var ok bool
			unescaped, rest, ok = appendEscape(append(unescaped, query[copied:i]...), query[i:])
			if !ok {
				return "", 0, errorAt(query, i, `bad escape: write \\ for a backslash, \" for a quote or \xNN for any byte`)
			}
			i = len(query) - len(rest)
			copied = i
		default:
			i++
		}
	}
	return "", 0, errorAt(query, start, "this quote is never closed")
}

// appendEscape decodes the escape that begins text. The escapes are Go's, but
// either quote may be escaped inside the other.
func appendEscape(name []byte, text string) (longer []byte, rest string, ok bool) {
	quote := byte('"')
	if strings.HasPrefix(text, `\'`) {
		quote = '\''
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, quote)
	if multibyte {
		return utf8.AppendRune(name, r), rest, err == nil
	}
	return append(name, byte(r)), rest, err == nil
}
