package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rollcall/rollcall/internal/export"
)

// maxExactFloat is the last whole number up to which a float64 loses no digits.
const maxExactFloat = 1<<53 - 1

var (
	errEncoding    = errors.New("not valid text; name the file's encoding with --encoding, such as gbk or windows-1252")
	errBinary      = errors.New("bytes that are not text; write the column as a string")
	errControl     = errors.New("holds a control character or a line break")
	errLongValue   = fmt.Errorf("longer than %d bytes", MaxValueBytes)
	errLostDigits  = errors.New("this id was saved as a floating-point number and may have lost digits; export the column as text")
	errThousands   = errors.New("this id seems to be written with thousands separators; export the column as text")
	errFormulaCell = errors.New("a spreadsheet error, not an id")
)

var (
	// A point or a sign is required, because 12e45678 is a fine hexadecimal id.
	scientific = regexp.MustCompile(`^-?\d([.,]\d+[eE][+-]?|[eE][+-])\d{1,3}$`)
	// Points count only in 17.000, which would otherwise be cut down to 17.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(\.000|([,'\x{a0}\x{202f}]\d{3})+([.,]0+)?)$`)
)

// A userID is a number, unless its text is set.
type userID struct {
	number uint64
	text   string
}

// parseUser cleans an id that is neither missing nor padded.
func parseUser(value string) (userID, error) {
	if n, ok := canonicalNumber(value); ok {
		return userID{number: n}, nil
	}
	if err := checkText(value); err != nil {
		return userID{}, err
	}
	switch value {
	case "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!":
		return userID{}, errFormulaCell
	}
	if whole, rest := cutDigits(value); whole != "" && rest != "" {
		return parseDecorated(value, whole, rest)
	}
	return userID{text: value}, nil
}

// parseDecorated cleans an id that may be a number as a spreadsheet or a data
// frame prints one: the digits in whole, and then rest.
func parseDecorated(value, whole, rest string) (userID, error) {
	// The cheap tests keep UUIDs and addresses away from the expressions.
	mayBeScientific := len(whole) == 1 && (rest[0] == '.' || rest[0] == ',' || len(rest) <= len("e+308"))
	if mayBeScientific && strings.ContainsAny(rest[max(0, len(rest)-5):], "eE") && scientific.MatchString(value) {
		return userID{}, errLostDigits
	}
	mayBeGrouped := rest == ".000" || rest[0] == ',' || rest[0] == '\'' || rest[0] >= utf8.RuneSelf
	if mayBeGrouped && thousands.MatchString(value) {
		return userID{}, errThousands
	}
	if mark := strings.TrimRight(rest, "0"); mark == rest || mark != "." && mark != "," || whole[0] == '0' && whole != "0" {
		return userID{text: value}, nil
	}
	n, ok := canonicalNumber(whole)
	if !ok || n > maxExactFloat {
		return userID{}, errLostDigits
	}
	return userID{number: n}, nil
}

// canonicalNumber reads a decimal without sign or leading zeros that fits a uint64.
func canonicalNumber(s string) (uint64, bool) {
	const largest = "18446744073709551615"
	if s == "" || s[0] == '0' && s != "0" || len(s) > len(largest) || len(s) == len(largest) && s > largest {
		return 0, false
	}
	var n uint64
	for i := range len(s) {
		if !isDigit(s[i]) {
			return 0, false
		}
		n = n*10 + uint64(s[i]-'0')
	}
	return n, true
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

// isMissing knows how databases and data frames write "no value". Letter case
// matters, since Nan and Na are also names of people.
func isMissing(value string) bool {
	switch value {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "Null", "NaN", "nan", "None", `\N`:
		return true
	}
	return false
}

// parseName cleans the name of an event or a segment. Accents are composed,
// as a keyboard types them in a query.
func parseName(value string) (string, error) {
	return norm.NFC.String(value), checkText(value)
}

func checkText(value string) error {
	if len(value) > MaxValueBytes {
		return errLongValue
	}
	switch {
	case export.IsPlainASCII(value):
		return nil
	case isMisdecoded(value):
		return errEncoding
	case strings.ContainsFunc(value, unicode.IsControl):
		return errControl
	}
	return nil
}

// isMisdecoded finds invalid UTF-8, and the mark that a decoder leaves in place of invalid input.
func isMisdecoded(value string) bool { return strings.ContainsRune(value, utf8.RuneError) }

// trim removes padding. That includes the NULs of fixed-width exports, and the
// byte-order mark that a file brings along when it is appended to another.
func trim(value string) string {
	if value == "" || isVisibleASCII(value[0]) && isVisibleASCII(value[len(value)-1]) {
		return value
	}
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' })
}

func isDigit(b byte) bool        { return b-'0' <= 9 }
func isVisibleASCII(b byte) bool { return b-'!' <= '~'-'!' }
