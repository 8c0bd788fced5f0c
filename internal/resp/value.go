package resp

import (
	"strconv"
	"strings"
)

// A Kind is the type of a reply, and the byte that starts it.
type Kind byte

// The kinds of RESP2.
const (
	KindSimple Kind = '+'
	KindError  Kind = '-'
	KindInt    Kind = ':'
	KindBulk   Kind = '$'
	KindArray  Kind = '*'
)

// The kinds that RESP3 adds.
const (
	KindNull      Kind = '_'
	KindBool      Kind = '#'
	KindDouble    Kind = ','
	KindBigNumber Kind = '('
	KindBulkError Kind = '!'
	KindVerbatim  Kind = '='
	KindMap       Kind = '%'
	KindSet       Kind = '~'
	KindPush      Kind = '>'

	kindAttributes Kind = '|'
)

// formatSize is the length of the name of a verbatim string's format.
const formatSize = 3

// A Value is a decoded reply. It shares no memory with the bytes that it came from.
type Value struct {
	Kind Kind
	// Null is set for KindNull, and for the null KindBulk and KindArray of RESP2.
	Null bool
	// Text is a string or an error, or how a double or a big number was spelled.
	Text string
	// Format is the three-letter format of a verbatim string.
	Format string
	// Int is an integer, or a boolean as 1 or 0.
	Int   int64
	Float float64
	// Elements are those of an array, set or push, or a map's keys and values in turn.
	Elements []Value
}

// String spells the value on one line. Different values are spelled differently,
// so tests can compare replies by it.
func (v Value) String() string {
	if v.Null {
		if v.Kind == KindNull {
			return "null"
		}
		return "null(" + string(v.Kind) + ")"
	}
	switch v.Kind {
	case KindInt:
		return strconv.FormatInt(v.Int, 10)
	case KindBool:
		return strconv.FormatBool(v.Int != 0)
	case KindBulk:
		return strconv.Quote(v.Text)
	case KindDouble:
		return "double(" + v.Text + ")"
	case KindBigNumber:
		return "big(" + v.Text + ")"
	case KindVerbatim:
		return "=" + strconv.Quote(v.Format+":"+v.Text)
	case KindArray:
		return "[" + v.joinElements() + "]"
	case KindMap:
		return "{" + v.joinElements() + "}"
	case KindSet, KindPush:
		return string(v.Kind) + "[" + v.joinElements() + "]"
	default:
		return string(v.Kind) + strconv.Quote(v.Text)
	}
}

func (v Value) joinElements() string {
	var b strings.Builder
	for i, element := range v.Elements {
		if v.Kind == KindMap && i%2 == 1 {
			b.WriteString(": ")
		} else if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(element.String())
	}
	return b.String()
}
