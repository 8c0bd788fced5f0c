// Package link runs the connections of a server whose replies wait for a disk.
// The code that serves one is written as if it could block.
//
// On Linux, plain TCP connections are coroutines of a few event loops. A loop
// serves everyone who has sent something, syncs once for all of them, and lets
// them reply. With a goroutine for each connection the same work takes a wake-up
// of some thread for nearly every request, which costs a third of the
// throughput. Other connections, and other systems, do get a goroutine each.
package link

import (
	"errors"
	"net"
	"sync"
	"time"
)

// ErrInterrupted is what Read returns after Interrupt. It may also come for no reason.
var ErrInterrupted = errors.New("interrupted")

// A Link is one connection. Only its serve function may use it, except where noted.
type Link interface {
	// Read waits for input.
	Read(p []byte) (int, error)
	// Write sends all of p, unless the peer stops reading for the stall timeout.
	// Many clients send a whole pipeline before they read, so while it is stalled it
	// calls takeInput, which should Read once, until that fails.
	Write(p []byte, takeInput func() error) error
	// Sync waits for [Options.Sync].
	Sync(ticket uint64) error
	// Linger runs work, which does not use the link, and which should hold other
	// links up for no longer than about patience.
	Linger(patience time.Duration, work func())

	// Interrupt ends the present or next Read. Any goroutine may call it.
	Interrupt()
	// Abort makes all reads and writes fail. Any goroutine may call it.
	Abort()
}

// Options configure a [Runner].
type Options struct {
	// Sync returns once a ticket, and every smaller one, is durable.
	Sync func(ticket uint64) error
	// StallTimeout is how long a peer may leave a write blocked.
	StallTimeout time.Duration
	// Blocking gives each connection a goroutine, for work that nearly always waits.
	Blocking bool
}

// A Runner runs connections.
type Runner struct {
	opts    Options
	loops   loops
	running sync.WaitGroup
}

// NewRunner returns a runner, which must be closed.
func NewRunner(opts Options) *Runner { return &Runner{opts: opts} }

// Start has serve called with the connection, and closes that afterwards. One goroutine may call it.
func (r *Runner) Start(conn net.Conn, serve func(Link)) {
	r.running.Add(1)
	if !r.opts.Blocking && r.loops.start(r, conn, serve) {
		return
	}
	go func() {
		defer r.running.Done()
		serve(&netLink{opts: &r.opts, conn: conn})
		_ = conn.Close()
	}()
}

// Close waits for every serve function to return.
func (r *Runner) Close() {
	r.running.Wait()
	r.loops.close()
}
