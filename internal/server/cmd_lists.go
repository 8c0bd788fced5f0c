package server

import (
	"cmp"
	"math"

	"github.com/rollcall/rollcall/internal/keyspace"
)

func listCommands() []command {
	return []command{
		{"lpush", -3, write, oneKey, push(keyspace.Left, true)},
		{"rpush", -3, write, oneKey, push(keyspace.Right, true)},
		{"lpushx", -3, write, oneKey, push(keyspace.Left, false)},
		{"rpushx", -3, write, oneKey, push(keyspace.Right, false)},
		{"llen", 2, 0, oneKey, lLen},
		{"lrange", 4, 0, oneKey, lRange},
		{"lindex", 3, 0, oneKey, lIndex},
		{"lset", 4, write, oneKey, lSet},
		{"linsert", 5, write, oneKey, lInsert},
		{"lpos", -3, 0, oneKey, lPos},
		{"ltrim", 4, write, oneKey, lTrim},
		{"lrem", 4, write, oneKey, lRem},
	}
}

func push(end keyspace.End, create bool) func(*call) error {
	return func(c *call) error {
		l, err := c.tx.List(c.key(1))
		if err == nil && (create || l.Len() > 0) {
			l.Push(end, c.args[2:]...)
		}
		return c.replyInt(l.Len(), err)
	}
}

func lLen(c *call) error {
	l, err := c.tx.List(c.key(1))
	return c.replyInt(l.Len(), err)
}

// listRange reads the list and the range of LRANGE and LTRIM.
func (c *call) listRange() (l keyspace.List, r keyspace.Range, err error) {
	if r, err = parseRange(c.args[2], c.args[3]); err == nil {
		l, err = c.tx.List(c.key(1))
	}
	return l, r, err
}

func lRange(c *call) error {
	l, r, err := c.listRange()
	if err != nil {
		return err
	}
	l.Range(r, c.out.Array, func(item []byte) {
		if err == nil {
			err = c.replyBulk(item)
		}
	})
	return err
}

func lTrim(c *call) error {
	l, r, err := c.listRange()
	if err == nil {
		l.Trim(r)
	}
	return c.replyOK(err)
}

// listIndex reads the list and the index of LINDEX and LSET. For a missing list, any index will do.
func (c *call) listIndex() (l keyspace.List, index int64, err error) {
	if l, err = c.tx.List(c.key(1)); err == nil && l.Len() > 0 {
		index, err = parseInt(c.args[2])
	}
	return l, index, err
}

func lIndex(c *call) error {
	l, index, err := c.listIndex()
	if err != nil {
		return err
	}
	if item, found := l.Index(index); found {
		return c.replyBulk(item)
	}
	return c.replyNull()
}

func lSet(c *call) error {
	l, index, err := c.listIndex()
	if err != nil {
		return err
	}
	return c.replyOK(l.Set(index, c.args[3]))
}

// parseEnd reads one of two words.
func parseEnd(arg []byte, left, right string) (keyspace.End, error) {
	switch {
	case is(arg, left):
		return keyspace.Left, nil
	case is(arg, right):
		return keyspace.Right, nil
	}
	return 0, errSyntax
}

func lInsert(c *call) error {
	side, err := parseEnd(c.args[2], "before", "after")
	if err != nil {
		return err
	}
	l, err := c.tx.List(c.key(1))
	if err == nil && l.Len() > 0 && !l.Insert(side, c.args[3], c.args[4]) {
		return c.replyInt(-1, nil)
	}
	return c.replyInt(l.Len(), err)
}

// parseDirected reads a number whose sign says from which end to count.
func parseDirected(arg []byte) (from keyspace.End, n int64, err error) {
	if n, err = parseInt(arg); n == math.MinInt64 {
		err = replyError("ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807")
	}
	if n < 0 {
		return keyspace.Right, -n, err
	}
	return keyspace.Left, n, err
}

func lRem(c *call) error {
	from, n, err := parseDirected(c.args[2])
	if err != nil {
		return err
	}
	l, err := c.tx.List(c.key(1))
	if err != nil {
		return err
	}
	return c.replyInt(l.Remove(c.args[3], from, cmp.Or(n, l.Len())), nil)
}

// positionOptions are those of LPOS. A count of -1 was not given, and zero has no limit.
type positionOptions struct {
	from               keyspace.End
	rank, count, limit int64
}

func parsePositionOptions(args [][]byte) (o positionOptions, err error) {
	for o = (positionOptions{rank: 1, count: -1}); len(args) > 0 && err == nil; args = args[2:] {
		switch {
		case len(args) < 2:
			return o, errSyntax
		case is(args[0], "rank"):
			if o.from, o.rank, err = parseDirected(args[1]); err == nil && o.rank == 0 {
				err = replyError("ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list")
			}
		case is(args[0], "count"):
			o.count, err = parseAtLeast(args[1], 0, "ERR COUNT can't be negative")
		case is(args[0], "maxlen"):
			o.limit, err = parseAtLeast(args[1], 0, "ERR MAXLEN can't be negative")
		default:
			err = errSyntax
		}
	}
	return o, err
}

func lPos(c *call) error {
	o, err := parsePositionOptions(c.args[3:])
	if err != nil {
		return err
	}
	l, err := c.tx.List(c.key(1))
	if err != nil {
		return err
	}
	var found []int64
	l.Find(c.args[2], o.from, cmp.Or(o.limit, l.Len()), func(index int64) bool {
		if o.rank--; o.rank > 0 {
			return true
		}
		found = append(found, index)
		return o.count == 0 || int64(len(found)) < o.count
	})
	if o.count >= 0 {
		c.out.Array(len(found))
	} else if len(found) == 0 {
		c.out.Null()
	}
	for _, index := range found {
		c.out.Int(index)
	}
	return nil
}
