package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/store"
)

func bitCommands() []command {
	return []command{
		{"setbit", 4, write, oneKey, setBit},
		{"getbit", 3, 0, oneKey, getBit},
		{"bitcount", -2, 0, oneKey, bitCount},
		{"bitpos", -3, 0, oneKey, bitPos},
		{"bitop", -4, write, keyPositions{2, -1, 1}, bitOp},
		{"bitfield", -2, write, oneKey, bitField},
		{"bitfield_ro", -2, 0, oneKey, bitField},
	}
}

const errBitOffset replyError = "ERR bit offset is not an integer or out of range"

// parseOffset reads a bit offset that is counted in units of that many bits.
func parseOffset(arg []byte, unit uint64) (uint64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok || uint64(n) > keyspace.MaxBitOffset || uint64(n)*unit > keyspace.MaxBitOffset {
		return 0, errBitOffset
	}
	return uint64(n) * unit, nil
}

func setBit(c *call) error {
	offset, err := parseOffset(c.args[2], 1)
	if err != nil {
		return err
	}
	bit, ok := resp.ParseInt(c.args[3])
	if !ok || bit&^1 != 0 {
		return replyError("ERR bit is not an integer or out of range")
	}
	return c.replyFlag(c.tx.SetBit(c.key(1), offset, bit == 1))
}

func getBit(c *call) error {
	offset, err := parseOffset(c.args[2], 1)
	if err != nil {
		return err
	}
	return c.replyFlag(c.tx.Bit(c.key(1), offset))
}

func parseUnit(arg []byte) (inBits bool, err error) {
	if !is(arg, "bit") && !is(arg, "byte") {
		return false, errSyntax
	}
	return is(arg, "bit"), nil
}

func bitCount(c *call) error {
	if len(c.args) == 2 {
		return c.replyCount(c.tx.BitCount(c.key(1)))
	}
	if len(c.args) != 4 && len(c.args) != 5 {
		return errSyntax
	}
	r, err := parseRange(c.args[2], c.args[3])
	if err == nil && len(c.args) == 5 {
		r.InBits, err = parseUnit(c.args[4])
	}
	if err != nil {
		return err
	}
	s, span, err := c.span(r)
	if err != nil || r.IsBackward() {
		return c.replyCount(0, err)
	}
	return c.laterIf(s.IsLarge(span), func() error { return c.replyCount(s.CountBits(span)) })
}

// span finds a range in the command's key.
func (c *call) span(r keyspace.Range) (s keyspace.String, span keyspace.Span, err error) {
	if s, err = c.tx.String(c.key(1)); err == nil {
		span, err = s.Resolve(r)
	}
	return s, span, err
}

func parseBitPosRange(args [][]byte) (r keyspace.Range, err error) {
	if r = keyspace.Whole; len(args) > 3 {
		return r, errSyntax
	}
	if len(args) > 0 {
		r.First, err = parseInt(args[0])
	}
	if len(args) > 2 && err == nil {
		r.InBits, err = parseUnit(args[2])
	}
	if len(args) > 1 && err == nil {
		r.Last, err = parseInt(args[1])
	}
	return r, err
}

func bitPos(c *call) error {
	bit, err := parseInt(c.args[2])
	if err != nil {
		return err
	}
	if bit&^1 != 0 {
		return replyError("ERR The bit argument must be 1 or 0.")
	}
	r, err := parseBitPosRange(c.args[3:])
	if err != nil {
		return err
	}
	s, span, err := c.span(r)
	if err != nil || !s.Exists {
		return c.replyInt(-bit, err) // A missing key is all zeros.
	}
	return c.laterIf(s.IsLarge(span), func() error {
		position, err := s.FindBit(span, bit == 1)
		// Without an end, the string is followed by zeros.
		if hasEnd := len(c.args) > 4; position == span.To && (bit == 1 || hasEnd || span.From == span.To) {
			return c.replyInt(-1, err)
		}
		return c.replyCount(position, err)
	})
}

// bitOpNames is in the order of [keyspace.BitOp].
var bitOpNames = []string{"and", "or", "xor", "one", "not", "diff", "diff1", "andor"}

func bitOp(c *call) error {
	i := slices.IndexFunc(bitOpNames, func(name string) bool { return is(c.args[1], name) })
	op, target, sources := keyspace.BitOp(i), c.key(2), c.keys(c.args[3:])
	switch {
	case i < 0:
		return errSyntax
	case op == keyspace.Not && len(sources) != 1:
		return replyError("ERR BITOP NOT must be called with a single source key.")
	case op > keyspace.Not && len(sources) < 2:
		return replyError(fmt.Sprintf("ERR BITOP %s must be called with at least two source keys.", strings.ToUpper(bitOpNames[i])))
	}
	s := c.client.server
	if c.nested || !c.tx.IsLarge(sources) {
		return c.replyCount(c.tx.BitOp(s.ctx, op, target, sources))
	}
	return c.later(func(t store.Transactor) error {
		return c.replyCount(s.keyspace.BitOp(s.ctx, t, c.db, op, target, sources))
	})
}

func bitField(c *call) error {
	ops, err := parseFieldOps(c.args[2:])
	if err != nil {
		return err
	}
	if c.flags&write == 0 && slices.ContainsFunc(ops, func(op keyspace.FieldOp) bool { return op.Action != keyspace.GetField }) {
		return replyError("ERR BITFIELD_RO only supports the GET subcommand")
	}
	if err := c.tx.BitField(c.key(1), ops); err != nil {
		return err
	}
	c.out.Array(len(ops))
	for _, op := range ops {
		if op.Failed {
			c.out.Null()
		} else {
			c.out.Int(op.Result)
		}
	}
	return nil
}

func parseFieldOps(args [][]byte) (ops []keyspace.FieldOp, err error) {
	var op keyspace.FieldOp
	var used int
	for ; len(args) > 0; args = args[used:] {
		switch {
		case is(args[0], "get") && len(args) >= 3:
			op.Action, used = keyspace.GetField, 3
		case is(args[0], "set") && len(args) >= 4:
			op.Action, used = keyspace.SetField, 4
		case is(args[0], "incrby") && len(args) >= 4:
			op.Action, used = keyspace.IncrField, 4
		case is(args[0], "overflow") && len(args) >= 2:
			rule := slices.IndexFunc([]string{"wrap", "sat", "fail"}, func(name string) bool { return is(args[1], name) })
			if rule < 0 {
				return nil, replyError("ERR Invalid OVERFLOW type specified")
			}
			op.Overflow, used = keyspace.Overflow(rule), 2
			continue
		default:
			return nil, errSyntax
		}
		if err = parseField(&op, args[1], args[2]); err == nil && used == 4 {
			op.Value, err = parseInt(args[3])
		}
		if err != nil {
			return nil, err
		}
		ops = append(ops, op)
	}
	return ops, nil
}

func parseField(op *keyspace.FieldOp, kind, offset []byte) (err error) {
	var bits int64
	if len(kind) > 0 && (kind[0] == 'i' || kind[0] == 'u') {
		op.Signed = kind[0] == 'i'
		bits, _ = resp.ParseInt(kind[1:])
	}
	if bits < 1 || bits > 64 || (bits == 64 && !op.Signed) {
		return replyError("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	op.Bits = uint(bits)
	if len(offset) > 0 && offset[0] == '#' {
		op.Offset, err = parseOffset(offset[1:], uint64(bits))
	} else {
		op.Offset, err = parseOffset(offset, 1)
	}
	if err == nil && op.Action != keyspace.GetField && op.Offset+uint64(bits)-1 > keyspace.MaxBitOffset {
		return errBitOffset
	}
	return err
}
