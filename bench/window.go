package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/rollcall/rollcall"
)

// The lengths of the windows that rows ask for, in days.
const (
	week  = 7
	month = 30
	year  = 365
)

// date returns the date of a population's day. Day 0 is 2019-01-01.
func date(day int) rollcall.Day {
	const daysFrom1970To2019 = 17897
	return rollcall.Day(daysFrom1970To2019 + day)
}

// A window is a run of a population's days. Both ends count.
type window struct {
	First, Last int
}

func (w window) days() int {
	return w.Last - w.First + 1
}

func (w window) String() string {
	return fmt.Sprintf("%s..%s", date(w.First), date(w.Last))
}

// parts returns the first and the last three quarters of the window. Counting
// them reads the window's data without asking for its answer.
func (w window) parts() []window {
	quarter := max(w.days()/4, 1)
	return []window{
		{w.First, max(w.Last-quarter, w.First)},
		{min(w.First+quarter, w.Last), w.Last},
	}
}

// randomWindows returns n different windows of the given length within a
// history of so many days. Where there are too few, as a year has only one
// window of 365 days, it also draws on the next shorter lengths.
func randomWindows(rng *rand.Rand, days, length, n int) []window {
	var windows []window
	for length = min(length, days); length > 0 && len(windows) < n; length-- {
		for first := range days - length + 1 {
			windows = append(windows, window{first, first + length - 1})
		}
	}
	rng.Shuffle(len(windows), func(i, j int) { windows[i], windows[j] = windows[j], windows[i] })
	return windows[:min(n, len(windows))]
}

// describeLengths gives the range of the windows' lengths, such as "361–365 days".
func describeLengths(windows []window) string {
	shortest, longest := windows[0].days(), windows[0].days()
	for _, w := range windows {
		shortest, longest = min(shortest, w.days()), max(longest, w.days())
	}
	if shortest == longest {
		return fmt.Sprintf("%d days", longest)
	}
	return fmt.Sprintf("%d–%d days", shortest, longest)
}
