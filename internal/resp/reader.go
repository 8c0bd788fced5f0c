package resp

import (
	"bytes"
	"errors"
	"strconv"
)

// MaxDepth is how deeply ReadValue lets replies nest, which bounds its stack.
const MaxDepth = 128

var errUnfinished = errors.New("unfinished reply")

// ReadValue decodes the reply at the start of buf, in either protocol. If
// consumed is 0 and err is nil, buf does not hold all of it yet. Attributes are
// dropped. Streamed strings and aggregates, which Redis never sends, are refused.
func ReadValue(buf []byte) (v Value, consumed int, err error) {
	r := reader{rest: buf}
	switch v, err = r.value(0); {
	case errors.Is(err, errUnfinished):
		return Value{}, 0, nil
	case err != nil:
		return Value{}, 0, err
	default:
		return v, len(buf) - len(r.rest), nil
	}
}

type reader struct{ rest []byte }

func (r *reader) value(depth int) (Value, error) {
	if depth > MaxDepth {
		return Value{}, errReplyDepth
	}
	line, rest, found := bytes.Cut(r.rest, []byte(crlf))
	if !found {
		return Value{}, errUnfinished
	}
	if len(line) == 0 {
		return Value{}, errReply
	}
	r.rest = rest
	switch kind, text := Kind(line[0]), line[1:]; kind {
	case KindBulk, KindBulkError, KindVerbatim, KindArray, KindMap, KindSet, KindPush, kindAttributes:
		length, ok := ParseInt(text)
		if length == -1 && (kind == KindBulk || kind == KindArray) {
			return Value{Kind: kind, Null: true}, nil
		}
		if !ok || length < 0 {
			return Value{}, errReply
		}
		if kind == KindBulk || kind == KindBulkError || kind == KindVerbatim {
			return r.bulk(kind, length)
		}
		return r.aggregate(kind, uint64(length), depth)
	default:
		return scalar(kind, text)
	}
}

// scalar decodes a reply that is all on one line.
func scalar(kind Kind, text []byte) (Value, error) {
	v, ok := Value{Kind: kind}, false
	switch kind {
	case KindSimple, KindError, KindBigNumber:
		// A script can return any text as a big number.
		v.Text, ok = string(text), true
	case KindInt:
		v.Int, ok = ParseInt(text)
	case KindNull:
		v.Null, ok = true, len(text) == 0
	case KindBool:
		if string(text) == "t" {
			v.Int = 1
		}
		ok = v.Int == 1 || string(text) == "f"
	case KindDouble:
		var err error
		v.Text = string(text)
		v.Float, err = strconv.ParseFloat(v.Text, 64)
		ok = err == nil
	}
	if !ok {
		return Value{}, errReply
	}
	return v, nil
}

func (r *reader) bulk(kind Kind, length int64) (Value, error) {
	if length > int64(len(r.rest)-len(crlf)) {
		return Value{}, errUnfinished
	}
	text := string(r.rest[:length])
	var terminated bool
	if r.rest, terminated = bytes.CutPrefix(r.rest[length:], []byte(crlf)); !terminated {
		return Value{}, errReply
	}
	if kind != KindVerbatim {
		return Value{Kind: kind, Text: text}, nil
	}
	if len(text) <= formatSize || text[formatSize] != ':' {
		return Value{}, errReply
	}
	return Value{Kind: kind, Format: text[:formatSize], Text: text[formatSize+1:]}, nil
}

func (r *reader) aggregate(kind Kind, length uint64, depth int) (Value, error) {
	if kind == KindMap || kind == kindAttributes {
		length *= 2
	}
	v := Value{Kind: kind}
	for range length {
		element, err := r.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		v.Elements = append(v.Elements, element)
	}
	if kind == kindAttributes {
		return r.value(depth + 1)
	}
	return v, nil
}
