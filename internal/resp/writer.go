package resp

import "strconv"

// A Writer appends replies to a buffer, in the forms that a client's protocol
// has. The zero Writer speaks RESP2.
type Writer struct {
	// Buf holds the replies so far. The caller sends and truncates it.
	Buf []byte
	// Protocol is 2 or 3.
	Protocol int
}

// OK writes the simple string OK.
func (w *Writer) OK() { w.Buf = append(w.Buf, "+OK\r\n"...) }

// Simple writes a status such as PONG. Line breaks become spaces.
func (w *Writer) Simple(text string) { w.line(KindSimple, text) }

// Error writes an error. The text starts with its code, as in "ERR syntax error".
// Line breaks become spaces, so it is safe to quote a client's input.
func (w *Writer) Error(text string) { w.line(KindError, text) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.number(KindInt, n) }

// Bulk writes a binary-safe string. A nil one is empty, not null.
func (w *Writer) Bulk(data []byte) {
	w.number(KindBulk, int64(len(data)))
	w.Buf = append(append(w.Buf, data...), crlf...)
}

// BulkString is Bulk for a string.
func (w *Writer) BulkString(text string) {
	w.number(KindBulk, int64(len(text)))
	w.Buf = append(append(w.Buf, text...), crlf...)
}

// OpenBulk starts a string of n bytes, which the caller appends to Buf and ends with CloseBulk.
func (w *Writer) OpenBulk(n int) { w.number(KindBulk, int64(n)) }

// CloseBulk ends what OpenBulk started.
func (w *Writer) CloseBulk() { w.Buf = append(w.Buf, crlf...) }

// Push starts a message of n values that answers no command. It needs RESP3.
func (w *Writer) Push(n int) { w.number(KindPush, int64(n)) }

// Null writes the absence of a string.
func (w *Writer) Null() { w.null(KindBulk) }

// NullArray writes the absence of an array, which only RESP2 tells from Null.
func (w *Writer) NullArray() { w.null(KindArray) }

// Array starts an array. The next n replies are its elements.
func (w *Writer) Array(n int) { w.number(KindArray, int64(n)) }

// Map starts a map of n keys, each followed by its value. RESP2 gets a flat array.
func (w *Writer) Map(n int) {
	if w.resp3() {
		w.number(KindMap, int64(n))
	} else {
		w.Array(2 * n)
	}
}

// Set starts a set of n elements. RESP2 gets an array.
func (w *Writer) Set(n int) {
	if w.resp3() {
		w.number(KindSet, int64(n))
	} else {
		w.Array(n)
	}
}

// Bool writes a boolean. RESP2 gets 1 or 0.
func (w *Writer) Bool(b bool) {
	switch {
	case w.resp3() && b:
		w.line(KindBool, "t")
	case w.resp3():
		w.line(KindBool, "f")
	case b:
		w.Int(1)
	default:
		w.Int(0)
	}
}

// Double writes a floating-point number. RESP2 gets a bulk string.
func (w *Writer) Double(f float64) {
	w.numeral(KindDouble, string(appendDouble(make([]byte, 0, 32), f)))
}

// BigNumber writes an integer of any size, given in decimal. RESP2 gets a bulk string.
func (w *Writer) BigNumber(digits string) { w.numeral(KindBigNumber, digits) }

// Verbatim writes text to be shown as it is. The format, such as "txt", is cut
// or padded to three bytes. RESP2 gets the text alone, as a bulk string.
func (w *Writer) Verbatim(format, text string) {
	if !w.resp3() {
		w.BulkString(text)
		return
	}
	prefix := []byte("   :")
	copy(prefix[:formatSize], format)
	w.number(KindVerbatim, int64(len(prefix)+len(text)))
	w.Buf = append(append(append(w.Buf, prefix...), text...), crlf...)
}

func (w *Writer) resp3() bool { return w.Protocol == 3 }

func (w *Writer) null(of Kind) {
	if w.resp3() {
		w.line(KindNull, "")
	} else {
		w.number(of, -1)
	}
}

func (w *Writer) numeral(kind Kind, text string) {
	if w.resp3() {
		w.line(kind, text)
	} else {
		w.BulkString(text)
	}
}

func (w *Writer) number(kind Kind, n int64) {
	switch {
	case uint64(n) < 10:
		w.Buf = append(w.Buf, byte(kind), '0'+byte(n), '\r', '\n')
	case uint64(n) < 100:
		w.Buf = append(w.Buf, byte(kind), '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	default:
		w.Buf = append(strconv.AppendInt(append(w.Buf, byte(kind)), n, 10), crlf...)
	}
}

func (w *Writer) line(kind Kind, text string) {
	buf := append(append(w.Buf, byte(kind)), text...)
	for i := len(w.Buf); i < len(buf); i++ {
		if buf[i] == '\r' || buf[i] == '\n' {
			buf[i] = ' '
		}
	}
	buf = append(buf, crlf...)
	w.Buf = buf
}
