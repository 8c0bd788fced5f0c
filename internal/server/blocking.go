package server

import (
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/store"
)

// blockedPop is a client's wait for an item. Whoever pushes one serves it in
// the same transaction, and wakes the client once that has ended.
type blockedPop struct {
	keyspace.Waiter
	client   *client
	deadline time.Time

	// The pusher writes these, and then sets served and sends on outcome.
	reply   resp.Writer
	ticket  store.Ticket
	served  atomic.Bool
	outcome chan error
}

func (c *client) block(names []string, deadline time.Time, take taker) {
	b := &blockedPop{client: c, deadline: deadline, reply: resp.Writer{Protocol: c.out.Protocol}, outcome: make(chan error, 1)}
	b.Serve = func(tx keyspace.Tx, name string) {
		if err := take(tx, name, &b.reply); err != nil {
			b.reply.Buf = nil
			b.reply.Error(errorText(err))
		}
		pusher := c.server.pusher
		pusher.woken = append(pusher.woken, b)
	}
	c.call.tx.Block(&b.Waiter, names)
	c.blocking = b
}

// wake tells the clients that this one's transaction served how it ended.
func (c *client) wake(err error) {
	if err != nil {
		err = errAborted
	}
	for _, b := range c.woken {
		b.ticket = c.ticket
		b.served.Store(true)
		b.outcome <- err
		b.client.link.Interrupt()
	}
	clear(c.woken)
	c.woken = c.woken[:0]
}

// awaitItem keeps reading while it waits, so that a client that hangs up stops waiting at once.
func (c *client) awaitItem() {
	b := c.blocking
	c.server.blocked.Add(1)
	defer c.server.blocked.Add(-1)
	if c.flush(); c.leaving || c.readUntil(&b.served, b.deadline) != nil {
		c.leaving = true
	}
	if !b.served.Load() && c.stopBlocking() {
		if !c.leaving && c.server.ctx.Err() == nil {
			c.out.NullArray()
		}
		return
	}
	c.blocking = nil
	if err := <-b.outcome; err != nil {
		c.out.Error(errorText(err))
		return
	}
	c.saw(b.ticket)
	c.out.Buf = append(c.out.Buf, b.reply.Buf...)
}

// stopBlocking ends the client's wait, if it has one, and reports whether that had not been served.
func (c *client) stopBlocking() (waiting bool) {
	if b := c.blocking; b != nil {
		c.blocking, waiting = nil, true
		c.tidy(func(tx keyspace.Tx) { waiting = tx.Unblock(&b.Waiter) })
	}
	return waiting
}
