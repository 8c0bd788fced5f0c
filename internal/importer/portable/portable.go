// Package portable reads portable Roaring files, of 32 and of 64 bits, a container at a time.
//
// The roaring library holds a whole bitmap in memory, allocates whatever a
// 64-bit file's count claims, and checks runs in quadratic time. Here any file
// takes under a megabyte, and time in proportion to its length.
package portable

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
)

const (
	// The cookies that begin a 32-bit bitmap, without runs and with them.
	plainCookie, runCookie = "\x3a\x30\x00\x00", "\x3b\x30"
	// A 64-bit file is a count, and then that many 32-bit bitmaps, each after its upper bits.
	countBytes, upperBytes = 8, 4

	// ContainerValues is how many consecutive values one container covers.
	ContainerValues = 1 << 16
	maxContainers   = 1 << 16
	maxArrayValues  = 4096
	// A bitmap with runs has no offsets unless it has this many containers.
	offsetsFrom = 4
)

// ErrDamaged reports bytes that break the format.
var ErrDamaged = errors.New("the Roaring file is damaged")

func damaged(what string) error { return fmt.Errorf("%w: %s", ErrDamaged, what) }

// Begins reports whether a file's first bytes, at least 16 if it has them, are those of a Roaring file.
func Begins(head string) bool { return hasCookie(head) || isWide(head) }

func hasCookie(head string) bool {
	return strings.HasPrefix(head, plainCookie) || strings.HasPrefix(head, runCookie)
}

func isWide(head string) bool {
	const first = countBytes + upperBytes
	return head == strings.Repeat("\x00", countBytes) || len(head) > first && head[4:8] == "\x00\x00\x00\x00" && hasCookie(head[first:])
}

// A Container is the values that share all but their low 16 bits. It has at least one.
type Container struct {
	Base  uint64 // those shared bits
	Count int

	form form
	data []byte
}

type form uint8

const (
	array form = iota
	words
	runs // each is its first value, and how many follow that
)

// AppendValues appends the values in ascending order.
func (c Container) AppendValues(dst []uint64) []uint64 {
	switch c.form {
	case array:
		for at := 0; at < len(c.data); at += 2 {
			dst = append(dst, c.Base+uint64(short(c.data[at:])))
		}
	case words:
		for at := 0; at < len(c.data); at += 8 {
			for word := binary.LittleEndian.Uint64(c.data[at:]); word != 0; word &= word - 1 {
				dst = append(dst, c.Base+uint64(8*at+bits.TrailingZeros64(word)))
			}
		}
	case runs:
		for run := range slices.Chunk(c.data, 4) {
			for i := range short(run[2:]) + 1 {
				dst = append(dst, c.Base+uint64(short(run)+i))
			}
		}
	}
	return dst
}

// isSound reports whether the values ascend, fit the container and are as many as its header says.
func (c Container) isSound() bool {
	count, next := 0, 0
	switch c.form {
	case array:
		for at := 0; at < len(c.data) && short(c.data[at:]) >= next; at += 2 {
			count, next = count+1, short(c.data[at:])+1
		}
	case words:
		for at := 0; at < len(c.data); at += 8 {
			count += bits.OnesCount64(binary.LittleEndian.Uint64(c.data[at:]))
		}
	case runs:
		for run := range slices.Chunk(c.data, 4) {
			if short(run) < next {
				return false
			}
			length := short(run[2:]) + 1
			count, next = count+length, short(run)+length
		}
	}
	return count == c.Count && next <= ContainerValues
}

func short(data []byte) int { return int(binary.LittleEndian.Uint16(data)) }

// Read passes the containers of a file to visit in ascending order, each once
// it has been checked. A container is valid only during the call.
func Read(r io.Reader, visit func(Container) error) error {
	in := reader{Reader: bufio.NewReaderSize(r, 64<<10), visit: visit}
	head, _ := in.Peek(countBytes + upperBytes + len(plainCookie)) // A failure comes again with the next read.
	if isWide(string(head)) {
		in.readWide()
	} else {
		in.readBitmap(0)
	}
	if in.err != nil {
		return in.err
	}
	if _, err := in.ReadByte(); err == nil {
		return damaged("more bytes follow its end")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// A reader's first failure sticks, and from then on it reads zeros.
type reader struct {
	*bufio.Reader
	visit func(Container) error
	err   error

	runFlags, headers, body []byte
}

func (r *reader) require(ok bool, otherwise string) {
	if !ok && r.err == nil {
		r.err = damaged(otherwise)
	}
}

// take reads the next n bytes into a buffer.
func (r *reader) take(buffer *[]byte, n int) []byte {
	data := slices.Grow((*buffer)[:0], n)[:n]
	if *buffer = data; r.err == nil {
		_, r.err = io.ReadFull(r.Reader, data)
	}
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = damaged("it is cut short")
	}
	if r.err != nil {
		clear(data)
	}
	return data
}

func (r *reader) uint32() uint32 { return binary.LittleEndian.Uint32(r.take(&r.body, 4)) }

func (r *reader) readWide() {
	count, previous := binary.LittleEndian.Uint64(r.take(&r.body, countBytes)), int64(-1)
	for ; count > 0 && r.err == nil; count-- {
		upper := int64(r.uint32())
		r.require(upper > previous, "its bitmaps are out of order")
		r.readBitmap(uint64(upper) << 32)
		previous = upper
	}
}

func (r *reader) readBitmap(base uint64) {
	n, hasRuns := r.readCookie()
	if hasRuns {
		r.take(&r.runFlags, (n+7)/8)
	}
	if r.take(&r.headers, 4*n); !hasRuns || n >= offsetsFrom {
		r.take(&r.body, 4*n) // The offsets are only for skipping ahead.
	}
	for i := 0; i < n && r.err == nil; i++ {
		key := short(r.headers[4*i:])
		r.require(i == 0 || key > short(r.headers[4*i-4:]), "its containers are out of order")
		c := Container{Base: base | uint64(key)<<16, Count: short(r.headers[4*i+2:]) + 1}
		switch {
		case hasRuns && r.runFlags[i/8]>>(i%8)&1 == 1:
			c.form, c.data = runs, r.take(&r.body, 4*short(r.take(&r.body, 2)))
		case c.Count > maxArrayValues:
			c.form, c.data = words, r.take(&r.body, ContainerValues/8)
		default:
			c.form, c.data = array, r.take(&r.body, 2*c.Count)
		}
		if r.require(c.isSound(), "a container's values are out of order, or not as many as it says"); r.err == nil {
			r.err = r.visit(c)
		}
	}
}

func (r *reader) readCookie() (containers int, hasRuns bool) {
	cookie := r.take(&r.body, len(plainCookie))
	if string(cookie[:len(runCookie)]) == runCookie {
		return short(cookie[len(runCookie):]) + 1, true
	}
	r.require(string(cookie) == plainCookie, "a bitmap does not begin as one")
	n := r.uint32()
	r.require(n <= maxContainers, "a bitmap claims too many containers")
	return int(min(n, maxContainers)), false
}
