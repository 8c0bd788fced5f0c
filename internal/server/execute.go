package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/store"
)

// execute answers requests in order.
func (c *client) execute(requests []request) {
	c.commands.Add(int64(len(requests)))
	for singly := 0; len(requests) > 0 && !c.leaving; {
		done := 1
		switch r := requests[0]; {
		case c.turnDown(r):
		case c.multi != nil && r.flags&unqueued == 0:
			c.enqueue(r)
		case r.flags&local != 0:
			_ = c.call.invoke(r) // Without a transaction there is none to undo.
		case singly > 0:
			c.runBatch(requests[:1])
			singly--
		default:
			var failed bool
			// After a failure, each command is tried alone, so that only the guilty one fails.
			if done, failed = c.runBatch(requests[:c.batchLength(requests)]); failed {
				done, singly = 0, done
			}
		}
		requests = requests[done:]
		if c.tracking.invalidate(&c.out); len(c.out.Buf) > keptBufferBytes {
			c.flush()
		}
	}
}

// refusal says why the client may not make a request now.
func (c *client) refusal(r request) error {
	switch {
	case r.err != nil:
		return r.err
	case c.level == access.None && r.flags&beforeAuth == 0:
		return replyError("NOAUTH Authentication required.")
	case c.level == access.Read && r.flags&write != 0:
		return replyError(fmt.Sprintf("NOPERM User default has no permissions to run the '%s' command", r.name))
	case r.flags&plain != 0 && c.server.shared:
		return replyError(fmt.Sprintf("ERR '%s' is not served here, because Rollcall keeps its data on a Redis cluster: "+
			"send locks, queues, scripts and other plain keys to that cluster itself", r.name))
	case r.flags&whileBusy == 0 && c.server.gate.busy.Load():
		return errBusy
	}
	return nil
}

// turnDown answers a request that may not be made, and reports whether it did.
func (c *client) turnDown(r request) bool {
	err := c.refusal(r)
	switch {
	case err == nil:
		return false
	case r.command != nil && r.name == "exec":
		c.discard()
		err = replyError("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(err.Error(), "ERR "))
	case c.multi != nil:
		c.multi.refused = true
	}
	c.out.Error(err.Error())
	return true
}

// batchLength returns how many of the requests can share the first one's transaction.
func (c *client) batchLength(requests []request) int {
	if c.multi != nil {
		return 1 // Those that follow are to be queued.
	}
	// A script is alone, because stopping it undoes its transaction.
	n := 1
	for n < len(requests) && c.refusal(requests[n]) == nil && (requests[0].flags|requests[n].flags)&scripted == 0 && requests[n].flags&local == 0 {
		n++
	}
	return n
}

// runBatch runs requests in one transaction, up to the first that has more to
// do afterwards, and returns how many it ran. If several fail together, none
// has happened or been answered.
func (c *client) runBatch(requests []request) (ran int, failed bool) {
	var flags commandFlags
	for _, r := range requests {
		flags |= r.flags
	}
	replied := len(c.out.Buf)
	err := c.atomically(flags, func() error {
		c.expect(requests)
		for _, r := range requests {
			ran++
			if err := c.call.invoke(r); err != nil {
				return err
			}
			if c.call.tx.ServeWaiters(); c.call.rest != nil || c.blocking != nil || len(c.out.Buf) > keptBufferBytes {
				break
			}
		}
		return nil
	})
	if err != nil {
		c.out.Buf = c.out.Buf[:replied]
		c.call.dropRest()
		c.stopBlocking()
		// They may have happened, so none is tried again. Nor need each of the rest wait to learn the same.
		if errors.Is(err, rollcall.ErrUnreachable) {
			for range requests {
				c.out.Error(errorText(err))
			}
			return len(requests), false
		}
		if ran > 1 {
			return ran, true
		}
		c.out.Error(errorText(err))
		return 1, false
	}
	if c.call.rest != nil {
		c.call.runRest()
	}
	if c.blocking != nil {
		c.awaitItem()
	}
	return ran, false
}

// expect tells the store what a pipeline is about to use.
func (c *client) expect(requests []request) {
	const worthwhile = 4
	if len(requests) < worthwhile {
		return
	}
	c.hints = c.hints[:0]
	for _, r := range requests {
		if r.keys.first != 1 {
			continue
		}
		hint := store.Hint{Name: view(r.args[1])}
		if r.name == "setbit" || r.name == "getbit" {
			hint.Offset, _ = parseOffset(r.args[2], 1)
		}
		c.hints = append(c.hints, hint)
	}
	c.call.writer.Expect(c.call.db, c.hints)
	clear(c.hints) // They point into the input, which may be let go.
}

// atomically gives the client's commands a transaction, and afterwards wakes the clients that it served.
func (c *client) atomically(flags commandFlags, body func() error) (err error) {
	run := func() {
		err = c.transact(flags, func(w store.Writer) error {
			c.call.enter(w)
			c.server.pusher = c
			defer c.call.enter(nil)
			return body()
		})
		c.wake(err)
	}
	if flags&scripted == 0 {
		run()
	} else {
		c.link.Linger(c.server.BusyAfter, run) // Until then, the others could only wait.
	}
	return err
}
