package local

import (
	"fmt"
	"log/slog"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

func pebbleOptions(d *disk) *pebble.Options {
	h := d.home
	o := &pebble.Options{
		FS:   &d.fuse,
		Lock: h.lock,
		// Part of the stored format, so it does not follow Pebble's newest.
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          h.budget.pebbleCache,
		MemTableSize:       uint64(h.budget.memTable),
		Logger:             pebbleLogger{h.Logger},
		// See [disk.awaitCompactions].
		L0StopWritesThreshold: math.MaxInt32,
		EventListener: &pebble.EventListener{
			// The read that meets damage returns an error. Pebble's default would end the process.
			DataCorruption:  func(pebble.DataCorruptionInfo) {},
			BackgroundError: d.compactionFailed,
		},
	}
	// Shards are compressed already, and reading them must cost no more than a copy.
	o.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	o.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	o.EnsureDefaults()
	return o
}

type pebbleLogger struct{ log *slog.Logger }

func (pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.log.Error("storage", "error", fmt.Sprintf(format, args...))
}

// Fatalf is left with Pebble's own bugs, since the fuse hides failed writes.
func (pebbleLogger) Fatalf(format string, args ...any) {
	panic(fmt.Errorf(format, args...))
}
