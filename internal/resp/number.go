package resp

import (
	"bytes"
	"math"
	"strconv"
)

// ParseInt parses an integer as strictly as Redis: text must be exactly how the
// number prints, so "+1", "01", "-0" and " 1" are all refused.
func ParseInt(text []byte) (int64, bool) {
	const maxDigits = 19 // of an int64, and too few to overflow a uint64
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > maxDigits || text[0] == '0' && (negative || len(text) > 1) {
		return 0, false
	}
	var n uint64
	for _, c := range text {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	switch {
	case negative && n <= -math.MinInt64:
		return int64(-n), true
	case !negative && n <= math.MaxInt64:
		return int64(n), true
	default:
		return 0, false
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// appendDouble spells f in the fewest digits that read back as f, with an
// exponent where Redis has one. Redis's digits are nearly always the fewest too.
func appendDouble(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case f == math.Trunc(f) && math.Abs(f) <= 1<<62:
		return strconv.AppendFloat(dst, f, 'f', 0, 64)
	}
	scientific := strconv.AppendFloat(make([]byte, 0, 32), f, 'e', -1, 64)
	mantissa, exponentText, _ := bytes.Cut(scientific, []byte("e"))
	exponent, _ := strconv.Atoi(string(exponentText))
	_, fraction, _ := bytes.Cut(mantissa, []byte("."))
	// The plain form has this many zeros after its digits or, if negative, decimals.
	scale := exponent - len(fraction)
	if -7 < scale && scale <= 7 || scale < 0 && -4 < exponent && exponent < 4 {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	dst = append(append(dst, mantissa...), 'e')
	if exponent > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}
