// Package jsonl reads the fields of a JSON object that is one line of a file.
//
// It checks the whole line and finds its fields in one pass, and copies only
// strings that have escapes. Nested fields are named by their dotted paths.
package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
)

// maxDepth bounds the recursion.
const maxDepth = 100

var (
	errNotObject = errors.New("the line is not a JSON object")
	errCutShort  = errors.New("the line ends inside a JSON object; each object must be on one line, as `jq -c` writes it")
	errTooDeep   = fmt.Errorf("the JSON is nested more than %d deep", maxDepth)
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A Scalar is a number, true or false.
const (
	Null Kind = iota
	Scalar
	String
	Array
	Object
)

// A Walker passes fields to Visit: a string without its quotes and escapes,
// null as an empty text, and anything else as it is written. An object comes
// after its own fields, and what is inside an array is not visited. The path
// is valid only during the call.
type Walker struct {
	Visit func(path []byte, kind Kind, text string)

	line   string
	path   []byte
	arrays int // how many enclose the position
	err    error
}

// failed is the position that a step returns after it has set err.
const failed = -1

// Walk reads one line. After an error, some of its fields may have been visited.
func (w *Walker) Walk(line string) error {
	w.line, w.path, w.arrays, w.err = line, w.path[:0], 0, nil
	at, first := w.skipSpace(0)
	if first != '{' {
		return errNotObject
	}
	if at = w.object(at, 0); at != failed {
		if at, _ = w.skipSpace(at); at < len(line) {
			w.fail(at)
		}
	}
	return w.err
}

func (w *Walker) fail(at int) int {
	if w.err = errCutShort; at < len(w.line) {
		w.err = fmt.Errorf("not valid JSON at byte %d", at+1)
	}
	return failed
}

// skipSpace also returns the byte that it stops at, or zero at the end.
func (w *Walker) skipSpace(at int) (int, byte) {
	for ; at < len(w.line); at++ {
		if c := w.line[at]; c != ' ' && c != '\t' {
			return at, c
		}
	}
	return at, 0
}

// object, like the other steps, takes the position of a value and returns the one after it.
func (w *Walker) object(at, depth int) int {
	at, c := w.skipSpace(at + 1)
	if c == '}' {
		return at + 1
	}
	for prefix := len(w.path); c == '"'; at, c = w.skipSpace(at + 1) {
		var key string
		if key, at = w.string(at); at == failed {
			return failed
		}
		if at, c = w.skipSpace(at); c != ':' {
			break
		}
		w.path = append(w.path[:prefix], key...)
		if at = w.value(at+1, depth+1); at == failed {
			return failed
		}
		if at, c = w.skipSpace(at); c == '}' {
			return at + 1
		} else if c != ',' {
			break
		}
	}
	return w.fail(at)
}

func (w *Walker) array(at, depth int) int {
	if end, c := w.skipSpace(at + 1); c == ']' {
		return end + 1
	}
	for {
		if at = w.value(at+1, depth+1); at == failed {
			return failed
		}
		var c byte
		if at, c = w.skipSpace(at); c == ']' {
			return at + 1
		} else if c != ',' {
			return w.fail(at)
		}
	}
}

// value reads and visits a value, which may have space before it.
func (w *Walker) value(at, depth int) (end int) {
	if depth > maxDepth {
		w.err = errTooDeep
		return failed
	}
	var kind Kind
	text, pathEnd := "", len(w.path)
	at, c := w.skipSpace(at)
	switch c {
	case '"':
		kind = String
		text, end = w.string(at)
	case '{':
		w.path = append(w.path, '.')
		kind, end = Object, w.object(at, depth)
		w.path = w.path[:pathEnd]
	case '[':
		w.arrays++
		kind, end = Array, w.array(at, depth)
		w.arrays--
	default:
		kind, end = w.scalar(at)
	}
	if end == failed || w.arrays > 0 {
		return end
	}
	if kind != String && kind != Null {
		text = w.line[at:end]
	}
	w.Visit(w.path, kind, text)
	return end
}

func (w *Walker) string(at int) (text string, end int) {
	for i, c := range []byte(w.line[at+1:]) {
		if c == '"' {
			return w.line[at+1:][:i], at + i + 2
		} else if c == '\\' {
			break
		}
	}
	return w.escapedString(at)
}

func (w *Walker) escapedString(at int) (text string, end int) {
	for end = at + 1; end < len(w.line) && w.line[end] != '"'; end++ {
		if w.line[end] == '\\' {
			end++
		}
	}
	if end >= len(w.line) {
		return "", w.fail(end)
	}
	if json.Unmarshal([]byte(w.line[at:end+1]), &text) != nil {
		return "", w.fail(at)
	}
	return text, end + 1
}

// scalar also takes the NaN and Infinity that Python writes.
func (w *Walker) scalar(at int) (Kind, int) {
	end := at
	for end < len(w.line) && w.line[end]-'0' <= 9 {
		end++
	}
	digits := end
	for end < len(w.line) && !endsScalar(w.line[end]) {
		end++
	}
	switch text := w.line[at:end]; {
	case end == digits && end > at && (text[0] != '0' || len(text) == 1):
	case text == "null":
		return Null, end
	case text == "true", text == "false", text == "NaN", text == "Infinity", text == "-Infinity":
	case end == len(w.line):
		return Scalar, w.fail(end)
	case !json.Valid([]byte(text)):
		return Scalar, w.fail(at)
	}
	return Scalar, end
}

func endsScalar(c byte) bool { return c == ',' || c == '}' || c == ']' || c == ' ' || c == '\t' }
