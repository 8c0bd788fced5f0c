package main

import (
	"math/rand/v2"
	"testing"
)

func TestRandomWindows(t *testing.T) {
	for _, tc := range []struct {
		days, length, n int
		wantLengths     string
	}{
		{days: 365, length: 7, n: 15, wantLengths: "7 days"},
		{days: 365, length: 365, n: 15, wantLengths: "361–365 days"},
		{days: 40, length: 365, n: 3, wantLengths: "39–40 days"},
	} {
		windows := randomWindows(rand.New(rand.NewPCG(1, 2)), tc.days, tc.length, tc.n)
		distinct := make(map[window]bool)
		for _, w := range windows {
			distinct[w] = true
			if w.First < 0 || w.Last >= tc.days {
				t.Errorf("%+v: %s is outside the history", tc, w)
			}
		}
		if len(distinct) != tc.n || describeLengths(windows) != tc.wantLengths {
			t.Errorf("%+v: got %d different windows of %s", tc, len(distinct), describeLengths(windows))
		}
	}
}
