package calendar

import "time"

// separators may stand inside a date, and between an event's name and its date.
const separators = "-./:_"

func isSeparator(c byte) bool { return '-' <= c && c <= '/' || c == ':' || c == '_' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// writtenDate is text in the shape of a date. The day it names may not exist.
type writtenDate struct {
	prefix           string // whatever comes before the date
	separator        byte   // zero in YYYYMMDD
	year, month, day string
}

// scan reads the date that ends text: YYYYMMDD, or a year, month and day with
// the same separator twice. A digit directly before either makes it no date.
func (w *writtenDate) scan(text string) bool {
	rest, day := cutDigits(text)
	if len(day) == len("YYYYMMDD") {
		*w = writtenDate{prefix: rest, year: day[:4], month: day[4:6], day: day[6:]}
		return true
	}
	if !isField(day) || rest == "" || !isSeparator(rest[len(rest)-1]) {
		return false
	}
	separator := rest[len(rest)-1]
	rest, month := cutDigits(rest[:len(rest)-1])
	if !isField(month) || rest == "" || rest[len(rest)-1] != separator {
		return false
	}
	rest, year := cutDigits(rest[:len(rest)-1])
	w.prefix, w.separator, w.year, w.month, w.day = rest, separator, year, month, day
	return len(year) == len("YYYY")
}

func (w *writtenDate) date() (int, time.Month, int) {
	return number(w.year), time.Month(number(w.month)), number(w.day)
}

// cutDigits splits text before the run of digits that ends it.
func cutDigits(text string) (rest, digits string) {
	i := len(text)
	for i > 0 && isDigit(text[i-1]) {
		i--
	}
	return text[:i], text[i:]
}

// isField reports whether digits is as long as a month, week or day can be.
func isField(digits string) bool { return len(digits) == 1 || len(digits) == 2 }

func number(digits string) int {
	n := 0
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}
