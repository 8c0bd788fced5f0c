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
	group   []byte // the first sequence number, then each transaction's operations
	spare   []byte
	last    uint64
	writing bool
}

// maxSpareBytes is the largest buffer that is kept for reuse.
const maxSpareBytes = 1 << 20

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
	if len(l.group) == 0 {
		l.group = appendNumbers(l.group, l.last)
	}
	l.group = appendSized(l.group, ops)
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
			l.writeGroup()
		}
	}
	return nil
}

// writeGroup is called with mu held, and releases it while it writes.
func (l *commitLog) writeGroup() {
	group, last := l.group, l.last
	l.group, l.spare, l.writing = l.spare, nil, true
	l.mu.Unlock()
	err := l.disk.write(pebble.Sync, func(b *pebble.Batch) { _ = b.Set(numberedKey(logPrefix, last), group, nil) })
	l.mu.Lock()

	if l.writing = false; cap(group) <= maxSpareBytes {
		l.spare = group[:0]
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
