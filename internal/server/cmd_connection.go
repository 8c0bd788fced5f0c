package server

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/script"
	"github.com/rollcall/rollcall/internal/store"
)

func connectionCommands() []command {
	const anyTime = local | noScript | beforeAuth | whileBusy
	return []command{
		{"hello", -1, anyTime, noKeys, hello},
		{"auth", -2, anyTime, noKeys, auth},
		{"quit", -1, anyTime | unqueued, noKeys, func(c *call) error { c.client.leaving = true; return c.replyOK(nil) }},
		{"reset", 1, anyTime | unqueued, noKeys, reset},
		{"select", 2, local, noKeys, selectDatabase},
		{"ping", -1, local, noKeys, ping},
		{"echo", 2, local, noKeys, func(c *call) error { return c.replyBulk(c.args[1]) }},
		{"time", 1, local, noKeys, serverTime},
	}
}

func auth(c *call) error {
	switch {
	case len(c.args) > 3:
		return errSyntax
	case len(c.args) == 3:
		return c.replyOK(c.client.authenticate(c.args[1], c.args[2]))
	case c.client.server.Access.Password == "":
		return replyError("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	return c.replyOK(c.client.authenticate([]byte("default"), c.args[1]))
}

func (c *client) authenticate(user, password []byte) error {
	level := c.server.Access.Check(password)
	if level == access.None || string(user) != "default" {
		return replyError("WRONGPASS invalid username-password pair or user is disabled.")
	}
	if c.level = level; c.login != nil {
		c.login.Stop()
	}
	return nil
}

func hello(c *call) (err error) {
	protocol := int64(c.out.Protocol)
	if len(c.args) > 1 {
		var ok bool
		if protocol, ok = resp.ParseInt(c.args[1]); !ok {
			return replyError("ERR Protocol version is not an integer or out of range")
		}
		if protocol != 2 && protocol != 3 {
			return replyError("NOPROTO unsupported protocol version")
		}
	}
	var credentials [][]byte
	name := c.client.profile.Load().name
	for args := c.args[min(2, len(c.args)):]; len(args) > 0 && err == nil; {
		switch {
		case is(args[0], "auth") && len(args) > 2:
			credentials, args = args[1:3], args[3:]
		case is(args[0], "setname") && len(args) > 1:
			name, err, args = string(args[1]), checkLabel("Client names", args[1]), args[2:]
		default:
			err = replyError(fmt.Sprintf("ERR Syntax error in HELLO option '%s'", clip(args[0], maxQuoted)))
		}
	}
	if err == nil && credentials != nil {
		err = c.client.authenticate(credentials[0], credentials[1])
	}
	if err == nil && c.client.level == access.None {
		err = replyError("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> " +
			"option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	if err != nil {
		return err
	}
	c.out.Protocol = int(protocol)
	c.client.editProfile(func(p *profile) { p.name, p.protocol = name, int(protocol) })
	c.replyHello()
	return nil
}

// replyHello names Redis, since clients choose what to send by that name and version.
func (c *call) replyHello() {
	text := func(name, value string) { c.out.BulkString(name); c.out.BulkString(value) }
	number := func(name string, value int64) { c.out.BulkString(name); c.out.Int(value) }
	c.out.Map(7)
	text("server", "redis")
	text("version", script.RedisVersion)
	number("proto", int64(c.out.Protocol))
	number("id", c.client.id)
	text("mode", "standalone")
	text("role", "master")
	c.out.BulkString("modules")
	c.out.Array(0)
}

// maxLabelBytes bounds what CLIENT LIST keeps for each client.
const maxLabelBytes = 1024

// checkLabel refuses text that would break the lines of CLIENT LIST.
func checkLabel(what string, label []byte) error {
	if len(label) > maxLabelBytes {
		return replyError(fmt.Sprintf("ERR %s cannot be longer than %d bytes.", what, maxLabelBytes))
	}
	if bytes.ContainsFunc(label, func(r rune) bool { return r < '!' || r > '~' }) {
		return replyError(fmt.Sprintf("ERR %s cannot contain spaces, newlines or special characters.", what))
	}
	return nil
}

func reset(c *call) error {
	client := c.client
	if client.discard(); client.login != nil && client.level != access.None {
		client.login.Reset(client.server.StallTimeout)
	}
	client.level, client.tracking, c.out.Protocol = client.server.Access.Anonymous(), tracking{}, 2
	client.editProfile(func(p *profile) { p.name, p.protocol = "", 2 })
	c.use(0)
	c.out.Simple("RESET")
	return nil
}

func selectDatabase(c *call) error {
	db, err := parseDatabase(c.args[1])
	if err == nil {
		c.use(db)
	}
	return c.replyOK(err)
}

func (c *call) use(db store.Space) {
	c.db = db
	if c.enter(c.writer); c == &c.client.call { // A script's choice ends with it.
		c.client.editProfile(func(p *profile) { p.db = db })
	}
}

func ping(c *call) error {
	switch len(c.args) {
	case 1:
		c.out.Simple("PONG")
		return nil
	case 2:
		return c.replyBulk(c.args[1])
	}
	return c.wrongArity()
}

func serverTime(c *call) error {
	now := time.Now()
	return c.replyStrings([]string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
}
