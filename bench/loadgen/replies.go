package loadgen

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"io"
	"slices"

	"github.com/rollcall/rollcall/internal/resp"
)

// readSize holds the replies to a pipeline of short commands.
const readSize = 16 << 10

var stringSeed = maphash.MakeSeed()

// A Tally sums up replies in a way that does not depend on their order.
// The elements of an array count as replies of their own.
type Tally struct {
	Statuses int    // such as OK
	Nulls    int    // strings or arrays
	Integers int64  // their sum
	Strings  uint64 // the sum of their hashes, comparable within one process
}

func (t *Tally) add(other Tally) {
	t.Statuses += other.Statuses
	t.Nulls += other.Nulls
	t.Integers += other.Integers
	t.Strings += other.Strings
}

// replies reads and tallies the RESP2 replies of one connection.
type replies struct {
	tally    Tally
	complete int    // replies that have arrived whole
	elements int    // still to come in the current reply's arrays
	unparsed []byte // the start of an element
}

// read reads once. An error reply is an error.
func (r *replies) read(from io.Reader) error {
	buf := r.unparsed
	if len(buf) == cap(buf) {
		buf = slices.Grow(buf, max(len(buf), readSize))
	}
	n, err := from.Read(buf[len(buf):cap(buf)])
	if err != nil {
		return err
	}
	rest := buf[:len(buf)+n]
	for len(rest) > 0 {
		length, elements, err := r.tally.addElement(rest)
		if err != nil {
			return err
		}
		if length == 0 {
			break
		}
		rest = rest[length:]
		if r.elements = max(r.elements-1, 0) + elements; r.elements == 0 {
			r.complete++
		}
	}
	r.unparsed = buf[:copy(buf[:cap(buf)], rest)]
	return nil
}

// addElement tallies the start of buf, and returns its length, or 0 if it is
// unfinished. Of an array it takes the header, and says how many elements follow.
func (t *Tally) addElement(buf []byte) (length, elements int, err error) {
	const crlf = len("\r\n")
	length = bytes.IndexByte(buf, '\n') + 1
	if length == 0 {
		return 0, 0, nil
	}
	kind, text := resp.Kind(buf[0]), buf[1:max(length-crlf, 1)]
	if kind == resp.KindSimple {
		t.Statuses++
		return length, 0, nil
	}
	n, isNumber := resp.ParseInt(text)
	switch {
	case !isNumber || (kind != resp.KindInt && kind != resp.KindBulk && kind != resp.KindArray):
		return 0, 0, fmt.Errorf("the server replied %q", bytes.TrimSpace(buf[:length]))
	case kind == resp.KindInt:
		t.Integers += n
	case n < 0:
		t.Nulls++
	case kind == resp.KindArray:
		elements = int(n)
	case n > int64(len(buf)-length-crlf):
		return 0, 0, nil
	default:
		t.Strings += maphash.Bytes(stringSeed, buf[length:][:n])
		length += int(n) + crlf
	}
	return length, elements, nil
}
