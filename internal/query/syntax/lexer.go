package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a bare name, a function or a number
	tokenQuoted           // a name in quotes
	tokenWindow           // from [ to ]
	tokenOpen
	tokenClose
	tokenComma
	tokenAnd
	tokenOr
	tokenXor
	tokenNot
)

type token struct {
	kind tokenKind
	span
	name string // of a word or a quoted name
}

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuoted }

// span is a part of a query, in bytes.
type span struct{ start, end int }

// lexer walks through a query one token at a time.
type lexer struct {
	query string
	token token
}

// advance moves to the next token.
func (l *lexer) advance() (err error) {
	start := l.skipSpace(span{l.token.end, len(l.query)})
	l.token = token{span: span{start, start + 1}}
	t := &l.token
	if start == len(l.query) {
		t.kind, t.end = tokenEnd, start
		return nil
	}
	switch rest := l.query[start:]; rest[0] {
	case '(':
		t.kind = tokenOpen
	case ')':
		t.kind = tokenClose
	case ',':
		t.kind = tokenComma
	case '"', '\'':
		t.kind = tokenQuoted
		t.name, t.end, err = unquote(l.query, start)
	case '[':
		inside, _, closed := strings.Cut(rest[1:], "]")
		if !closed || strings.Contains(inside, "[") {
			return l.errorAt(start, `this "[" is never closed`)
		}
		t.kind, t.end = tokenWindow, start+len(inside)+len("[]")
	default:
		t.name = rest[:wordLength(rest)]
		if t.name == "" {
			return l.strayCharacter(start)
		}
		t.kind, t.end = kindOfWord(t.name), start+len(t.name)
	}
	return err
}

func kindOfWord(word string) tokenKind {
	switch {
	case isKeyword(word, "and"):
		return tokenAnd
	case isKeyword(word, "or"):
		return tokenOr
	case isKeyword(word, "xor"):
		return tokenXor
	case isKeyword(word, "not"):
		return tokenNot
	default:
		return tokenWord
	}
}

// isKeyword ignores ASCII case only: equal lengths rule out folds such as ſ to s.
func isKeyword(word, keyword string) bool {
	return len(word) == len(keyword) && strings.EqualFold(word, keyword)
}

func (l *lexer) text(s span) string { return l.query[s.start:s.end] }

// skipSpace returns the offset in s after any space that begins it.
func (l *lexer) skipSpace(s span) int {
	for i, r := range l.text(s) {
		if !unicode.IsSpace(r) {
			return s.start + i
		}
	}
	return s.end
}

// trim drops the space around s.
func (l *lexer) trim(s span) span {
	start := l.skipSpace(s)
	return span{start, start + len(strings.TrimSpace(l.text(s)))}
}

func (l *lexer) errorAt(pos int, cause string) error { return errorAt(l.query, pos, cause) }

// expected refuses the current token.
func (l *lexer) expected(what string) error {
	found := "the end of the query"
	if l.token.kind != tokenEnd {
		found = excerpt(l.text(l.token.span))
	}
	return l.errorAt(l.token.start, fmt.Sprintf("expected %s, found %s", what, found))
}

// skip moves past the current token, which must be of the given kind.
func (l *lexer) skip(kind tokenKind, what string) error {
	if l.token.kind != kind {
		return l.expected(what)
	}
	return l.advance()
}

func (l *lexer) strayCharacter(pos int) error {
	r, size := utf8.DecodeRuneInString(l.query[pos:])
	hint := "put a name that holds it in double quotes"
	switch r {
	case '&':
		hint = `write "and", or ` + hint
	case '|', '+':
		hint = `write "or", or ` + hint
	case '^':
		hint = `write "xor", or ` + hint
	case '!', '~':
		hint = `write "and not", or ` + hint
	case ']':
		hint = `no "[" opens it`
	case '（', '）', '［', '］', '【', '】', '，', '“', '”', '‘', '’':
		hint = "brackets, commas and quotes must be the ASCII ones"
	}
	return l.errorAt(pos, fmt.Sprintf("unexpected %q: %s", l.query[pos:pos+size], hint))
}
