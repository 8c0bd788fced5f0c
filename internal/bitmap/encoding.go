package bitmap

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/huff0"
)

// An encoded shard is its block mask, each block's count, and three streams:
//
//   - the words of the blocks with more than maxArray offsets, unless full;
//   - for the other blocks, the low byte of each offset's distance from the one before;
//   - and the high byte of each.
//
// Each stream has its own skew, so a Huffman code per stream comes close to the
// entropy of a day's activity. That is half the size of portable Roaring.

const (
	// maxArray is the count up to which an array is no larger than words.
	maxArray = 4096
	// minCodedStream is the length below which a code's table would cost what it saves.
	minCodedStream = 128
)

// A stream that is long enough begins with one of these, or with its coded length plus codedStream.
const (
	rawStream = iota
	repeatedByte
	codedStream
)

// ErrMalformed reports bytes that are not an encoded shard.
var ErrMalformed = errors.New("malformed bitmap shard")

// fullWords backs every packed block that holds all of its offsets.
var fullWords = func() *words {
	w := new(words)
	for i := range w {
		w[i] = ^uint64(0)
	}
	return w
}()

// codec is the working space of one encoding or decoding.
type codec struct {
	huffman          huff0.Scratch
	dense, low, high []byte
	array            []uint16
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

// AppendEncoded appends the shard's compressed form to dst.
func (s *Shard) AppendEncoded(dst []byte) []byte {
	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	c.dense, c.low, c.high = c.dense[:0], c.low[:0], c.high[:0]
	dst = binary.LittleEndian.AppendUint16(dst, uint16(s.present))
	for i := range s.blocks {
		b := &s.blocks[i]
		dst = binary.AppendUvarint(dst, uint64(b.count-1))
		switch {
		case b.count == blockSize:
		case b.count > maxArray:
			c.dense = append(c.dense, b.words.bytes()...)
		case b.words != nil:
			c.array = appendBits(c.array[:0], b.words, int(b.count), 0)
			c.addDistances(c.array)
		default:
			c.addDistances(b.array)
		}
	}
	return c.appendStream(c.appendStream(c.appendStream(dst, c.dense), c.low), c.high)
}

func (c *codec) addDistances(array []uint16) {
	at, n := len(c.low), len(array)
	c.low, c.high = slices.Grow(c.low, n)[:at+n], slices.Grow(c.high, n)[:at+n]
	low, high, next := c.low[at:][:n], c.high[at:][:n], uint16(0)
	for i, v := range array {
		low[i], high[i], next = byte(v-next), byte((v-next)>>8), v+1
	}
}

func (c *codec) appendStream(dst, stream []byte) []byte {
	if len(stream) < minCodedStream {
		return append(dst, stream...)
	}
	// Saving less than a sixteenth is not worth decoding for.
	c.huffman.Reuse, c.huffman.WantLogLess = huff0.ReusePolicyNone, 4
	switch coded, _, err := huff0.Compress4X(stream, &c.huffman); {
	case errors.Is(err, huff0.ErrUseRLE):
		return append(dst, repeatedByte, stream[0])
	case err != nil:
		return append(append(dst, rawStream), stream...)
	default:
		return append(binary.AppendUvarint(dst, uint64(len(coded))+codedStream), coded...)
	}
}

// readStream fills stream from the start of data, and returns the rest.
func (c *codec) readStream(stream, data []byte) (rest []byte, ok bool) {
	form, n := uint64(rawStream), 0
	if len(stream) >= minCodedStream {
		if form, n = binary.Uvarint(data); n <= 0 {
			return nil, false
		}
	}
	switch data = data[n:]; {
	case form == rawStream && len(data) >= len(stream):
		return data[copy(stream, data):], true
	case form == repeatedByte && len(data) > 0:
		for i := range stream {
			stream[i] = data[0]
		}
		return data[1:], true
	case form >= codedStream && form-codedStream <= uint64(len(data)):
		table, coded, err := huff0.ReadTable(data[:form-codedStream], &c.huffman)
		if err != nil {
			return nil, false
		}
		out, err := table.Decoder().Decompress4X(stream[:0:len(stream)], coded)
		return data[form-codedStream:], err == nil && len(out) == len(stream)
	}
	return nil, false
}

// EncodedCount returns how many places an encoded shard has, or zero if it is malformed.
func EncodedCount(data []byte) (total int) {
	if len(data) < 2 {
		return 0
	}
	blocks, data := blockMask(binary.LittleEndian.Uint16(data)).rank(shardBlocks), data[2:]
	for range blocks {
		count, n := binary.Uvarint(data)
		if n <= 0 || count >= blockSize {
			return 0
		}
		total, data = total+int(count)+1, data[n:]
	}
	return total
}

// Decode returns an encoded shard, packed. It checks the structure and trusts
// the contents, which the store checksums; see [Shard.Validate].
func Decode(data []byte) (*Shard, error) {
	if len(data) < 2 {
		return nil, ErrMalformed
	}
	s := &Shard{present: blockMask(binary.LittleEndian.Uint16(data))}
	s.blocks, data = make([]block, s.present.rank(shardBlocks)), data[2:]
	for i := range s.blocks {
		count, n := binary.Uvarint(data)
		if n <= 0 || count >= blockSize {
			return nil, ErrMalformed
		}
		s.blocks[i].count, data = int32(count+1), data[n:]
	}
	dense, values := s.allocate()

	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	c.low, c.high = slices.Grow(c.low[:0], values)[:values], slices.Grow(c.high[:0], values)[:values]
	ok := true
	for _, stream := range [][]byte{dense, c.low, c.high} {
		if data, ok = c.readStream(stream, data); !ok {
			break
		}
	}
	if !ok || len(data) > 0 {
		return nil, ErrMalformed
	}
	low, high := c.low, c.high
	for _, b := range s.blocks {
		next := uint16(0)
		for i := range b.array {
			next += uint16(low[i]) | uint16(high[i])<<8
			b.array[i] = next
			next++
		}
		low, high = low[len(b.array):], high[len(b.array):]
	}
	return s, nil
}

// Packed returns a copy that takes the least memory, laid out in scan order.
func (s *Shard) Packed() *Shard {
	p := &Shard{present: s.present, blocks: make([]block, len(s.blocks))}
	for i := range s.blocks {
		p.blocks[i].count = s.blocks[i].count
	}
	p.allocate()
	for i, from := range s.blocks {
		switch to := &p.blocks[i]; {
		case from.count == blockSize:
		case to.words != nil:
			*to.words = *from.words
		case from.words != nil:
			appendBits(to.array[:0], from.words, int(from.count), 0)
		default:
			copy(to.array, from.array)
		}
	}
	return p
}

// allocate gives each block the memory that its count calls for, in one
// allocation of each kind. It returns the words' bytes and the arrays' total length.
func (s *Shard) allocate() (denseBytes []byte, values int) {
	denseBlocks := 0
	for _, b := range s.blocks {
		if s.count += b.count; b.count <= maxArray {
			values += int(b.count)
		} else if b.count < blockSize {
			denseBlocks++
		}
	}
	dense, arrays := make([]words, denseBlocks), make([]uint16, values)
	denseBytes = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dense))), denseBlocks*blockBytes)
	for i := range s.blocks {
		switch b := &s.blocks[i]; {
		case b.count == blockSize:
			b.words = fullWords
		case b.count > maxArray:
			b.words, dense = &dense[0], dense[1:]
		default:
			b.array, arrays = arrays[:b.count:b.count], arrays[b.count:]
		}
	}
	return denseBytes, values
}

// Validate checks what [Decode] trusts: that counts are true and arrays ascend.
func (s *Shard) Validate() error {
	for _, b := range s.blocks {
		if b.words != nil && countWords(b.words) != b.count {
			return ErrMalformed
		}
		for i := 1; i < len(b.array); i++ {
			if b.array[i-1] >= b.array[i] {
				return ErrMalformed
			}
		}
	}
	return nil
}
