package local

import (
	"context"
	"errors"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// backlog is what a crash now would have to replay.
type backlog struct{ logBytes, redoCost int64 }

func (b *backlog) add(other backlog, sign int64) {
	b.logBytes += sign * other.logBytes
	b.redoCost += sign * other.redoCost
}

// maintain runs checkpoints until the store closes.
func (s *Store) maintain() {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for last := time.Now(); ; {
		select {
		case <-s.closing:
			return
		case <-s.checkpointWanted:
		case <-tick.C:
			if time.Since(last) < checkpointInterval {
				continue
			}
		}
		// A write that blew the fuse is for watchDisk to deal with.
		if err := s.checkpoint(); err != nil && !errors.As(err, new(diskError)) {
			s.logger.Error("storage", "error", err)
			select { // The cause is unlikely to be gone at once.
			case <-s.closing:
			case <-tick.C:
			}
		}
		last = time.Now()
		s.checkDisk()
		// Requests made during the checkpoint were about the keys that it has just written.
		select {
		case <-s.checkpointWanted:
		default:
		}
		s.mu.Lock()
		if s.needsCheckpoint() && s.disk.fuse.err() == nil {
			s.requestCheckpoint()
		}
		s.mu.Unlock()
	}
}

func (s *Store) checkDisk() {
	s.mu.Lock()
	needed := diskReserve + s.keys.usage.dirty
	s.mu.Unlock()
	free, known := s.home.freeBytes()
	s.diskIsLow.Store(known && free < needed)
}

func (s *Store) needsCheckpoint() bool {
	return s.keys.usage.dirty > s.budget.dirty || s.backlog.logBytes > s.budget.log || s.backlog.redoCost > maxRedoCost
}

func (s *Store) requestCheckpoint() { signal(s.checkpointWanted) }

func (s *Store) isFarBehind() bool {
	return s.keys.usage.dirty > 2*s.budget.dirty || s.backlog.logBytes > 4*s.budget.log
}

// waitForTurn holds a transaction back until a failed session is replaced, and if
// it is throttled, while checkpoints are too far behind. It is called with mu held.
func (s *Store) waitForTurn(throttle bool) error {
	for {
		switch {
		case s.closed:
			return store.ErrClosed
		case s.mustReload():
			s.roomMade.Wait()
		case !throttle || s.refusal != nil || !s.isFarBehind():
			return s.unreadable
		default:
			s.requestCheckpoint()
			if s.roomMade.Wait(); s.checkpointErr != nil {
				return s.checkpointErr
			}
		}
	}
}

// Compact implements [store.Store].
func (s *Store) Compact(ctx context.Context) error {
	if err := s.checkpoint(); err != nil {
		return err
	}
	return s.shared.Load().disk.compact(ctx)
}
