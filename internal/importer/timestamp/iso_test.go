package timestamp

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestISOShortcutAgreesWithTheCursor(t *testing.T) {
	p, err := NewParser(time.FixedZone("", 5*3600), Unknown, "")
	if err != nil {
		t.Fatal(err)
	}
	rng, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		value := []byte([]string{"2020-02-29", "2020-12-31 23:59:59", "2020-12-31T20:00:00.25Z"}[rng.IntN(3)])
		value[rng.IntN(len(value))] = "01239-: TZ."[rng.IntN(11)]
		day, ok := p.parseISO(string(value))
		if !ok {
			continue
		}
		// Slashes keep the same time from the shortcut.
		taken, value[4], value[7] = taken+1, '/', '/'
		if reading, err := p.Parse(string(value)); err != nil || reading.IfDayFirst != day {
			t.Fatalf("%s: the shortcut gives %s, and the cursor %v, %v", value, day, reading, err)
		}
	}
	if taken < 1000 {
		t.Errorf("the shortcut took only %d values", taken)
	}
}
