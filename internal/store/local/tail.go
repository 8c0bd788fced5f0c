package local

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// Pebble reads its log and its manifest up to the first bad checksum, takes the
// rest for a write that a crash cut short, and deletes whatever only the rest
// refers to. This file tells damage from such a torn tail beforehand.
//
// Both are blocks of 32 KiB that hold chunks. A chunk is a checksum (4 bytes), the
// length of its data (2), a type (1), and the data. In a log, the log's number (4) and
// how much of it was synced by then (8) come before the data. All are little-endian.
const (
	chunkBlock     = 32 << 10
	manifestHeader = 7
	logHeader      = 19
	typeAt         = 6
	// sector is the least that a disk writes at once.
	sector = 512
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// chunkFile is the contents of a log or a manifest.
type chunkFile struct {
	data   []byte
	header int
	number []byte // a log's, which tells its chunks from those of the log that it was written over
}

// sumMatches reports whether the chunk that starts at one place is whole if it ends at the other.
func (f chunkFile) sumMatches(start, end int) bool {
	if end > len(f.data) || end < start+f.header {
		return false
	}
	sum := crc32.Checksum(f.data[start+typeAt:end], castagnoli)
	return binary.LittleEndian.Uint32(f.data[start:]) == (sum>>15|sum<<17)+0xa282ead8
}

// chunk returns where the chunk that starts there claims to end, and whether it is whole.
func (f chunkFile) chunk(start int) (end int, whole bool) {
	if end = start + f.header; end > len(f.data) {
		return end, false
	}
	end += int(binary.LittleEndian.Uint16(f.data[start+4:]))
	fits := start%chunkBlock+end-start <= chunkBlock
	return end, fits && bytes.HasPrefix(f.data[start+manifestHeader:], f.number) && f.sumMatches(start, end)
}

// wholeUpTo returns where the whole chunks at the start of the file end.
func (f chunkFile) wholeUpTo() (at int) {
	for {
		if left := chunkBlock - at%chunkBlock; left < f.header && at+left <= len(f.data) && isZeros(f.data[at:at+left]) {
			at += left
		}
		end, whole := f.chunk(at)
		if !whole {
			return at
		}
		at = end
	}
}

func isZeros(data []byte) bool { return bytes.Equal(data, zeros[:len(data)]) }

// logDamage finds a bad chunk that a later one knows to have been synced.
func logDamage(data []byte, number uint32) (at int, damaged bool) {
	f := chunkFile{data, logHeader, binary.LittleEndian.AppendUint32(nil, number)}
	at = f.wholeUpTo()
	for start := at + 1; start+logHeader <= len(data); start++ {
		skipped := bytes.Index(data[start+manifestHeader:], f.number)
		if skipped < 0 {
			break
		}
		start += skipped
		if _, whole := f.chunk(start); whole && binary.LittleEndian.Uint64(data[start+logHeader-8:]) > uint64(at) {
			return at, true
		}
	}
	return at, false
}

// manifestDamage finds a bad chunk that a crash does not explain. A manifest only
// grows, so what did not reach the disk is past its end or reads as zeros.
func manifestDamage(data []byte) (at int, damaged bool) {
	f := chunkFile{data: data, header: manifestHeader}
	at = f.wholeUpTo()
	for end := at; end <= min(len(data), at+chunkBlock); end++ {
		if f.sumMatches(at, end) {
			return at, true // Only its length is wrong.
		}
	}
	end, _ := f.chunk(at)
	if end > len(data) {
		return at, false
	}
	for from := at; from < end; {
		to := min(from-from%sector+sector, len(data))
		if isZeros(data[from:to]) {
			return at, false
		}
		from = to
	}
	return at, true
}
