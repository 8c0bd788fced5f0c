package server

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// test is what SET and DELEX can ask of a key first.
type test uint8

const (
	always test = iota
	ifMissing
	ifExists
	ifEqual // This and the rest compare the value.
	ifNotEqual
	ifDigestEqual
	ifDigestNotEqual
)

// testNames is in the order of test.
var testNames = []string{ifMissing: "nx", "xx", "ifeq", "ifne", "ifdeq", "ifdne"}

func parseTest(arg []byte) test {
	return test(max(0, slices.IndexFunc(testNames, func(name string) bool { return is(arg, name) })))
}

type condition struct {
	test test
	with []byte
}

func (cond condition) holds(tx keyspace.Tx, name string) (bool, error) {
	if cond.test < ifEqual {
		return cond.test == always || tx.Exists(name) == (cond.test == ifExists), nil
	}
	wantEqual := cond.test == ifEqual || cond.test == ifDigestEqual
	s, err := tx.String(name)
	if err != nil || !s.Exists {
		return !wantEqual, err
	}
	if cond.test < ifDigestEqual {
		equal, err := s.Equal(cond.with)
		return equal == wantEqual, err
	}
	if len(cond.with) != 16 {
		return false, replyError("ERR must be exactly 16 hexadecimal characters")
	}
	value, err := s.Bytes()
	return is(cond.with, fmt.Sprintf("%016x", xxh3.Hash(value))) == wantEqual, err
}

// setOptions are those of SET and GETEX.
type setOptions struct {
	presence                   test // always, ifMissing or ifExists
	comparison                 condition
	get, keepDeadline, persist bool
	expiry                     []byte // nil for none
	unit                       timeUnit
}

var expiryOptions = []struct {
	name string
	unit timeUnit
}{{"ex", seconds}, {"px", milliseconds}, {"exat", unixSeconds}, {"pxat", unixMilliseconds}}

// parseSetOptions lets an option repeat, but not join another of its group.
func parseSetOptions(args [][]byte, forGetEx bool) (o setOptions, err error) {
	for ; len(args) > 0; args = args[1:] {
		var unit timeUnit
		for _, option := range expiryOptions {
			if is(args[0], option.name) {
				unit = option.unit
			}
		}
		hasValue := len(args) > 1
		switch t := parseTest(args[0]); {
		case unit != timeUnit{} && hasValue && !o.keepDeadline && !o.persist && (o.expiry == nil || o.unit == unit):
			o.expiry, o.unit, args = args[1], unit, args[1:]
		case forGetEx && is(args[0], "persist") && o.expiry == nil:
			o.persist = true
		case forGetEx:
			return o, errSyntax
		case is(args[0], "keepttl") && o.expiry == nil:
			o.keepDeadline = true
		case is(args[0], "get"):
			o.get = true
		case t >= ifEqual && hasValue && o.presence == always && (o.comparison.test == always || o.comparison.test == t):
			o.comparison, args = condition{t, args[1]}, args[1:]
		case (t == ifMissing || t == ifExists) && (o.presence == always || o.presence == t):
			o.presence = t // Redis takes it after a comparison, though not before.
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

// deadline returns zero if the options set none.
func (c *call) deadline(o setOptions) (int64, error) {
	if o.expiry == nil {
		return 0, nil
	}
	n, err := parseInt(o.expiry)
	if err != nil {
		return 0, err
	}
	deadline, ok := o.unit.deadline(n, c.tx)
	if !ok || n <= 0 {
		return 0, c.invalidExpiry()
	}
	return deadline, nil
}

func set(c *call) error {
	opts, err := parseSetOptions(c.args[3:], false)
	if err != nil {
		return err
	}
	return c.set(c.args[2], opts)
}

func setExpiring(unit timeUnit) func(*call) error {
	return func(c *call) error { return c.set(c.args[3], setOptions{expiry: c.args[2], unit: unit}) }
}

func (c *call) set(data []byte, opts setOptions) error {
	value := keyspace.ValueOf(data)
	if !value.IsLarge() || c.nested {
		return c.setValue(value, opts)
	}
	return c.setLarge(value, opts)
}

func (c *call) setLarge(value keyspace.Value, opts setOptions) error {
	return c.later(func(t store.Transactor) error {
		stage := t.NewStage()
		defer stage.Close()
		staged, err := value.Stage(c.client.server.ctx, stage)
		if err != nil {
			return err
		}
		return c.client.atomically(write, func() error { return c.setValue(staged, opts) })
	})
}

func (c *call) setValue(value keyspace.Value, opts setOptions) error {
	name := c.key(1)
	deadline, err := c.deadline(opts)
	if err == nil && opts.get {
		err = c.replyValue(name)
	}
	if err != nil {
		return err
	}
	allowed, err := condition{test: opts.presence}.holds(c.tx, name)
	if allowed {
		allowed, err = opts.comparison.holds(c.tx, name)
	}
	switch {
	case err != nil:
		return err
	case allowed && opts.keepDeadline:
		c.tx.Overwrite(name, value)
	case allowed && (deadline == 0 || deadline > c.tx.Now() || c.tx.Exists(name)): // A key is not made just to expire.
		if c.tx.Set(name, value); deadline != 0 {
			c.tx.SetDeadline(name, deadline)
		}
	}
	switch {
	case opts.get:
		return nil
	case allowed:
		return c.replyOK(nil)
	}
	return c.replyNull()
}

func delEx(c *call) error {
	switch info := c.tx.Info(c.key(1)); {
	case len(c.args) == 2:
		return del(c)
	case len(c.args) != 4:
		return c.wrongArity()
	case info.Kind == store.None:
		return c.replyFlag(false, nil)
	case info.Kind == store.List:
		return replyError("ERR Key should be of string type if conditions are specified")
	}
	cond := condition{parseTest(c.args[2]), c.args[3]}
	if cond.test < ifEqual {
		return replyError("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	return c.deleteIf(cond)
}

func (c *call) deleteIf(cond condition) error {
	holds, err := cond.holds(c.tx, c.key(1))
	return c.replyFlag(holds && err == nil && c.tx.Delete(c.key(1)), err)
}
