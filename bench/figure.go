package main

import (
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// A figure is a measured value with its unit.
type figure struct {
	value float64
	unit  *unit
}

// A unit says how figures of one kind are printed and compared.
type unit struct {
	suffixes      []string // each is step times the one before
	step          float64
	moreIsBetter  bool
	better, worse string
}

var (
	timeUnit = &unit{suffixes: []string{"ns", "µs", "ms", "s"}, step: 1000, better: "faster", worse: "slower"}
	sizeUnit = &unit{suffixes: []string{"B", "KiB", "MiB", "GiB"}, step: 1024, better: "smaller", worse: "larger"}
	rateUnit = &unit{suffixes: []string{"/s", "k/s", "M/s"}, step: 1000, moreIsBetter: true, better: "faster", worse: "slower"}
)

func duration(d time.Duration) figure { return figure{float64(d), timeUnit} }
func size(bytes int64) figure         { return figure{float64(bytes), sizeUnit} }

func rate(n int, elapsed time.Duration) figure {
	return figure{float64(n) / elapsed.Seconds(), rateUnit}
}

// median returns the middle time, or the greater of the middle two.
func median(times []time.Duration) figure {
	return duration(percentile(times, 50))
}

// percentile returns the least time that more than p percent of the times do not exceed.
func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*p/100]
}

func (f figure) String() string {
	value, i := f.value, 0
	for ; value >= f.unit.step && i < len(f.unit.suffixes)-1; i++ {
		value /= f.unit.step
	}
	return threeDigits(value) + " " + f.unit.suffixes[i]
}

// advantageOver returns how many times better f is than other.
func (f figure) advantageOver(other figure) float64 {
	if f.unit.moreIsBetter {
		return f.value / other.value
	}
	return other.value / f.value
}

// describe puts an advantage into words, such as "3× faster" or "1.1× larger".
func (u *unit) describe(advantage float64) string {
	if advantage < 1 {
		return threeDigits(1/advantage) + "× " + u.worse
	}
	return threeDigits(advantage) + "× " + u.better
}

// threeDigits rounds to three significant digits.
func threeDigits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64) // FormatFloat's output always parses
	return humanize.Commaf(rounded)
}
