package cli

import "testing"

func TestGarbageFollowsTheCostOfCollecting(t *testing.T) {
	const mb = 1 << 20
	for name, c := range map[string]struct {
		live, withPointers uint64
		want               int
	}{
		"just started":    {0, 0, 256},
		"a year of days":  {4500 * mb, 30 * mb, 2},
		"many small keys": {1000 * mb, 700 * mb, 256},
	} {
		if got := garbagePercent(c.live, c.withPointers); got != c.want {
			t.Errorf("%s: got %d%%, want %d%%", name, got, c.want)
		}
	}
}
