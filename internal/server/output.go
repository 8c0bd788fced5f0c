package server

import "slices"

// reserve makes room in a reply for more bytes, if the limits allow.
func (c *call) reserve(bytes int) error {
	out := c.out
	if len(out.Buf)+bytes <= max(cap(out.Buf), keptBufferBytes) {
		return nil
	}
	if int64(len(out.Buf)+bytes) > c.client.server.MaxClientBytes {
		return errBufferLimit
	}
	if err := c.client.account(max(bytes, len(out.Buf)/4)); err != nil {
		return err
	}
	out.Buf = slices.Grow(out.Buf, bytes)
	return nil
}

// flush sends the replies, once no crash can undo what they show.
func (c *client) flush() {
	if len(c.out.Buf) == 0 {
		return
	}
	if !c.server.SyncLater && !c.server.store.Durable(c.ticket) {
		if err := c.link.Sync(uint64(c.ticket)); err != nil {
			c.out.Buf = c.out.Buf[:0]
			c.refuse(err)
		}
	}
	if c.link.Write(c.out.Buf, c.takeInput) != nil {
		c.leaving = true
	}
	if c.out.Buf = c.out.Buf[:0]; cap(c.out.Buf) > 2*keptBufferBytes {
		c.out.Buf = nil
		_ = c.account(0)
	}
}
