package server

import (
	"errors"
	"math"

	"github.com/rollcall/rollcall/internal/keyspace"
)

func stringCommands() []command {
	pairs := keyPositions{1, -1, 2}
	return []command{
		{"set", -3, write, oneKey, set},
		{"setnx", 3, write, oneKey, mSetNX},
		{"setex", 4, write, oneKey, setExpiring(seconds)},
		{"psetex", 4, write, oneKey, setExpiring(milliseconds)},
		{"get", 2, 0, oneKey, get},
		{"getset", 3, write, oneKey, func(c *call) error { return c.set(c.args[2], setOptions{get: true}) }},
		{"getdel", 2, write, oneKey, getDel},
		{"getex", -2, write, oneKey, getEx},
		{"mget", -2, 0, allKeys, mGet},
		{"mset", -3, write, pairs, mSet},
		{"msetnx", -3, write, pairs, mSetNX},
		{"append", 3, write, oneKey, func(c *call) error { return c.replyCount(c.tx.Append(c.key(1), c.args[2])) }},
		{"strlen", 2, 0, oneKey, strLen},
		{"getrange", 4, 0, oneKey, getRange},
		{"setrange", 4, write, oneKey, setRange},
		{"incr", 2, write, oneKey, func(c *call) error { return c.replyInt(c.tx.IncrBy(c.key(1), 1)) }},
		{"decr", 2, write, oneKey, func(c *call) error { return c.replyInt(c.tx.IncrBy(c.key(1), -1)) }},
		{"incrby", 3, write, oneKey, incrBy(1)},
		{"decrby", 3, write, oneKey, incrBy(-1)},
		{"delex", -2, write, oneKey, delEx},
		{"delifeq", 3, write, oneKey, func(c *call) error { return c.deleteIf(condition{ifEqual, c.args[2]}) }},
	}
}

// replySpan answers with part of a string.
func (c *call) replySpan(s keyspace.String, span keyspace.Span) (err error) {
	if err := c.reserve(span.Bytes()); err != nil {
		return err
	}
	c.out.OpenBulk(span.Bytes())
	c.out.Buf, err = s.AppendBytes(c.out.Buf, span)
	c.out.CloseBulk()
	return err
}

// replyValue answers with a key's string, or null.
func (c *call) replyValue(name string) error {
	s, err := c.tx.String(name)
	if err != nil {
		return err
	}
	if !s.Exists {
		return c.replyNull()
	}
	span, err := s.Resolve(keyspace.Whole)
	if err != nil {
		return err
	}
	return c.replySpan(s, span)
}

func get(c *call) error {
	s, span, err := c.span(keyspace.Whole)
	switch {
	case err != nil:
		return err
	case !s.Exists:
		return c.replyNull()
	}
	return c.laterIf(s.IsLarge(span), func() error { return c.replySpan(s, span) })
}

func getRange(c *call) error {
	r, err := parseRange(c.args[2], c.args[3])
	if err != nil {
		return err
	}
	s, span, err := c.span(r)
	if err != nil {
		return err
	}
	if r.IsBackward() {
		return c.replyBulk(nil)
	}
	return c.laterIf(s.IsLarge(span), func() error { return c.replySpan(s, span) })
}

func mGet(c *call) error {
	c.out.Array(len(c.args) - 1)
	for _, name := range c.args[1:] {
		if err := c.replyValue(view(name)); errors.Is(err, keyspace.ErrWrongType) {
			c.out.Null()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func getDel(c *call) error {
	err := c.replyValue(c.key(1))
	if err == nil {
		c.tx.Delete(c.key(1))
	}
	return err
}

func getEx(c *call) error {
	opts, err := parseSetOptions(c.args[2:], true)
	if err != nil {
		return err
	}
	if err := c.replyValue(c.key(1)); err != nil || !c.tx.Exists(c.key(1)) {
		return err
	}
	switch deadline, err := c.deadline(opts); {
	case err != nil:
		return err
	case deadline != 0:
		c.tx.SetDeadline(c.key(1), deadline)
	case opts.persist:
		c.tx.Persist(c.key(1))
	}
	return nil
}

func mSet(c *call) error {
	if len(c.args)%2 == 0 {
		return c.wrongArity()
	}
	c.setPairs()
	return c.replyOK(nil)
}

func mSetNX(c *call) error {
	if len(c.args)%2 == 0 {
		return c.wrongArity()
	}
	for i := 1; i < len(c.args); i += 2 {
		if c.tx.Exists(c.key(i)) {
			return c.replyFlag(false, nil)
		}
	}
	c.setPairs()
	return c.replyFlag(true, nil)
}

func (c *call) setPairs() {
	for i := 1; i < len(c.args); i += 2 {
		c.tx.Set(c.key(i), keyspace.ValueOf(c.args[i+1]))
	}
}

func strLen(c *call) error {
	s, err := c.tx.String(c.key(1))
	if err != nil {
		return err
	}
	return c.replyCount(s.Len())
}

func setRange(c *call) error {
	at, err := parseInt(c.args[2])
	if err != nil {
		return err
	}
	if at < 0 {
		return replyError("ERR offset is out of range")
	}
	return c.replyCount(c.tx.SetRange(c.key(1), uint64(at), c.args[3]))
}

func incrBy(sign int64) func(*call) error {
	return func(c *call) error {
		n, err := parseInt(c.args[2])
		if err != nil {
			return err
		}
		if sign < 0 && n == math.MinInt64 {
			return replyError("ERR decrement would overflow")
		}
		return c.replyInt(c.tx.IncrBy(c.key(1), sign*n))
	}
}
