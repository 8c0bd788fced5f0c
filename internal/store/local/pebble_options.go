package local

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

func pebbleOptions(opts Options, limits budget, lock *pebble.Lock) *pebble.Options {
	o := &pebble.Options{
		FS:   orderedMarkers{opts.FS},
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

// orderedMarkers makes a new manifest's name durable before the marker file
// that points to it. Pebble syncs both names at once, which is enough only on a
// file system that keeps their order through a power loss.
type orderedMarkers struct{ vfs.FS }

func (o orderedMarkers) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(o.PathBase(name), "marker.") {
		if err := syncDirectory(o.FS, o.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return o.FS.Create(name, category)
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
