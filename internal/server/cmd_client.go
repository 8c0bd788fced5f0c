package server

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/internal/resp"
)

func clientCommands() []command {
	const own = local | noScript
	return []command{
		{"client", -2, parent, noKeys, nil},
		{"client|id", 2, own, noKeys, func(c *call) error { return c.replyInt(c.client.id, nil) }},
		{"client|setname", 3, own, noKeys, clientSetName},
		{"client|getname", 2, own, noKeys, clientGetName},
		{"client|setinfo", 4, own, noKeys, clientSetInfo},
		{"client|info", 2, own, noKeys, func(c *call) error { c.out.Verbatim("txt", c.client.describe()); return nil }},
		{"client|list", -2, own, noKeys, clientList},
		{"client|tracking", -3, own, noKeys, clientTracking},
		{"client|caching", 3, own, noKeys, clientCaching},
	}
}

func clientSetName(c *call) error {
	err := checkLabel("Client names", c.args[2])
	if err == nil {
		c.client.editProfile(func(p *profile) { p.name = string(c.args[2]) })
	}
	return c.replyOK(err)
}

func clientGetName(c *call) error {
	if name := c.client.profile.Load().name; name != "" {
		return c.replyBulk([]byte(name))
	}
	return c.replyNull()
}

func clientSetInfo(c *call) error {
	attribute, value := c.args[2], c.args[3]
	if !is(attribute, "lib-name") && !is(attribute, "lib-ver") {
		return replyError(fmt.Sprintf("ERR Unrecognized option '%s'", clip(attribute, maxQuoted)))
	}
	if err := checkLabel(string(attribute), value); err != nil {
		return err
	}
	c.client.editProfile(func(p *profile) {
		if is(attribute, "lib-name") {
			p.library = string(value)
		} else {
			p.libraryVersion = string(value)
		}
	})
	return c.replyOK(nil)
}

// describe may be called from any goroutine.
func (c *client) describe() string {
	p := c.profile.Load()
	return fmt.Sprintf("id=%d addr=%s laddr=%s name=%s age=%d db=%d user=default resp=%d lib-name=%s lib-ver=%s tot-cmds=%d\n",
		c.id, c.remote, c.local, p.name, int(time.Since(c.since).Seconds()), p.db,
		p.protocol, p.library, p.libraryVersion, c.commands.Load())
}

func clientList(c *call) error {
	wanted := func(*client) bool { return true }
	switch args := c.args[2:]; {
	case len(args) == 2 && is(args[0], "type"):
		if !slices.Contains([]string{"normal", "master", "replica", "slave", "pubsub"}, strings.ToLower(view(args[1]))) {
			return replyError(fmt.Sprintf("ERR Unknown client type '%s'", clip(args[1], maxQuoted)))
		}
		wanted = func(*client) bool { return is(args[1], "normal") }
	case len(args) > 1 && is(args[0], "id"):
		ids := make(map[int64]bool)
		for _, arg := range args[1:] {
			id, ok := resp.ParseInt(arg)
			if ids[id] = true; !ok {
				return replyError("ERR Invalid client ID")
			}
		}
		wanted = func(other *client) bool { return ids[other.id] }
	case len(args) > 0:
		return errSyntax
	}
	var clients []*client
	c.client.server.eachClient(func(other *client) {
		if wanted(other) {
			clients = append(clients, other)
		}
	})
	slices.SortFunc(clients, func(a, b *client) int { return cmp.Compare(a.id, b.id) })
	var lines strings.Builder
	for _, other := range clients {
		lines.WriteString(other.describe())
	}
	c.out.Verbatim("txt", lines.String())
	return nil
}
