package server

import "github.com/rollcall/rollcall/internal/resp"

// tracking serves clients that cache replies, some of which ask for it by
// default. Each key that such a client reads is invalidated right after the
// reply. Its cache then never helps, but is never stale, and the server keeps no list.
type tracking struct {
	on    bool
	optIn bool
	asked bool // by CLIENT CACHING YES, for the next command or transaction
	read  []string
}

func clientTracking(c *call) error {
	t := tracking{on: is(c.args[2], "on")}
	if !t.on && !is(c.args[2], "off") {
		return errSyntax
	}
	for _, option := range c.args[3:] {
		switch {
		case is(option, "optin"):
			t.optIn = true
		case is(option, "bcast"), is(option, "prefix"), is(option, "redirect"):
			return replyError("ERR CLIENT TRACKING supports only OPTIN, OPTOUT and NOLOOP")
		case !is(option, "optout") && !is(option, "noloop"):
			return errSyntax
		}
	}
	c.client.tracking = t
	return c.replyOK(nil)
}

func clientCaching(c *call) error {
	t := &c.client.tracking
	switch {
	case !t.on:
		return replyError("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case !is(c.args[2], "yes") && !is(c.args[2], "no"):
		return errSyntax
	}
	t.asked = true
	return c.replyOK(nil)
}

// note follows a command that has run.
func (t *tracking) note(r request) {
	if r.flags&write == 0 && (t.asked || !t.optIn) {
		t.read = append(t.read, r.keyNames()...)
	}
}

// invalidate follows the replies of whole commands.
func (t *tracking) invalidate(out *resp.Writer) {
	if len(t.read) == 0 {
		return
	}
	if out.Protocol == 3 {
		out.Push(2)
		out.BulkString("invalidate")
		out.Array(len(t.read))
		for _, name := range t.read {
			out.BulkString(name)
		}
	}
	t.read, t.asked = nil, false
}
