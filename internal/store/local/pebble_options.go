package local

import (
	"fmt"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

func pebbleOptions(opts Options, limits budget, lock *pebble.Lock) *pebble.Options {
	o := &pebble.Options{
		FS:   pebbleFS{opts.FS},
		Lock: lock,
		// Part of the stored format, so it does not follow Pebble's newest.
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          limits.pebbleCache,
		MemTableSize:       uint64(limits.memTable),
		Logger:             pebbleLogger{opts.Logger},
		// The read that meets damage returns an error. Pebble's default would end the process.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	}
	// Shards are compressed already, and reading them must cost no more than a copy.
	o.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	o.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	o.EnsureDefaults()
	return o
}

// fatalError is the panic with which pebbleLogger stops Pebble.
type fatalError struct{ error }

type pebbleLogger struct{ log *slog.Logger }

func (pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.log.Error("storage", "error", fmt.Sprintf(format, args...))
}

func (pebbleLogger) Fatalf(format string, args ...any) {
	panic(fatalError{fmt.Errorf(format, args...)})
}
