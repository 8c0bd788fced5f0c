package link

import (
	"io"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// loopLink is a connection that runs as a coroutine of a loop.
type loopLink struct {
	loop   *loop
	resume func() (_ wish, alive bool)
	yield  func(wish) bool

	waiting              bool // for an event or an interruption
	readable, hungUp     bool
	interrupted          bool
	impatient, lingering bool
	ticket               uint64
	syncErr              error
	takeover             *time.Timer

	closing sync.Mutex // keeps Abort from a descriptor that has been reused
	closed  bool
	fd      int
}

// transfer is a system call that cannot block, so the scheduler need not hear of it.
func (c *loopLink) transfer(call uintptr, p []byte, flags uintptr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(c.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	return int(n), errno
}

func (c *loopLink) Read(p []byte) (int, error) {
	if c.readable {
		c.yield(anotherTurn) // A client that never pauses must not keep the loop to itself.
	}
	for !c.interrupted && (c.readable || !c.impatient) {
		if !c.readable {
			c.yield(someEvent)
			continue
		}
		switch n, errno := c.transfer(unix.SYS_RECVFROM, p, 0); {
		case errno == unix.EAGAIN:
			c.readable = false
		case errno != 0:
			return 0, errno
		case n == 0:
			return 0, io.EOF
		default:
			// A short read has emptied the socket, and anything later is a new event.
			c.readable = n == len(p) || c.hungUp
			return n, nil
		}
	}
	c.interrupted = false
	return 0, ErrInterrupted
}

func (c *loopLink) Write(p []byte, takeInput func() error) error {
	var stalled *time.Timer
	var since time.Time
	for timeout := c.loop.runner.opts.StallTimeout; len(p) > 0; {
		switch n, errno := c.transfer(unix.SYS_SENDTO, p[:min(len(p), writePiece)], unix.MSG_NOSIGNAL); {
		case errno == 0:
			if p, since = p[n:], (time.Time{}); len(p) > 0 {
				c.yield(anotherTurn)
			}
			continue
		case errno != unix.EAGAIN:
			return errno
		case stalled == nil:
			since, stalled = time.Now(), time.AfterFunc(timeout, c.Interrupt)
			defer stalled.Stop()
		case since.IsZero():
			since = time.Now()
			stalled.Reset(timeout)
		case time.Since(since) >= timeout:
			return os.ErrDeadlineExceeded
		}
		if !c.readable || takeInput == nil {
			c.yield(someEvent)
		} else if c.takeWithoutWaiting(takeInput) != nil {
			takeInput = nil
		}
	}
	return nil
}

// takeWithoutWaiting keeps a Read from waiting for input, since the socket may become writable first.
func (c *loopLink) takeWithoutWaiting(takeInput func() error) error {
	c.impatient = true
	defer func() { c.impatient = false }()
	if err := takeInput(); err != ErrInterrupted { //nolint:errorlint // It comes straight from Read.
		return err
	}
	return nil
}

func (c *loopLink) Sync(ticket uint64) error {
	c.ticket = ticket
	c.yield(aSync)
	return c.syncErr
}

// Linger runs work on the loop's own goroutine, which is free if it is brief.
// If it is not, a timer's goroutine takes the loop over.
func (c *loopLink) Linger(patience time.Duration, work func()) {
	if c.lingering {
		work()
		return
	}
	if c.lingering = true; c.takeover == nil {
		c.takeover = time.AfterFunc(time.Hour, c.loop.run)
	}
	c.takeover.Reset(patience)
	defer func() {
		if c.lingering = false; !c.takeover.Stop() {
			c.yield(theWayBack)
		}
	}()
	work()
}

func (c *loopLink) Interrupt() { c.loop.post(letter{c, interrupted}) }

func (c *loopLink) Abort() {
	c.closing.Lock()
	defer c.closing.Unlock()
	if !c.closed {
		_ = unix.Shutdown(c.fd, unix.SHUT_RDWR)
	}
}

func (c *loopLink) close() {
	c.closing.Lock()
	defer c.closing.Unlock()
	c.closed = true
	_ = unix.Close(c.fd)
}
