package local

import "time"

// budget divides the memory limit. The parts add up to about three quarters of
// it, which leaves the garbage collector room to work.
type budget struct {
	cache       int64 // clean records and blobs together; see recordShare
	dirty       int64 // changed keys that start a checkpoint; writers wait at twice this
	log         int64 // log bytes that start a checkpoint; writers wait at four times this
	pebbleCache int64
	memTable    int64 // Pebble keeps two or three
}

const (
	// maxLogBytes keeps replay after a crash to a fraction of a second.
	maxLogBytes = 16 << 20
	// maxRedoCost is how many bytes the logged commands may read when they are replayed: a second or two.
	maxRedoCost = 2 << 30
	// maxMemTable does the same for Pebble's own log.
	maxMemTable = 16 << 20
	// maxDirtyBytes keeps a checkpoint, and so Close, to about a second.
	maxDirtyBytes = 256 << 20

	// recordShare limits records to a part of the cache. They are full of pointers,
	// and more of them keep the garbage collector busy in a process with little memory.
	recordShare = 4
	// filterShare does the same for the dictionary's filter.
	filterShare = 8

	// checkpointInterval is how long derived data, which has no log, may stay unsaved.
	checkpointInterval = 10 * time.Second
	// diskReserve is kept free, beyond what the next checkpoint needs, for Pebble's own work.
	diskReserve = 128 << 20
	// spaceToResume is what Pebble needs to flush its log and start another, after the disk was full.
	spaceToResume = 3 * maxMemTable
)

func divideMemory(memory int64) budget {
	return budget{
		cache:       memory * 7 / 16,
		dirty:       min(memory/12, maxDirtyBytes),
		log:         min(memory/8, maxLogBytes),
		pebbleCache: min(memory/12, 512<<20),
		memTable:    max(min(memory/32, maxMemTable), 256<<10),
	}
}
