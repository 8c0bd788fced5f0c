package server

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

const errBusy replyError = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."

// gate stands in front of the store's lock, where clients could not be told
// that a script is taking long. When one does, the gate is opened on its behalf,
// and whoever comes through is turned back.
type gate struct {
	mu   sync.Mutex
	busy atomic.Bool

	scriptRunning, stopScript atomic.Bool
}

// transact runs body in a transaction of the client's, whose replies must then wait for it.
func (c *client) transact(flags commandFlags, body func(store.Writer) error) error {
	s, g := c.server, &c.server.gate
	if s.shared { // No script runs, and clients must share their round trips.
		_, err := s.store.Apply(flags&write != 0, body)
		return err
	}
	if g.mu.Lock(); g.busy.Load() {
		g.mu.Unlock()
		return errBusy
	}
	var ticket store.Ticket
	defer func() { c.saw(ticket) }()
	if flags&scripted == 0 {
		defer g.mu.Unlock()
	} else {
		defer g.watchScript(s)()
	}
	ticket, err := s.store.Apply(flags&write != 0, body)
	return err
}

// watchScript takes over the locked gate, and returns the function that frees it.
func (g *gate) watchScript(s *Server) (done func()) {
	g.stopScript.Store(false)
	if s.ctx.Err() != nil {
		g.stopScript.Store(true)
	}
	g.scriptRunning.Store(true)
	opened := make(chan struct{})
	slow := time.AfterFunc(s.BusyAfter, func() {
		s.Logger.Warn("a script is holding up all clients; SCRIPT KILL undoes it", "running", s.BusyAfter)
		g.busy.Store(true)
		g.mu.Unlock()
		close(opened)
	})
	return func() {
		if g.scriptRunning.Store(false); slow.Stop() {
			g.mu.Unlock()
			return
		}
		<-opened
		g.busy.Store(false)
	}
}

// transactor gives the long part of a command transactions of its client's.
type transactor struct{ *client }

func (t transactor) View(read func(store.Reader) error) error {
	return t.transact(0, func(w store.Writer) error { return read(w) })
}

func (t transactor) Update(body func(store.Writer) error) error { return t.transact(write, body) }

func (t transactor) NewStage() store.Stage { return t.server.store.NewStage() }
