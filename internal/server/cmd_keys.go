package server

import (
	"math"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

func keyCommands() []command {
	return []command{
		{"del", -2, write, allKeys, del},
		{"unlink", -2, write, allKeys, del},
		{"exists", -2, 0, allKeys, func(c *call) error { return c.countKeys(c.tx.Exists) }},
		{"type", 2, 0, oneKey, keyType},
		{"rename", 3, write, twoKeys, rename},
		{"renamenx", 3, write, twoKeys, func(c *call) error { return c.replyFlag(c.tx.Rename(c.key(1), c.key(2), false)) }},
		{"copy", -3, write, twoKeys, copyKey},
		{"scan", -2, 0, noKeys, scan},
		{"keys", 2, 0, noKeys, listKeys},
		{"dbsize", 1, 0, noKeys, func(c *call) error { return c.replyInt(c.tx.Count().Keys, nil) }},
		{"memory", -2, parent, noKeys, nil},
		{"memory|usage", -3, 0, keyPositions{2, 2, 1}, memoryUsage},
		{"flushdb", -1, write, noKeys, func(c *call) error { return c.flush(c.db, c.db+1) }},
		{"flushall", -1, write, noKeys, func(c *call) error { return c.flush(0, store.Databases) }},
	}
}

func del(c *call) error { return c.countKeys(c.tx.Delete) }

func (c *call) countKeys(counts func(name string) bool) error {
	n := int64(0)
	for _, name := range c.args[1:] {
		if counts(view(name)) {
			n++
		}
	}
	return c.replyInt(n, nil)
}

func keyType(c *call) error {
	c.out.Simple(keyspace.TypeName(c.tx.Info(c.key(1)).Kind))
	return nil
}

func rename(c *call) error {
	_, err := c.tx.Rename(c.key(1), c.key(2), true)
	return c.replyOK(err)
}

func parseDatabase(arg []byte) (store.Space, error) {
	switch n, err := parseInt(arg); {
	case err != nil:
		return 0, err
	case n < math.MinInt32 || n > math.MaxInt32:
		return 0, replyError("ERR value is out of range, value must between -2147483648 and 2147483647")
	case n < 0 || n >= store.Databases:
		return 0, replyError("ERR DB index is out of range")
	default:
		return store.Database(int(n)), nil
	}
}

func copyKey(c *call) (err error) {
	db, replace := c.db, false
	for args := c.args[3:]; len(args) > 0 && err == nil; args = args[1:] {
		switch {
		case is(args[0], "replace"):
			replace = true
		case is(args[0], "db") && len(args) > 1:
			db, err = parseDatabase(args[1])
			args = args[1:]
		default:
			err = errSyntax
		}
	}
	if err != nil {
		return err
	}
	return c.replyFlag(c.tx.Copy(c.key(1), db, c.key(2), replace))
}

// scanOptions are those of SCAN and RC.USERS.
type scanOptions struct {
	cursor            uint64
	count             int64
	pattern, typeName string
}

func parseScan(args [][]byte, ofKeys bool) (o scanOptions, err error) {
	o = scanOptions{count: 10, pattern: "*"}
	if o.cursor, err = strconv.ParseUint(view(args[0]), 10, 64); err != nil {
		return o, replyError("ERR invalid cursor")
	}
	for args = args[1:]; len(args) > 1 && err == nil; args = args[2:] {
		switch {
		case is(args[0], "count"):
			if o.count, err = parseInt(args[1]); err == nil && o.count < 1 {
				err = errSyntax
			}
		case is(args[0], "match") && ofKeys:
			o.pattern, err = view(args[1]), glob.Check(view(args[1]))
		case is(args[0], "type") && ofKeys:
			o.typeName = strings.ToLower(view(args[1]))
		default:
			err = errSyntax
		}
	}
	if err == nil && len(args) > 0 {
		err = errSyntax
	}
	return o, err
}

func scan(c *call) error {
	o, err := parseScan(c.args[1:], true)
	if err != nil {
		return err
	}
	return c.replyPage(c.tx.Scan(o.cursor, o.pattern, o.typeName, o.count))
}

func listKeys(c *call) error {
	return c.later(func(t store.Transactor) error {
		var names []string
		s, bytes := c.client.server, int64(0)
		err := keyspace.Keys(s.ctx, t, c.db, c.key(1), func(name string, _ store.Info) bool {
			names, bytes = append(names, name), bytes+int64(len(name))
			return bytes <= s.MaxClientBytes // Past that, the reply is refused.
		})
		if err != nil {
			return err
		}
		return c.replyStrings(names)
	})
}

func memoryUsage(c *call) error {
	for args := c.args[3:]; len(args) > 0; args = args[2:] {
		if !is(args[0], "samples") || len(args) < 2 {
			return errSyntax
		}
		if n, err := parseInt(args[1]); err != nil {
			return err
		} else if n < 0 {
			return errSyntax
		}
	}
	if size := c.tx.Size(c.key(2)); size > 0 {
		return c.replyCount(size, nil)
	}
	return c.replyNull()
}

func (c *call) flush(first, end store.Space) error {
	if !isFlushMode(c.args[1:]) {
		return errSyntax
	}
	for db := first; db < end; db++ {
		c.client.server.keyspace.In(c.writer, db).Flush()
	}
	return c.replyOK(nil)
}

// isFlushMode checks the option of a flush, which is immediate either way.
func isFlushMode(args [][]byte) bool {
	return len(args) == 0 || (len(args) == 1 && (is(args[0], "sync") || is(args[0], "async")))
}
