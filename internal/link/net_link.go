package link

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// stallAfter is how long a write may block before input is taken in meanwhile.
	stallAfter = 20 * time.Millisecond
	// writePiece is how much must be read within the stall timeout.
	writePiece = 1 << 20
)

var longAgo = time.Unix(1, 0)

// netLink is a connection with a goroutine of its own.
type netLink struct {
	opts *Options
	conn net.Conn

	// A write that stalls starts a second goroutine to read.
	stall     *time.Timer
	takeInput func() error
	written   atomic.Bool
	stopped   chan struct{}
}

func (l *netLink) Read(p []byte) (int, error) {
	n, err := l.conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = l.conn.SetReadDeadline(time.Time{})
		return n, ErrInterrupted
	}
	return n, err
}

func (l *netLink) Write(p []byte, takeInput func() error) error {
	if l.takeInput = takeInput; l.stall == nil {
		l.stopped, l.stall = make(chan struct{}, 1), time.AfterFunc(time.Hour, l.readWhileStalled)
	}
	for piece := range slices.Chunk(p, writePiece) {
		l.stall.Reset(stallAfter)
		_, err := l.conn.Write(piece)
		if !l.stall.Stop() {
			l.written.Store(true)
			l.Interrupt()
			<-l.stopped
			l.written.Store(false)
			_ = l.conn.SetWriteDeadline(time.Time{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *netLink) readWhileStalled() {
	_ = l.conn.SetWriteDeadline(time.Now().Add(l.opts.StallTimeout))
	for more := true; more && !l.written.Load(); {
		err := l.takeInput()
		more = err == nil || errors.Is(err, ErrInterrupted)
	}
	l.stopped <- struct{}{}
}

func (l *netLink) Sync(ticket uint64) error { return l.opts.Sync(ticket) }

func (*netLink) Linger(_ time.Duration, work func()) { work() }

func (l *netLink) Interrupt() { _ = l.conn.SetReadDeadline(longAgo) }

// Abort does not wait, as closing a TLS connection may.
func (l *netLink) Abort() { go func() { _ = l.conn.Close() }() }
