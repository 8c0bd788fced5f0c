package server

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/resp"
)

func popCommands() []command {
	beforeTimeout := keyPositions{1, -2, 1}
	return []command{
		{"lpop", -2, write, oneKey, pop(keyspace.Left)},
		{"rpop", -2, write, oneKey, pop(keyspace.Right)},
		{"lmpop", -4, write, noKeys, multiPop},
		{"lmove", 5, write, twoKeys, move},
		{"rpoplpush", 3, write, twoKeys, move},
		{"blpop", -3, write | blocks, beforeTimeout, blockingPop(keyspace.Left)},
		{"brpop", -3, write | blocks, beforeTimeout, blockingPop(keyspace.Right)},
		{"blmpop", -5, write | blocks, noKeys, multiPop},
		{"blmove", 6, write | blocks, twoKeys, move},
		{"brpoplpush", 4, write | blocks, twoKeys, move},
	}
}

// taker takes from a list that has items, and replies.
type taker func(tx keyspace.Tx, name string, out *resp.Writer) error

// reserveItems makes room for a reply before its items are taken, since a refusal would lose them.
func (c *call) reserveItems(out *resp.Writer, l *keyspace.List, end keyspace.End, n int64) error {
	if n <= 1 {
		return nil // It fitted in a request.
	}
	r, bytes := keyspace.Range{First: 0, Last: n - 1}, 0
	if end == keyspace.Right {
		r = keyspace.Range{First: -n, Last: -1}
	}
	l.Range(r, func(int) {}, func(item []byte) { bytes += len(item) })
	if out == c.out {
		return c.reserve(bytes)
	}
	// This is the pusher's goroutine, which may not touch the waiter's buffers.
	if s := c.client.server; int64(bytes) > s.MaxClientBytes || s.isOverdrawn(int64(bytes), s.buffered.Load()+int64(bytes)) {
		return errBufferLimit
	}
	return nil
}

// popInto answers with up to n items, as an array.
func popInto(out *resp.Writer, l *keyspace.List, end keyspace.End, n int64) {
	out.Array(int(min(n, l.Len())))
	l.Pop(end, n, out.Bulk)
}

func pop(end keyspace.End) func(*call) error {
	return func(c *call) (err error) {
		n := int64(-1)
		if len(c.args) > 3 {
			return c.wrongArity()
		} else if len(c.args) == 3 {
			if n, err = parseAtLeast(c.args[2], 0, "ERR value is out of range, must be positive"); err != nil {
				return err
			}
		}
		switch l, err := c.tx.List(c.key(1)); {
		case err != nil:
			return err
		case l.Len() == 0 && n < 0:
			c.out.Null()
		case l.Len() == 0:
			c.out.NullArray()
		case n < 0:
			l.Pop(end, 1, c.out.Bulk)
		default:
			if err := c.reserveItems(c.out, &l, end, n); err != nil {
				return err
			}
			popInto(c.out, &l, end, n)
		}
		return nil
	}
}

func blockingPop(end keyspace.End) func(*call) error {
	take := func(tx keyspace.Tx, name string, out *resp.Writer) error {
		l, err := tx.List(name)
		out.Array(2)
		out.BulkString(name)
		l.Pop(end, 1, out.Bulk)
		return err
	}
	return func(c *call) error {
		last := len(c.args) - 1
		return c.takeOrWait(c.args[1:last], last, take, c.out.NullArray)
	}
}

func multiPop(c *call) error {
	args := c.args[1:]
	if c.flags&blocks != 0 {
		args = args[1:]
	}
	keys, err := parseAtLeast(args[0], 1, "ERR numkeys should be greater than 0")
	if err != nil {
		return err
	}
	if keys >= int64(len(args)-1) {
		return errSyntax
	}
	end, err := parseEnd(args[1+keys], "left", "right")
	n, options := int64(1), args[2+keys:]
	if len(options) > 1 && is(options[0], "count") && err == nil {
		n, err = parseAtLeast(options[1], 1, "ERR count should be greater than 0")
		options = options[2:]
	}
	if err == nil && len(options) > 0 {
		err = errSyntax
	}
	if err != nil {
		return err
	}
	return c.takeOrWait(args[1:1+keys], 1, func(tx keyspace.Tx, name string, out *resp.Writer) error {
		l, err := tx.List(name)
		if err == nil {
			err = c.reserveItems(out, &l, end, n)
		}
		if err != nil {
			return err
		}
		out.Array(2)
		out.BulkString(name)
		popInto(out, &l, end, n)
		return nil
	}, c.out.NullArray)
}

func move(c *call) (err error) {
	from, to, target := keyspace.Right, keyspace.Left, c.key(2)
	if len(c.args) >= 5 {
		if from, err = parseEnd(c.args[3], "left", "right"); err == nil {
			to, err = parseEnd(c.args[4], "left", "right")
		}
	}
	if err != nil {
		return err
	}
	return c.takeOrWait(c.args[1:2], len(c.args)-1, func(tx keyspace.Tx, name string, out *resp.Writer) error {
		item, err := tx.Move(name, target, from, to)
		out.Bulk(item)
		return err
	}, c.out.Null)
}

// takeOrWait takes from the first list that has items. If none has, a blocking
// command waits for as long as the argument at timeoutAt says.
func (c *call) takeOrWait(keys [][]byte, timeoutAt int, take taker, replyEmpty func()) (err error) {
	var deadline time.Time
	if c.flags&blocks != 0 {
		if deadline, err = parseTimeout(c.args[timeoutAt], c.writer.Now()); err != nil {
			return err
		}
	}
	for _, key := range keys {
		if l, err := c.tx.List(view(key)); err != nil {
			return err
		} else if l.Len() > 0 {
			return take(c.tx, view(key), c.out)
		}
	}
	if c.flags&blocks == 0 || c.nested {
		replyEmpty()
	} else if err = c.client.accountForKeys(keys); err == nil {
		c.client.block(c.keys(keys), deadline, take)
	}
	return err
}

// parseTimeout returns the zero time for a wait without end.
func parseTimeout(arg []byte, now time.Time) (time.Time, error) {
	const century = 100 * 365 * 24 * time.Hour
	seconds, err := strconv.ParseFloat(view(arg), 64)
	if err != nil || math.IsNaN(seconds) || slices.Contains(arg, '_') {
		return time.Time{}, replyError("ERR timeout is not a float or out of range")
	}
	switch milliseconds := math.Ceil(seconds * 1000); {
	case milliseconds < 0:
		return time.Time{}, replyError("ERR timeout is negative")
	case milliseconds >= float64(math.MaxInt64-now.UnixMilli()):
		return time.Time{}, replyError("ERR timeout is out of range")
	case milliseconds == 0 || seconds > century.Seconds():
		return time.Time{}, nil
	default:
		return time.Now().Add(time.Duration(milliseconds) * time.Millisecond), nil
	}
}
