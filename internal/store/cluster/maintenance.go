package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// pollInterval is how soon an idle process learns of others' writes, and lets go of an old tree.
	pollInterval = 250 * time.Millisecond
	// renewInterval is a quarter of the lock's life.
	renewInterval = 500 * time.Millisecond

	// The log is folded at a size between these, and writers wait at twice the larger.
	minFoldBytes, maxFoldBytes = 1 << 20, 8 << 20
	// foldAge is how long a smaller log waits.
	foldAge = 10 * time.Second
	// foldRest follows a fold that failed, which is costly and likely to fail again.
	foldRest = 2 * time.Second
	// replicaGrace is longer than Redis lets a replica be away and still take over.
	replicaGrace = 10 * time.Minute
)

// ErrBacklog reports a write that was refused because the log cannot be folded.
var ErrBacklog = fmt.Errorf("%w for writes until its log can be folded", redisnet.ErrUnreachable)

// A failure is an error, and when it happened.
type failure struct {
	err error
	at  time.Time
}

// maintain does this process's share of the upkeep until ctx ends.
func (s *Store) maintain(ctx context.Context) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for failing := false; ; {
		wantsFold := s.wantsFold
		if failing {
			wantsFold = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-wantsFold:
			if !s.foldIsLarge() {
				continue
			}
		}
		err := s.tidy(routine)
		if err != nil && !failing && ctx.Err() == nil && !errors.Is(err, errMoved) {
			s.Logger.Error("keeping up the store", "error", err)
		}
		failing = err != nil
	}
}

// renewRights keeps the lock through a long transaction, and the claim through a long fold.
func (s *Store) renewRights(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewInterval):
		}
		if s.busy.Load() > 0 {
			_ = s.log.do(hinted, "renew") // If they lapse, the compare-and-set tells.
		}
	}
}

func (s *Store) foldIsLarge() bool { return s.backlog.Load() >= s.foldAt.Load() }

// paceFolds lets the log grow with what a fold has to rewrite.
func (s *Store) paceFolds(written int64) {
	s.foldAt.Store(min(max(written, minFoldBytes), maxFoldBytes))
}

// urge says which chores are due.
type urge uint8

const (
	routine urge = iota
	leaving      // the private indexes are shared too
	compacting
)

// tidy follows the log, and does the chores that are due.
func (s *Store) tidy(urge urge) error {
	all := urge == compacting
	s.tidying.Lock()
	defer s.tidying.Unlock()
	var (
		due      chores
		age      time.Duration
		shareDue bool
	)
	look := func(*tx) error {
		due, age, shareDue = s.chores, 0, s.private.isDue(urge > routine, s.Memory)
		if len(s.entries) > 0 {
			age = max(time.Since(s.entries[0].time()), 1)
		}
		return nil
	}
	err := s.transact(false, look)
	if err == nil && shareDue {
		if err = s.share(); err == nil {
			err = s.transact(false, look)
		}
	}
	fold := age > foldAge || s.foldIsLarge() || (all && age > 0)
	if err != nil || (!fold && due == chores{}) {
		return err
	}
	// While the log is the only copy of recent writes, a stale replica that takes over any other node loses nothing.
	if !all && age < replicaGrace && s.backlog.Load() < maxFoldBytes {
		if lacks, err := s.router.LacksReplica(); lacks || err != nil {
			return err
		}
	}
	// Deleting comes first, since a fold may need the room.
	if err = s.deleteUnused(due); err != nil || !fold {
		return err
	}
	if last := s.foldFailure.Load(); last != nil && !all && time.Since(last.at) < foldRest {
		return last.err
	}
	if fold, err = s.fold(); err != nil && !errors.Is(err, errMoved) {
		s.foldFailure.Store(&failure{err, time.Now()})
	}
	if !fold {
		time.Sleep(pollInterval / 8) // Another process may be at it.
		return err
	}
	s.foldFailure.Store(nil)
	// One look finds the new tree, and the next moves the lease on to it.
	for range 2 {
		if err := s.transact(false, look); err != nil {
			return err
		}
	}
	return s.deleteUnused(due)
}

func (s *Store) deleteUnused(due chores) (err error) {
	if due.abandonedRuns {
		err = s.sweep()
	}
	if due.garbage && err == nil {
		err = s.collect()
	}
	return err
}

// waitForRoom holds a writer back while the log is full, and refuses it if folding has just failed.
func (s *Store) waitForRoom() error {
	const pause = 5 * time.Millisecond
	for waited := time.Duration(0); s.backlog.Load() > 2*maxFoldBytes; waited += pause {
		if last := s.foldFailure.Load(); last != nil && time.Since(last.at) < 2*foldRest {
			return fmt.Errorf("%w: %w", ErrBacklog, last.err)
		}
		if waited > s.Timeout {
			return fmt.Errorf("%w: is a node down?", ErrBacklog)
		}
		time.Sleep(pause)
	}
	return nil
}

// Compact implements [store.Store]. Blobs that another process may be reading are left for later.
func (s *Store) Compact(ctx context.Context) error {
	for target := uint64(unknown); ctx.Err() == nil; {
		if err := s.tidy(compacting); err != nil && !errors.Is(err, errMoved) {
			return err
		}
		s.mu.Lock()
		target = min(target, s.position.entries)
		folded := s.manifest.base >= target
		s.mu.Unlock()
		if folded {
			return nil
		}
	}
	return ctx.Err()
}

var _ store.Store = (*Store)(nil)
