package server

import (
	"github.com/rollcall/rollcall/internal/store"
)

// reserve makes room in a reply for more bytes, if the limits allow.
func (c *call) reserve(bytes int) error {
	const framing = 32 // Without room for a length and line ends, a huge string would be copied once more.
	out := c.out
	if bytes += framing; len(out.Buf)+bytes <= max(cap(out.Buf), keptBufferBytes) {
		return nil
	}
	if int64(len(out.Buf)+bytes) > c.client.server.MaxClientBytes {
		return errBufferLimit
	}
	more := max(bytes, len(out.Buf)/4)
	if err := c.client.account(more); err != nil {
		return err
	}
	// slices.Grow would clear it all in one step, which a collection, and so every client, must wait for.
	out.Buf = append(make([]byte, 0, len(out.Buf)+more), out.Buf...)
	return nil
}

// saw notes a transaction that the replies show.
func (c *client) saw(ticket store.Ticket) {
	c.ticket = max(c.ticket, ticket)
	if n := len(c.unsynced); !c.server.SyncLater && (n == 0 || c.unsynced[n-1] != ticket) && !c.server.store.Durable(ticket) {
		c.unsynced = append(c.unsynced, ticket)
	}
}

// sync shares one wait with other clients, and then asks after each ticket, since a later one may outlive an undone one.
func (c *client) sync() (err error) {
	if len(c.unsynced) > 0 && !c.server.store.Durable(c.ticket) {
		_ = c.link.Sync(uint64(c.ticket))
	}
	for i := 0; i < len(c.unsynced) && err == nil; i++ {
		err = c.server.store.Wait(c.unsynced[i])
	}
	c.unsynced = c.unsynced[:0]
	return err
}

// flush sends the replies, once no crash can undo what they show.
func (c *client) flush() {
	if len(c.out.Buf) == 0 {
		return
	}
	if err := c.sync(); err != nil {
		c.out.Buf = c.out.Buf[:0]
		c.refuse(err)
	}
	if c.link.Write(c.out.Buf, c.takeInput) != nil {
		c.leaving = true
	}
	if c.out.Buf = c.out.Buf[:0]; cap(c.out.Buf) > 2*keptBufferBytes {
		c.out.Buf = nil
		_ = c.account(0)
	}
}
