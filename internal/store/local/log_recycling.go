package local

import (
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// logRecycling can stop Pebble from writing a new log over an old one, whose
// other bytes would stay on the disk long after their keys were deleted.
type logRecycling struct {
	vfs.FS
	renewing atomic.Int32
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
