package server

import "github.com/rollcall/rollcall/internal/access"

func hyperLogLogCommands() []command {
	return []command{
		{"pfadd", -2, write, oneKey, func(c *call) error { return c.replyFlag(c.tx.PFAdd(c.key(1), c.args[2:])) }},
		{"pfcount", -2, remembers, allKeys, pfCount},
		{"pfmerge", -2, write, allKeys, func(c *call) error { return c.replyOK(c.tx.PFMerge(c.keys(c.args[1:]))) }},
	}
}

func pfCount(c *call) error {
	remember := c.client.level == access.Write && !c.client.server.shared
	return c.replyCount(c.tx.PFCount(c.keys(c.args[1:]), remember))
}
