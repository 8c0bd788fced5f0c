package server

import (
	"fmt"
	"math"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

func expiryCommands() []command {
	return []command{
		{"expire", -3, write, oneKey, expire(seconds)},
		{"pexpire", -3, write, oneKey, expire(milliseconds)},
		{"expireat", -3, write, oneKey, expire(unixSeconds)},
		{"pexpireat", -3, write, oneKey, expire(unixMilliseconds)},
		{"ttl", 2, 0, oneKey, timeToLive(seconds)},
		{"pttl", 2, 0, oneKey, timeToLive(milliseconds)},
		{"expiretime", 2, 0, oneKey, timeToLive(unixSeconds)},
		{"pexpiretime", 2, 0, oneKey, timeToLive(unixMilliseconds)},
		{"persist", 2, write, oneKey, func(c *call) error { return c.replyFlag(c.tx.Persist(c.key(1)), nil) }},
	}
}

// timeUnit is one of the four ways to write a deadline.
type timeUnit struct {
	milliseconds int64
	fromNow      bool
}

var (
	seconds          = timeUnit{1000, true}
	milliseconds     = timeUnit{1, true}
	unixSeconds      = timeUnit{1000, false}
	unixMilliseconds = timeUnit{1, false}
)

func (u timeUnit) origin(tx keyspace.Tx) int64 {
	if u.fromNow {
		return tx.Now()
	}
	return 0
}

// deadline turns a number of units into Unix milliseconds, unless those overflow.
func (u timeUnit) deadline(n int64, tx keyspace.Tx) (unixMilli int64, ok bool) {
	origin := u.origin(tx)
	return origin + n*u.milliseconds, n >= math.MinInt64/u.milliseconds && n <= (math.MaxInt64-origin)/u.milliseconds
}

func (c *call) invalidExpiry() error {
	return replyError(fmt.Sprintf("ERR invalid expire time in '%s' command", c.name))
}

type expireOptions struct{ nx, xx, gt, lt bool }

func parseExpireOptions(args [][]byte) (o expireOptions, err error) {
	for _, arg := range args {
		if !is(arg, "nx") && !is(arg, "xx") && !is(arg, "gt") && !is(arg, "lt") {
			return o, replyError(fmt.Sprintf("ERR Unsupported option %s", clip(arg, len(arg))))
		}
		o = expireOptions{o.nx || is(arg, "nx"), o.xx || is(arg, "xx"), o.gt || is(arg, "gt"), o.lt || is(arg, "lt")}
	}
	switch {
	case o.nx && (o.xx || o.gt || o.lt):
		return o, replyError("ERR NX and XX, GT or LT options at the same time are not compatible")
	case o.gt && o.lt:
		return o, replyError("ERR GT and LT options at the same time are not compatible")
	}
	return o, nil
}

// allow reports whether a deadline may replace the old one. Zero is never.
func (o expireOptions) allow(old, deadline int64) bool {
	if old == 0 {
		return !o.xx && !o.gt
	}
	return !o.nx && (!o.gt || deadline > old) && (!o.lt || deadline < old)
}

func expire(unit timeUnit) func(*call) error {
	return func(c *call) error {
		opts, err := parseExpireOptions(c.args[3:])
		if err != nil {
			return err
		}
		n, err := parseInt(c.args[2])
		if err != nil {
			return err
		}
		deadline, ok := unit.deadline(n, c.tx)
		if !ok {
			return c.invalidExpiry()
		}
		info := c.tx.Info(c.key(1))
		allowed := info.Kind != store.None && opts.allow(info.Deadline, deadline)
		if allowed {
			c.tx.SetDeadline(c.key(1), deadline)
		}
		return c.replyFlag(allowed, nil)
	}
}

func timeToLive(unit timeUnit) func(*call) error {
	return func(c *call) error {
		switch info := c.tx.Info(c.key(1)); {
		case info.Kind == store.None:
			return c.replyInt(-2, nil)
		case info.Deadline == 0:
			return c.replyInt(-1, nil)
		default:
			left := uint64(info.Deadline-unit.origin(c.tx)) + uint64(unit.milliseconds/2)
			return c.replyCount(left/uint64(unit.milliseconds), nil)
		}
	}
}
