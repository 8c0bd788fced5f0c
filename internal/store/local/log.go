package local

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// commitLog makes transactions durable in groups. There is no writer
// goroutine: whoever waits first writes what all have appended, and those who
// arrive meanwhile form the next group.
type commitLog struct {
	disk    *disk
	durable atomic.Uint64 // the last sequence number that is synced
	failure atomic.Pointer[error]

	mu      sync.Mutex // guards the fields below
	written sync.Cond
	groups  []logGroup // not yet written
	spare   [][]byte
	last    uint64
	writing bool
}

// logGroup is one record in Pebble.
type logGroup struct {
	data []byte // the first sequence number, then each transaction's operations
	last uint64
}

const (
	// groupBytes is where a new group starts. Pebble copies a value several times
	// when it flushes, so a long wait between syncs must not make a large one.
	groupBytes = 128 << 10
	// maxSpareGroups is how many buffers are kept for reuse.
	maxSpareGroups = 8
)

func newCommitLog(d *disk, last uint64) *commitLog {
	l := &commitLog{disk: d, last: last}
	l.written.L = &l.mu
	l.durable.Store(last)
	return l
}

// append adds the transaction that follows the last one.
func (l *commitLog) append(ops []byte) {
	l.mu.Lock()
	l.last++
	if n := len(l.groups); n == 0 || len(l.groups[n-1].data)+len(ops) > groupBytes {
		var buffer []byte
		if n := len(l.spare); n > 0 {
			buffer, l.spare = l.spare[n-1], l.spare[:n-1]
		}
		l.groups = append(l.groups, logGroup{data: appendNumbers(buffer, l.last)})
	}
	g := &l.groups[len(l.groups)-1]
	g.data, g.last = appendSized(g.data, ops), l.last
	l.mu.Unlock()
}

// err returns the log's failure. After one, memory holds writes that the disk lacks, so nothing may go on.
func (l *commitLog) err() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// wait returns once the transactions up to seq are synced.
func (l *commitLog) wait(seq uint64) error {
	if l.durable.Load() >= seq {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.durable.Load() < seq {
		switch {
		case l.err() != nil:
			return l.err()
		case l.writing:
			l.written.Wait()
		default:
			l.writeGroups()
		}
	}
	return nil
}

// writeGroups is called with mu held, and releases it while it writes.
func (l *commitLog) writeGroups() {
	groups, last := l.groups, l.last
	l.groups, l.writing = nil, true
	l.mu.Unlock()
	var err error
	for i := 0; i < len(groups) && err == nil; i++ {
		err = l.disk.write(&pebble.WriteOptions{Sync: i == len(groups)-1}, func(b *pebble.Batch) {
			_ = b.Set(numberedKey(logPrefix, groups[i].last), groups[i].data, nil)
		})
	}
	l.mu.Lock()

	l.writing = false
	for _, g := range groups {
		if len(l.spare) < maxSpareGroups && cap(g.data) <= 2*groupBytes {
			l.spare = append(l.spare, g.data[:0])
		}
	}
	if err != nil {
		failure := fmt.Errorf("writing the log failed, and the database must be opened again: %w", err)
		l.failure.Store(&failure)
	} else {
		l.durable.Store(last)
	}
	l.written.Broadcast()
}

// readLog passes each transaction after seq to apply, in order.
func readLog(d *disk, seq uint64, apply func(ops []byte) error) error {
	return d.each(numberedKey(logPrefix, seq+1), []byte{logPrefix + 1}, func(_, group []byte) error {
		in := decoder{rest: group}
		next := in.number()
		if next > seq+1 {
			in.fail()
		}
		for ; in.more(); next++ {
			if ops := in.sized(); in.err == nil && next > seq {
				if err := apply(ops); err != nil {
					return err
				}
				seq = next
			}
		}
		return in.err
	})
}
