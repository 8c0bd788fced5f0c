package local

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"syscall"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// A session is one opening of Pebble, and all that was loaded from it.
//
// After a failed write, memory may hold what the disk lacks. The store then
// drops its session and loads another as it would after a crash, but only for
// reading. Once the disk works again, it does the same for writing. Stages and
// bitmaps belong to their session, and fail when it has ended.
type session struct {
	disk    *disk
	blobs   *blobCache
	garbage *collector
	keys    *keyTable
}

// diskError is a write that the file system failed.
type diskError struct{ cause error }

func (e diskError) Error() string {
	return "the disk failed a write, so only reads are served until it works again: " + e.cause.Error()
}

func (e diskError) Unwrap() error { return markFull(e.cause) }

func markFull(err error) error {
	if (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)) && !errors.Is(err, store.ErrDiskFull) {
		return fmt.Errorf("%w: %w", store.ErrDiskFull, err)
	}
	return err
}

var errReloaded = errors.New("the data directory was opened again meanwhile, after a fault of the disk: try again")

// wholeLog is the transaction up to which a new process replays.
const wholeLog = math.MaxUint64

// start loads the first session, which only reads if the disk takes no writes.
func (s *Store) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.load(nil, wholeLog)
	if failure, ok := errors.AsType[diskError](err); ok {
		if s.load(failure, wholeLog) != nil {
			return markFull(failure.cause)
		}
		s.refusal, err = failure, nil
	}
	if err == nil {
		s.log = newCommitLog(s.disk, s.seq, s.refusal != nil)
	}
	return err
}

// load starts a session from the last checkpoint and the log up to a transaction.
// See [home.openDisk] for refusal. After an error the disk is closed.
func (s *Store) load(refusal error, through uint64) (err error) {
	d, err := s.home.openDisk(refusal)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = d.close(errReloaded)
		}
	}()
	m, err := readManifest(d)
	if err != nil {
		return err
	}
	blobs := &blobCache{disk: d}
	s.session = &session{d, blobs, newCollector(d, blobs, m), newKeyTable(d, blobs, s.budget.cache, m.counts)}
	s.seq, s.backlog, s.checkpointErr = m.seq, backlog{}, nil
	if err := s.replay(through); err != nil {
		return err
	}
	if err := s.garbage.recover(m.nextRun); err != nil {
		return err
	}
	if refusal == nil {
		err = s.garbage.sweep()
	}
	if err == nil {
		s.shared.Store(s.session)
	}
	return err
}

// mustReload reports whether a write has failed, and the session is yet to be replaced.
func (s *Store) mustReload() bool { return s.refusal == nil && s.disk.fuse.err() != nil }

// watchDisk follows the free space, and the failure and return of the disk, until the store closes.
func (s *Store) watchDisk() {
	// maxPause keeps a disk that fails only under real work from emptying the cache all the time.
	const maxPause = time.Minute
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	pause, notBefore := time.Second, time.Time{}
	for {
		select {
		case <-s.closing:
			return
		case <-s.home.failed:
			s.stopWriting()
		case now := <-tick.C:
			if s.checkDisk(); now.Before(notBefore) {
				continue
			}
			if err := s.resumeWriting(); err != nil {
				s.logger.Error("storage", "error", err)
				pause, notBefore = min(2*pause, maxPause), time.Now().Add(pause)
			} else {
				pause = time.Second
			}
		}
	}
}

// paused runs change while no transaction or checkpoint does.
func (s *Store) paused(change func()) {
	s.checkpointing.Lock()
	defer s.checkpointing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.roomMade.Broadcast()
	change()
}

// stopWriting takes the store back to its last durable transaction, if a write has failed.
func (s *Store) stopWriting() {
	if s.shared.Load().disk.fuse.err() == nil {
		return
	}
	s.paused(func() {
		if s.mustReload() {
			s.logger.Error("storage", "error", s.disk.fuse.err())
			s.reloadToRead(s.disk.fuse.err())
		}
	})
}

// resumeWriting takes writes again if they had stopped, and the disk seems to have recovered.
func (s *Store) resumeWriting() (err error) {
	s.mu.Lock()
	refusal, unreadable := s.refusal, s.unreadable
	s.mu.Unlock()
	switch {
	case refusal == nil:
	case s.home.seemsWritable():
		s.paused(func() {
			if s.refusal == nil {
				return
			}
			if err = s.reloadToWrite(); err == nil {
				s.logger.Warn("storage: the disk takes writes again")
			}
		})
	case unreadable != nil:
		s.paused(func() { s.reloadToRead(refusal); err = s.unreadable })
	}
	return err
}

func (s *Store) reloadToRead(refusal error) {
	s.refusal, s.unreadable = refusal, s.reload(refusal)
}

func (s *Store) reloadToWrite() error {
	err := s.reload(nil)
	if err == nil {
		err = s.log.resume(s.disk)
	}
	if err != nil {
		s.reloadToRead(err)
		return err
	}
	s.refusal, s.unreadable = nil, nil
	return nil
}

// reload replaces the session, and leaves the log suspended.
func (s *Store) reload(refusal error) error {
	stored, last := s.log.suspend(cmp.Or(refusal, errReloaded))
	_ = s.disk.close(errReloaded) // It has nothing left to save.
	// Observers hear that everything has changed, rather than of each step on the way.
	observers := s.observers
	s.observers = nil
	err := s.load(refusal, stored)
	if err == nil && s.seq != stored {
		err = fmt.Errorf("%w: the log ends at transaction %d, and should at %d", store.ErrCorrupt, s.seq, stored)
	}
	// The numbers of undone transactions are never used again, since they were versions of keys.
	s.observers, s.seq = observers, last
	for space := store.Space(0); space.IsObserved(); space++ {
		s.tx.tell(store.Change{Key: space.Key(""), Cleared: true})
	}
	return err
}
