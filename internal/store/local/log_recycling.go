package local

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// logRecycling can stop Pebble from writing a new log over an old one, whose
// other bytes would stay on the disk long after their keys were deleted.
type logRecycling struct {
	vfs.FS
	renewing atomic.Int32

	mu       sync.Mutex // guards the fields below
	opened   bool
	replayed []string
}

// Remove keeps the logs that were replayed until Pebble has made the next, so that
// no crash leaves a directory without one. See [home.checkNothingIsMissing].
func (l *logRecycling) Remove(name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened && strings.HasSuffix(name, ".log") {
		l.replayed = append(l.replayed, name)
		return nil
	}
	return l.FS.Remove(name)
}

func (l *logRecycling) removeReplayed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.opened = true
	for _, name := range l.replayed {
		_ = l.FS.Remove(name) // The next opening tries again.
	}
}

func (l *logRecycling) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if l.renewing.Load() == 0 {
		return l.FS.ReuseForWrite(old, name, category)
	}
	if err := l.Remove(old); err != nil {
		return nil, err
	}
	return l.Create(name, category)
}

// renew replaces the log in use, and each that waits to be used again, with an empty file.
func (l *logRecycling) renew(db *pebble.DB, options *pebble.Options) error {
	l.renewing.Add(1)
	defer l.renewing.Add(-1)
	// Each flush takes the oldest of the logs that wait, and Pebble keeps one more than this threshold.
	for range options.MemTableStopWritesThreshold + 2 {
		if err := db.Flush(); err != nil {
			return err
		}
		db.TestOnlyWaitForCleaning()
	}
	return nil
}
