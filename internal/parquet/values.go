package parquet

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"
)

const (
	secondsPerDay = 24 * 60 * 60
	// The widest decimals in use have 256 bits and 76 digits.
	maxDecimalBytes, maxDecimalScale = 32, 76
	uuidBytes                        = 16
	// null stands in a list of indexes for a row without a value.
	null = -1
)

// stored is values as a page or a dictionary has them: byte arrays as texts, and all else as bits.
type stored struct {
	numbers []int64
	texts   []string
}

func (s stored) len() int { return len(s.numbers) + len(s.texts) }

// Values are one column's values in consecutive rows. They never change.
type Values struct {
	*Column
	stored
	indexes []int32 // of each row's value
}

// Len returns the number of rows.
func (v *Values) Len() int { return len(v.indexes) }

// Cut removes the first n rows, and returns them.
func (v *Values) Cut(n int) Values {
	head := *v
	head.indexes, v.indexes = v.indexes[:n], v.indexes[n:]
	return head
}

// Natural returns a row of an integer column, unless it is null or negative.
func (v *Values) Natural(row int) (n uint64, ok bool) {
	i := v.indexes[row]
	switch {
	case i == null:
		return 0, false
	case v.meaning == unsigned && v.physical == format.Int32:
		return uint64(uint32(v.numbers[i])), true
	}
	return uint64(v.numbers[i]), v.numbers[i] >= 0 || v.meaning == unsigned
}

// Seconds returns a row of a time column as seconds from 1970, unless it is null.
func (v *Values) Seconds(row int) (seconds int64, ok bool) {
	i := v.indexes[row]
	if i == null {
		return 0, false
	}
	n := v.numbers[i]
	if v.meaning == date {
		return int64(int32(n)) * secondsPerDay, true
	}
	if seconds = n / v.perSec; n%v.perSec < 0 {
		seconds--
	}
	return seconds, true
}

// Text returns a row as a CSV file would have it. A null is empty.
func (v *Values) Text(row int) string {
	switch i := v.indexes[row]; {
	case i == null:
		return ""
	case v.holdsBytes():
		return v.bytesText(v.texts[i])
	case v.IsTime():
		seconds, _ := v.Seconds(row)
		return time.Unix(seconds, 0).UTC().Format([...]string{date: time.DateOnly, instant: time.RFC3339, wallClock: time.DateTime}[v.meaning])
	case v.meaning == unsigned:
		n, _ := v.Natural(row)
		return strconv.FormatUint(n, 10)
	default:
		return v.numberText(v.numbers[i])
	}
}

func (c *Column) bytesText(b string) string {
	switch {
	case c.meaning == uuid && len(b) == uuidBytes:
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case c.meaning == decimal && len(b) > 0 && len(b) <= maxDecimalBytes:
		n := new(big.Int).SetBytes([]byte(b))
		if int8(b[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return c.decimalText(n)
	}
	return b
}

func (c *Column) numberText(n int64) string {
	switch {
	case c.physical == format.Boolean:
		return strconv.FormatBool(n != 0)
	case c.physical == format.Float:
		return floatText(float64(math.Float32frombits(uint32(n))), 32, 1<<24)
	case c.physical == format.Double:
		return floatText(math.Float64frombits(uint64(n)), 64, 1<<53)
	case c.meaning == decimal:
		return c.decimalText(big.NewInt(n))
	}
	return strconv.FormatInt(n, 10)
}

// floatText shows by an exponent that a number is too large to have kept all of its digits.
func floatText(f float64, bits int, firstInexact float64) string {
	if math.Abs(f) >= firstInexact {
		return strconv.FormatFloat(f, 'e', -1, bits)
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

func (c *Column) decimalText(unscaled *big.Int) string {
	scale := min(max(c.scale, 0), maxDecimalScale)
	if scale == 0 { // Some warehouses have no other kind of integer.
		return unscaled.String()
	}
	n := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
	if n.IsInt() {
		scale = 0
	}
	return n.FloatString(scale)
}
