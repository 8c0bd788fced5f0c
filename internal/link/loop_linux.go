package link

import (
	"errors"
	"iter"
	"net"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// loops is a runner's event loops, which start with its first connection.
type loops struct {
	all  []*loop
	next int
}

// start reports whether a loop took the connection.
func (ls *loops) start(r *Runner, conn net.Conn, serve func(Link)) bool {
	socket, plain := conn.(*net.TCPConn)
	if !plain {
		return false
	}
	// The other half of the cores is for queries, checkpoints and the kernel.
	if len(ls.all) < max(1, runtime.GOMAXPROCS(0)/2) {
		l, err := newLoop(r)
		if err != nil {
			return false
		}
		ls.all = append(ls.all, l)
	}
	fd, err := duplicate(socket)
	if err != nil {
		return false
	}
	ls.next++
	c := &loopLink{loop: ls.all[ls.next%len(ls.all)], fd: fd, readable: true}
	_ = socket.Close() // Go's own poller would be woken for every request otherwise.
	c.resume, _ = iter.Pull(func(yield func(wish) bool) {
		c.yield = yield
		serve(c)
	})
	c.loop.post(letter{c, arrived})
	return true
}

func duplicate(socket *net.TCPConn) (fd int, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, err)
}

func (ls *loops) close() {
	for _, l := range ls.all {
		l.post(letter{news: closing})
		<-l.closed
	}
}

// loop runs links one at a time. Its fields belong to the goroutine in run, or
// to the link that this has resumed, except where noted.
type loop struct {
	runner      *Runner
	epoll, bell int // the bell is an eventfd that ends a wait
	closed      chan struct{}

	links   map[int32]*loopLink
	ready   []*loopLink // from readyAt on
	readyAt int
	syncing []*loopLink
	ticket  uint64 // covers all of those
	events  [256]unix.EpollEvent

	mu       sync.Mutex // guards the fields below
	inbox    []letter
	sleeping bool
}

// A letter is how other goroutines reach a loop.
type letter struct {
	link *loopLink
	news news
}

type news uint8

const (
	arrived news = iota
	interrupted
	returned // from lingering
	closing
)

// A wish is why a link gives way.
type wish uint8

const (
	anotherTurn wish = iota
	someEvent
	aSync
	// theWayBack is the wish of a link that lingered for so long that another goroutine took the loop over.
	theWayBack
)

func newLoop(r *Runner) (*loop, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	l := &loop{runner: r, epoll: epoll, links: make(map[int32]*loopLink), closed: make(chan struct{})}
	if l.bell, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK); err != nil {
		return nil, errors.Join(err, unix.Close(epoll))
	}
	if err := l.watch(l.bell); err != nil {
		return nil, errors.Join(err, unix.Close(epoll), unix.Close(l.bell))
	}
	go l.run()
	return l, nil
}

func (l *loop) watch(fd int) error {
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLOUT | unix.EPOLLRDHUP | unix.EPOLLET, Fd: int32(fd)}
	return unix.EpollCtl(l.epoll, unix.EPOLL_CTL_ADD, fd, &event)
}

func (l *loop) post(m letter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inbox = append(l.inbox, m); l.sleeping {
		// Every write is an edge, so the bell never has to be read.
		l.sleeping = false
		_, _ = unix.Write(l.bell, []byte{1, 0, 0, 0, 0, 0, 0, 0})
	}
}

func (l *loop) run() {
	for l.runReady() {
		if len(l.syncing) > 0 {
			// Those whom the last turns woke can share this sync.
			if l.readInbox(); !l.runReady() {
				return
			}
			if l.sync(); !l.runReady() {
				return
			}
		}
		if l.poll(); l.readInbox() {
			_, _ = unix.Close(l.epoll), unix.Close(l.bell)
			close(l.closed)
			return
		}
	}
}

// runReady gives a turn to each link that is ready now. It reports whether this goroutine still runs the loop.
func (l *loop) runReady() (stillMine bool) {
	for end := len(l.ready); l.readyAt < end; {
		c := l.ready[l.readyAt]
		l.ready[l.readyAt] = nil
		l.readyAt++
		switch wish, alive := c.resume(); {
		case !alive:
			delete(l.links, int32(c.fd))
			c.close()
			l.runner.running.Done()
		case wish == theWayBack:
			l.post(letter{c, returned})
			return false
		case wish == someEvent:
			c.waiting = true
		case wish == aSync:
			l.syncing, l.ticket = append(l.syncing, c), max(l.ticket, c.ticket)
		default:
			l.ready = append(l.ready, c)
		}
	}
	l.ready, l.readyAt = l.ready[:copy(l.ready, l.ready[l.readyAt:])], 0
	return true
}

func (l *loop) sync() {
	err := l.runner.opts.Sync(l.ticket)
	for _, c := range l.syncing {
		c.syncErr = err
	}
	l.ready = append(l.ready, l.syncing...)
	clear(l.syncing)
	l.syncing = l.syncing[:0]
}

// poll takes in the sockets' events, and sleeps for one if there is nothing else to do.
func (l *loop) poll() {
	timeout := 0
	l.mu.Lock()
	if l.sleeping = len(l.ready)+len(l.syncing)+len(l.inbox) == 0; l.sleeping {
		timeout = -1
	}
	l.mu.Unlock()
	n, _ := unix.EpollWait(l.epoll, l.events[:], timeout) // It fails only when a signal arrives.
	for _, event := range l.events[:max(n, 0)] {
		if c := l.links[event.Fd]; c != nil {
			c.hungUp = c.hungUp || event.Events&(unix.EPOLLRDHUP|unix.EPOLLHUP|unix.EPOLLERR) != 0
			c.readable = c.readable || c.hungUp || event.Events&unix.EPOLLIN != 0
			l.wake(c)
		}
	}
}

func (l *loop) wake(c *loopLink) {
	if c.waiting {
		c.waiting, l.ready = false, append(l.ready, c)
	}
}

func (l *loop) readInbox() (closed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range l.inbox {
		switch m.news {
		case arrived:
			l.links[int32(m.link.fd)], l.ready = m.link, append(l.ready, m.link)
			if l.watch(m.link.fd) != nil {
				m.link.hungUp = true
				m.link.Abort()
			}
		case interrupted:
			m.link.interrupted = true
			l.wake(m.link)
		case returned:
			l.ready = append(l.ready, m.link)
		case closing:
			closed = true
		}
	}
	clear(l.inbox)
	l.inbox, l.sleeping = l.inbox[:0], false
	return closed
}
