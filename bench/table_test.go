package main

import (
	"strings"
	"testing"
	"time"
)

func TestCells(t *testing.T) {
	times := func(ours, theirs time.Duration) outcome {
		return outcome{rollcall: duration(ours), baseline: duration(theirs)}
	}
	fiveMilliseconds := asGoodAs(duration(5 * time.Millisecond))
	short := times(time.Millisecond, time.Second)
	short.fellShort = true
	for _, tc := range []struct {
		outcome outcome
		target  target
		want    string
	}{
		{times(1234, 16*time.Millisecond), timesBetter(1000), "1.23 µs|16 ms|13,000× faster|1,000× faster|met"},
		{times(20, 10), timesBetter(3), "20 ns|10 ns|2× slower|3× faster|MISSED"},
		{times(time.Millisecond, time.Second), fiveMilliseconds, "1 ms|1 s|1,000× faster|at most 5 ms|met"},
		{times(6*time.Millisecond, time.Minute), fiveMilliseconds, "6 ms|60 s|10,000× faster|at most 5 ms|MISSED"},
		{times(10, 10), timesBetter(1), "10 ns|10 ns|1× faster|no slower|met"},
		{times(20, 10), target{}, "20 ns|10 ns|2× slower|none|shown"},
		{short, fiveMilliseconds, "1 ms|1 s|1,000× faster|at most 5 ms|MISSED"},
		{
			outcome{rollcall: size(1050 << 20), baseline: size(1000 << 20)},
			atMostTimesWorse(1.1), "1.03 GiB|1,000 MiB|1.05× larger|at most 1.1× larger|met",
		},
		{
			outcome{rollcall: rate(9e6, time.Second), baseline: rate(6e6, 2*time.Second)},
			asGoodAs(rate(10e6, time.Second)), "9 M/s|3 M/s|3× faster|at least 10 M/s|MISSED",
		},
	} {
		cells := result{outcome: tc.outcome, target: tc.target}.cells()
		if got := strings.Trim(strings.Join(cells, "|"), "|"); got != tc.want {
			t.Errorf("got  %s\nwant %s", got, tc.want)
		}
	}
}
