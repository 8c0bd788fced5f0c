package server

import (
	"bytes"
	"errors"
	"strings"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/keyspace"
)

func transactionCommands() []command {
	const control = unqueued | noScript | whileBusy
	return []command{
		{"multi", 1, control | local, noKeys, multi},
		{"exec", 1, unqueued | noScript | local, noKeys, exec},
		{"discard", 1, control | local, noKeys, discard},
		{"watch", -2, control, allKeys, watch},
		{"unwatch", 1, noScript, noKeys, unwatch},
	}
}

// queuedCommands is a transaction between MULTI and EXEC.
type queuedCommands struct {
	requests []request
	flags    commandFlags // of all of them
	bytes    int64
	refused  bool // one could not be queued
}

func multi(c *call) error {
	if c.client.multi != nil {
		return replyError("ERR MULTI calls can not be nested")
	}
	c.client.multi = new(queuedCommands)
	return c.replyOK(nil)
}

func (c *client) enqueue(r request) {
	size, m := 0, c.multi
	for _, arg := range r.args {
		size += len(arg) + argOverhead
	}
	if m.bytes+int64(size) > c.server.MaxClientBytes || c.account(size) != nil {
		m.refused = true
		c.out.Error(errorText(errBufferLimit))
		return
	}
	if !m.refused {
		args := make([][]byte, len(r.args))
		for i, arg := range r.args {
			args[i] = bytes.Clone(arg)
		}
		r.args = args
		m.requests, m.flags, m.bytes = append(m.requests, r), m.flags|r.flags, m.bytes+int64(size)
	}
	c.out.Simple("QUEUED")
}

func discard(c *call) error {
	if c.client.multi == nil {
		return replyError("ERR DISCARD without MULTI")
	}
	c.client.discard()
	return c.replyOK(nil)
}

func (c *client) discard() {
	if c.multi = nil; c.watching {
		c.tidy(func(tx keyspace.Tx) { c.unwatch(tx) })
	}
}

func (c *client) unwatch(tx keyspace.Tx) (spoiled bool) {
	c.watching = false
	return tx.Unwatch(&c.watch)
}

func exec(c *call) error {
	m := c.client.multi
	if m == nil {
		return replyError("ERR EXEC without MULTI")
	}
	defer c.client.discard()
	if m.refused {
		return replyError("EXECABORT Transaction discarded because of previous errors.")
	}
	db := c.db
	c.nested = true
	defer func() { c.nested = false }()
	err := c.client.atomically(m.flags, func() error {
		if c.client.unwatch(c.tx) {
			c.out.NullArray()
			return nil
		}
		c.out.Array(len(m.requests))
		for _, r := range m.requests {
			if err := c.invoke(r); err != nil {
				return err
			}
			// Short replies reserve nothing, and a transaction may have millions.
			if n := len(c.out.Buf); n > keptBufferBytes && (int64(n) > c.client.server.MaxClientBytes || c.client.account(1) != nil) {
				return errBufferLimit
			}
		}
		c.tx.ServeWaiters()
		return nil
	})
	if err != nil {
		c.use(db) // A SELECT is undone with the rest.
		if errors.Is(err, rollcall.ErrUnreachable) {
			return err // It may not have been discarded.
		}
		return replyError("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(errorText(err), "ERR "))
	}
	return nil
}

func watch(c *call) error {
	if c.client.multi != nil {
		return replyError("ERR WATCH inside MULTI is not allowed")
	}
	c.client.watching = true
	if err := c.client.accountForKeys(c.args[1:]); err != nil {
		c.client.watch.Spoil() // An EXEC may be on its way, and must not run unguarded.
		return err
	}
	for _, name := range c.args[1:] {
		c.tx.Watch(&c.client.watch, view(name))
	}
	return c.replyOK(nil)
}

func unwatch(c *call) error {
	c.client.unwatch(c.tx)
	return c.replyOK(nil)
}
