package cluster

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// A process that waits for the lock asks again after a pause that grows between these.
	minLockPause, maxLockPause = 200 * time.Microsecond, 10 * time.Millisecond
	// maxEntryBytes is the most that one round adds to the log's key. More goes to blobs.
	maxEntryBytes = 64 << 10
)

// A group is transactions that share their round trips: the log is followed once
// before they run, and once it has what they saw and wrote they are done.
type group struct {
	ready, done chan struct{}
	running     sync.WaitGroup
	locked      bool  // they may write; set before ready
	err         error // set before ready if they may not run, and otherwise before done
	refused     bool
}

// rounds gathers the transactions that arrive while earlier ones are under way.
type rounds struct {
	mu               sync.Mutex // guards the fields below
	readers, writers *group
	stopped          bool

	wake     chan struct{}
	finished sync.WaitGroup
	failing  atomic.Bool // the last round could not reach the log
	// confirmed is a position that the replicas are known to have. Only the driver uses it.
	confirmed position
}

func (r *rounds) start(s *Store) {
	r.wake = make(chan struct{}, 1)
	r.finished.Go(s.drive)
}

// stop returns once every transaction that had begun is done.
func (r *rounds) stop() {
	r.mu.Lock()
	r.stopped = true
	r.mu.Unlock()
	signal(r.wake)
	r.finished.Wait()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// join waits for the next round. Unless it fails, the caller must mark itself no longer running.
func (r *rounds) join(write bool) (*group, error) {
	r.mu.Lock()
	if r.stopped {
		r.mu.Unlock()
		return nil, store.ErrClosed
	}
	waiting := &r.readers
	if write {
		waiting = &r.writers
	}
	if *waiting == nil {
		*waiting = &group{ready: make(chan struct{}), done: make(chan struct{})}
	}
	g := *waiting
	g.running.Add(1)
	r.mu.Unlock()
	signal(r.wake)
	if <-g.ready; g.refused {
		return nil, g.err
	}
	return g, nil
}

// take removes a waiting group, and adds it to groups if there is one.
func (r *rounds) take(groups []*group, waiting **group) []*group {
	r.mu.Lock()
	defer r.mu.Unlock()
	if *waiting != nil {
		groups, *waiting = append(groups, *waiting), nil
	}
	return groups
}

func (r *rounds) state() (writersWait, stopped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writers != nil, r.stopped
}

// drive runs one round after another. Readers are not held up while another process has the lock.
func (s *Store) drive() {
	r := &s.rounds
	for pause := minLockPause; ; {
		wantsLock, stopped := r.state()
		groups := r.take(nil, &r.readers)
		if len(groups) == 0 && !wantsLock {
			if stopped {
				return
			}
			<-r.wake
			continue
		}
		locked, err := s.follow(wantsLock)
		if r.failing.Store(err != nil); locked || err != nil {
			groups, pause = r.take(groups, &r.writers), minLockPause
		}
		if len(groups) > 0 {
			s.runRound(groups, locked, err)
		} else {
			time.Sleep(pause)
			pause = min(pause+pause/4, maxLockPause)
		}
	}
}

func (s *Store) runRound(groups []*group, locked bool, err error) {
	for _, g := range groups {
		g.locked, g.refused, g.err = locked, err != nil, err
		close(g.ready)
	}
	if err != nil {
		return
	}
	s.busy.Add(int32(oneIf(locked)))
	for _, g := range groups {
		g.running.Wait()
	}
	if err = s.commit(locked); err != nil {
		s.mu.Lock()
		s.stale = true
		s.mu.Unlock()
	}
	s.busy.Add(-int32(oneIf(locked)))
	for _, g := range groups {
		g.err = err
		close(g.done)
	}
}

// A batch is ops that go to the log together, and the stages that they publish.
type batch struct {
	ops    []op
	stages []*stage
}

// commit appends the round's writes, gives the lock up, and waits until the replicas have all that the round saw.
func (s *Store) commit(locked bool) error {
	s.mu.Lock()
	written, at := s.pending, s.position
	s.pending = batch{}
	s.mu.Unlock()
	if len(written.ops) > 0 {
		return s.append(at, written)
	}
	unconfirmed := s.rounds.confirmed != at
	if !unconfirmed && !locked {
		return nil
	}
	err := s.log.do(unconfirmed, "append", number(at.entries), string(at.token), "", "")
	if err == nil {
		s.rounds.confirmed = at
	}
	return err
}

func (s *Store) append(at position, written batch) error {
	var encoded []byte
	for i := range written.ops {
		encoded = written.ops[i].appendTo(encoded)
	}
	overflow := s.newStage()
	defer overflow.Close()
	stored, err := overflow.parcel(encoded, maxEntryBytes)
	if err == nil && stored.pieces.count > 0 {
		written.stages, err = append(written.stages, overflow), overflow.Flush()
	}
	if err != nil {
		return err
	}
	next := position{at.entries + 1, newToken()}
	args := []string{number(at.entries), string(at.token), string(next.token), redisnet.Binary(sealed(stored.appendTo(nil)))}
	for _, st := range written.stages {
		args = append(args, st.run.String())
	}
	if err := s.log.do(replicated, "append", args...); err != nil {
		return err
	}
	for _, st := range written.stages {
		st.handOver()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position, s.rounds.confirmed = next, next
	s.keep(entryOf(written.ops, stored, len(encoded)))
	return nil
}
