package server

import (
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/link"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/store"
)

// client is one connection. Only its goroutine uses it, except where noted.
type client struct {
	server        *Server
	link          link.Link
	local, remote net.Addr
	id            int64
	since         time.Time

	input
	out       resp.Writer
	takeInput func() error // readWhileStalled, made once
	buffered  int64        // what the server has counted for this client
	// ticket covers everything that the replies in out have seen.
	ticket store.Ticket
	// unsynced is each ticket of those replies that a failure of the disk may yet undo.
	unsynced []store.Ticket
	leaving  bool

	level    access.Level
	login    *time.Timer // closes the connection unless it authenticates
	call     call
	hints    []store.Hint
	multi    *queuedCommands // set between MULTI and EXEC
	watch    keyspace.Watch
	watching bool
	blocking *blockedPop
	woken    []*blockedPop // served by the running transaction
	tracking tracking

	// CLIENT LIST and INFO read these from other goroutines.
	profile  atomic.Pointer[profile]
	commands atomic.Int64
}

// profile is what CLIENT LIST shows of a client. It is replaced, never changed.
type profile struct {
	name, library, libraryVersion string
	db                            store.Space
	protocol                      int
}

func newClient(s *Server, l link.Link, local, remote net.Addr) *client {
	c := &client{server: s, link: l, local: local, remote: remote, since: time.Now(), level: s.Access.Anonymous()}
	c.out.Protocol, c.takeInput = 2, c.readWhileStalled
	c.call = call{client: c, out: &c.out}
	c.parser.Limits.MaxRequest = int(s.MaxClientBytes)
	c.profile.Store(&profile{protocol: 2})
	return c
}

func (c *client) editProfile(edit func(*profile)) {
	p := *c.profile.Load()
	edit(&p)
	c.profile.Store(&p)
}

func (c *client) serve() {
	defer c.close()
	if c.level == access.None {
		c.login = time.AfterFunc(c.server.StallTimeout, c.link.Abort)
		defer c.login.Stop()
	}
	for !c.leaving && c.server.ctx.Err() == nil {
		requests, err := c.parse()
		c.execute(requests)
		switch {
		case err != nil && !c.leaving:
			c.refuse(err)
		case len(requests) == 0 && len(c.out.Buf) > 0:
			c.flush() // It may take in more requests, which must be answered before waiting.
		case len(requests) == 0:
			c.awaitInput()
		}
	}
	c.flush()
}

func (c *client) turnAway() {
	defer time.AfterFunc(time.Second, c.link.Abort).Stop()
	c.out.Error("ERR max number of clients reached")
	c.flush()
}

func (c *client) close() {
	// The store has undone the transaction, so a fault in one command need not end the others' service.
	if cause := recover(); cause != nil {
		c.server.Logger.Error("closing a client after a panic", "cause", cause, "stack", string(debug.Stack()))
		c.wake(errAborted)
	}
	if c.watching || c.blocking != nil {
		c.tidy(func(tx keyspace.Tx) {
			if tx.Unwatch(&c.watch); c.blocking != nil {
				tx.Unblock(&c.blocking.Waiter)
			}
		})
	}
	c.server.buffered.Add(-c.buffered)
	c.server.forget(c)
}

// tidy runs a transaction that must happen even if it has to wait for a script.
func (c *client) tidy(body func(keyspace.Tx)) {
	c.link.Linger(patience, func() {
		run := func(w store.Writer) error { body(c.server.keyspace.In(w, c.call.db)); return nil }
		if c.server.shared {
			_ = c.server.store.Derive(run) // It runs while the cluster is away, too.
		} else {
			_, _ = c.server.store.Apply(false, run)
		}
	})
}
