package delimited

import (
	"encoding/binary"
	"math/bits"
)

const (
	wordBytes = 8
	eachByte  = 0x0101010101010101
	lowBits   = 0x7f * eachByte
)

// readPlainFields is a shortcut through readFields, eight bytes at a time, for a
// separator of one byte. It declines a row with a field that begins with a
// quote or a space, and one that nears the end of the text.
func (s *Scanner) readPlainFields() bool {
	text, separator := s.text, s.separator[0]
	fields, start := s.row.Fields, s.pos
	for at := start; at+wordBytes <= len(text); at += wordBytes {
		word := binary.LittleEndian.Uint64([]byte(text[at : at+wordBytes]))
		for found := matches(word, separator) | matches(word, '\n') | matches(word, '\r'); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			if text[start] == '"' || text[start] == ' ' || len(fields) == MaxColumns {
				return false
			}
			if fields, start = append(fields, text[start:end]), end+1; text[end] != separator {
				s.row.Fields, s.pos = fields, end
				return true
			}
		}
	}
	return false
}

// matches sets the top bit of each byte of word that equals c, and no other.
func matches(word uint64, c byte) uint64 {
	differences := word ^ uint64(c)*eachByte
	return ^(differences&lowBits + lowBits | differences | lowBits)
}
