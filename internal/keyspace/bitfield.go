package keyspace

import (
	"encoding/binary"

	"github.com/rollcall/rollcall/internal/store"
)

// A FieldOp is one step of BITFIELD.
type FieldOp struct {
	Action   FieldAction
	Signed   bool
	Bits     uint // 1 to 64, or to 63 if unsigned
	Offset   uint64
	Value    int64
	Overflow Overflow

	// Result is the field after IncrField, and before the others. There is none if Failed.
	Result int64
	Failed bool
}

// FieldAction says what a [FieldOp] does.
type FieldAction uint8

// The actions of BITFIELD.
const (
	GetField FieldAction = iota
	SetField
	IncrField
)

// Overflow says what becomes of a value that does not fit its field.
type Overflow uint8

// The overflow rules of BITFIELD.
const (
	Wrap Overflow = iota
	Saturate
	Fail
)

// BitField carries out the steps, and fills in their results.
func (t Tx) BitField(name string, ops []FieldOp) error {
	key, length := t.db.Key(name), uint64(0)
	before := t.Info(name)
	if before.Kind == store.List {
		return ErrWrongType
	}
	for _, op := range ops {
		if op.Action != GetField {
			length = max(length, (op.Offset+uint64(op.Bits)+7)/8)
		}
	}
	if length > 0 {
		if err := t.makeBitmap(key); err != nil {
			return err
		}
		t.unwatched(func() { t.w.Extend(key, length) }) // In Redis, growth counts only if some step succeeds.
	}
	for i := range ops {
		op := &ops[i]
		var old uint64
		for offset := op.Offset; offset < op.Offset+uint64(op.Bits); offset++ {
			old <<= 1
			if on, _ := t.Bit(name, offset); on {
				old |= 1
			}
		}
		if op.Result = op.widen(old); op.Action == GetField {
			continue
		}
		value := op.apply()
		if op.Failed {
			continue
		}
		if length > before.Length {
			t.touch(name)
		}
		var from, to [8]byte
		binary.BigEndian.PutUint64(from[:], old<<(64-op.Bits))
		binary.BigEndian.PutUint64(to[:], uint64(value)<<(64-op.Bits))
		if t.flipDifferences(key, op.Offset, from[:], to[:]); op.Action == IncrField {
			op.Result = value
		}
	}
	return nil
}

// widen returns the value of a field's bits.
func (op *FieldOp) widen(field uint64) int64 {
	spare := 64 - op.Bits
	if op.Signed {
		return int64(field<<spare) >> spare
	}
	return int64(field << spare >> spare)
}

// apply returns what the field becomes, given its present value in Result.
func (op *FieldOp) apply() int64 {
	lowest, highest := int64(0), int64(uint64(1)<<op.Bits-1)
	if op.Signed {
		lowest, highest = -1<<(op.Bits-1), 1<<(op.Bits-1)-1
	}
	base := int64(0)
	if op.Action == IncrField {
		base = op.Result
	}
	// The room on each side is unsigned, since it may not fit an int64.
	above := op.Value > 0 && uint64(op.Value) > uint64(highest-base)
	below := op.Value < 0 && uint64(-op.Value) > uint64(base-lowest)
	if op.Action == SetField && !op.Signed && below {
		above = true // Redis reads the value as unsigned.
	}
	switch op.Failed = (above || below) && op.Overflow == Fail; {
	case above && op.Overflow == Saturate:
		return highest
	case below && op.Overflow == Saturate:
		return lowest
	}
	return op.widen(uint64(base + op.Value))
}
