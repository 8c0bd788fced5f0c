// Package export writes sets of users as CSV, JSON Lines, Parquet or Roaring.
//
// The first three have a row for each user of each set, and the same columns.
// The importer knows a file by them, and then takes its values exactly as they
// are written: NA is a user there, and 17850.0 is not 17850.
package export

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The positions of the columns. A row has either an event and a day, or a segment.
const (
	EventColumn = iota
	DayColumn
	UserColumn
	SegmentColumn
)

// Columns are the names of the columns. No other file is likely to have just these.
var Columns = []string{EventColumn: "event", DayColumn: "day", UserColumn: "user_id", SegmentColumn: "in_segment"}

var errNotText = errors.New("it is not valid UTF-8, or holds a control character")

// CheckText refuses a name or an id that a file could not carry unchanged.
func CheckText(text string) error {
	if !IsPlainASCII(text) && (!utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)) {
		return errNotText
	}
	return nil
}

// IsPlainASCII reports whether text has only printable ASCII. It looks at eight bytes at a time.
func IsPlainASCII(text string) bool {
	const eachByte = 0x0101010101010101
	var outside uint64 // has a top bit for a byte below the space or above the tilde
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64([]byte(text[:8]))
		outside |= word | (word - ' '*eachByte) | (word + eachByte)
	}
	for _, b := range []byte(text) {
		outside |= uint64(b | (b - ' ') | (b + 1))
	}
	return outside&(0x80*eachByte) == 0
}

// guard begins a CSV field that a spreadsheet could run, or a reader would trim.
const guard = "'"

// Unguard returns the text that a field of an exported CSV file stands for.
func Unguard(field string) string { return strings.TrimPrefix(field, guard) }

func needsGuard(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("=+-@＝＋－＠"+guard, first) || unicode.IsSpace(first)
}
