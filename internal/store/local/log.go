package local

import (
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollcall/rollcall/internal/store"
)

// commitLog makes transactions durable in groups. There is no writer
// goroutine: whoever waits first writes what all have appended, and those who
// arrive meanwhile form the next group.
type commitLog struct {
	durable    atomic.Uint64 // the last sequence number that is synced or undone
	lastUndone atomic.Uint64

	mu      sync.Mutex // guards the fields below
	written sync.Cond
	disk    *disk
	groups  []logGroup // not yet written
	spare   [][]byte
	last    uint64
	writing bool

	failure error // of a write; none may follow it
	undone  []undoneSpan
	// While suspended, the log ends at stored. It is given only expiry, which can be done again.
	suspended bool
	stored    uint64
}

// undoneSpan is transactions that never became durable.
type undoneSpan struct {
	first, last uint64
	why         error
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

func newCommitLog(d *disk, last uint64, suspended bool) *commitLog {
	l := &commitLog{disk: d, last: last, suspended: suspended, stored: last}
	l.written.L = &l.mu
	l.durable.Store(last)
	return l
}

// append adds the transaction that follows the last one.
func (l *commitLog) append(ops []byte) {
	l.mu.Lock()
	if l.last++; l.suspended {
		l.durable.Store(l.last)
		l.mu.Unlock()
		return
	}
	if n := len(l.groups); n == 0 || len(l.groups[n-1].data)+len(ops) > groupBytes {
		var buffer []byte
		if n := len(l.spare); n > 0 {
			buffer, l.spare = l.spare[n-1], l.spare[:n-1]
		}
		l.groups = append(l.groups, logGroup{data: store.AppendNumbers(buffer, l.last)})
	}
	g := &l.groups[len(l.groups)-1]
	g.data, g.last = store.AppendSized(g.data, ops), l.last
	l.mu.Unlock()
}

// isDurable reports whether wait would succeed at once.
func (l *commitLog) isDurable(seq uint64) bool {
	return l.durable.Load() >= seq && (seq > l.lastUndone.Load() || l.wait(seq) == nil)
}

// wait returns once the transactions up to seq are synced, or with an error if that one never will be.
func (l *commitLog) wait(seq uint64) error {
	if l.durable.Load() >= seq && seq > l.lastUndone.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.durable.Load() < seq {
		switch {
		case l.failure != nil:
			return l.failure
		case l.writing:
			l.written.Wait()
		default:
			l.writeGroups()
		}
	}
	for _, span := range l.undone {
		if span.first <= seq && seq <= span.last {
			return span.why
		}
	}
	return nil
}

// writeGroups is called with mu held, and releases it while it writes.
func (l *commitLog) writeGroups() {
	d, groups, last := l.disk, l.groups, l.last
	l.groups, l.writing = nil, true
	l.mu.Unlock()
	var err error
	for i := 0; i < len(groups) && err == nil; i++ {
		err = d.write(&pebble.WriteOptions{Sync: i == len(groups)-1}, func(b *pebble.Batch) {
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
		l.failure = err
		d.fuse.try(func() error { return err }) // In case it was not the file system's.
	} else {
		l.durable.Store(last)
	}
	l.written.Broadcast()
}

// suspend gives up on whatever is not durable. It returns the last transaction on the disk, and the last number used.
func (l *commitLog) suspend(why error) (stored, last uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.writing {
		l.written.Wait()
	}
	if !l.suspended {
		l.suspended, l.stored, l.groups, l.failure = true, l.durable.Load(), nil, nil
		if l.last > l.stored {
			l.undone = append(l.undone, undoneSpan{l.stored + 1, l.last, why})
			l.lastUndone.Store(l.last)
			l.last++ // A ticket for those who come next, which is not undone.
			l.durable.Store(l.last)
		}
	}
	return l.stored, l.last
}

// resume goes on writing, after an empty transaction for each number that was
// given up. Those replace whatever part of the failed write reached the disk.
func (l *commitLog) resume(d *disk) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := d.write(pebble.Sync, func(b *pebble.Batch) {
		_ = b.DeleteRange(numberedKey(logPrefix, l.stored+1), []byte{logPrefix + 1}, nil)
		if l.last > l.stored {
			_ = b.Set(numberedKey(logPrefix, l.last), append(store.AppendNumbers(nil, l.stored+1), make([]byte, l.last-l.stored)...), nil)
		}
	})
	l.disk, l.suspended = d, err != nil
	return err
}

// readLog passes each transaction after seq and up to through to apply, in order.
func readLog(d *disk, seq, through uint64, apply func(ops []byte) error) error {
	return d.each(numberedKey(logPrefix, seq+1), []byte{logPrefix + 1}, func(_, group []byte) error {
		in := newDecoder(group)
		next := in.Number()
		if next > seq+1 && seq < through {
			in.Fail()
		}
		for ; in.More() && next <= through; next++ {
			if ops := in.Sized(); in.Err == nil && next > seq {
				if err := apply(ops); err != nil {
					return err
				}
				seq = next
			}
		}
		return in.Err
	})
}
