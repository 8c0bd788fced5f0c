package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// UserIDs is an array of strings and whole numbers. A number keeps every digit, however long.
type UserIDs []string

// maxOffsetDigits is as long as a number can be that is sure to be its own offset.
const maxOffsetDigits = 10

// UnmarshalJSON relies on encoding/json to have checked the syntax. It is
// several times faster than decoding each id, and this is most of a large track.
func (u *UserIDs) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return errors.New(`users must be an array, such as [42, "ada"]`)
	}
	ids := make(UserIDs, 0, bytes.Count(data, []byte(","))+1)
	for rest := skipSeparators(string(data[1:])); rest[0] != ']'; rest = skipSeparators(rest) {
		id, size, err := cutID(rest)
		if err != nil {
			return fmt.Errorf("users[%d] %w", len(ids), err)
		}
		ids, rest = append(ids, id), rest[size:]
	}
	*u = ids
	return nil
}

func skipSeparators(text string) string {
	for text[0] <= ' ' || text[0] == ',' {
		text = text[1:]
	}
	return text
}

// cutID reads the value that text begins with, and says how many bytes it took.
func cutID(text string) (id string, size int, err error) {
	if text[0] != '"' {
		size = countDigits(text)
		if next := text[size]; size == 0 || next == '.' || next == 'e' || next == 'E' {
			return "", 0, errors.New("must be a string, or a whole number of 0 or more")
		}
		return detach(text[:size]), size, nil
	}
	escaped := false
	for size = 1; text[size] != '"'; size++ {
		if text[size] == '\\' {
			escaped = true
			size++
		}
	}
	if !escaped {
		return detach(text[1:size]), size + 1, nil
	}
	quoted := text[:size+1]
	var unquoted string
	if err := json.Unmarshal([]byte(quoted), &unquoted); err != nil {
		return "", 0, err
	}
	// Decoding replaces half a surrogate pair, and so would make one user of several.
	const replacement = string(utf8.RuneError)
	if strings.Count(unquoted, replacement) > strings.Count(quoted, replacement)+strings.Count(strings.ToLower(quoted), `\ufffd`) {
		return "", 0, errors.New("has half of a surrogate pair")
	}
	return unquoted, len(quoted), nil
}

func countDigits(text string) (n int) {
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// detach copies an id that the dictionary may keep, or it would keep the whole request in memory.
func detach(id string) string {
	if len(id) <= maxOffsetDigits && countDigits(id) == len(id) && !strings.HasPrefix(id, "0") {
		return id
	}
	return strings.Clone(id)
}
