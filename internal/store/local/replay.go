package local

import (
	"fmt"

	"github.com/rollcall/rollcall/internal/store"
)

// opCode begins an operation in the log, and is followed by a key. The numbers are stored.
type opCode byte

const (
	opSetBits opCode = iota + 1
	opClearBits
	opPutShards
	opPublish
	opPutBytes
	opSpliceBytes
	opSetFlags
	opSetDeadline
	opDelete
	opExtend
	opRename
	opClear
	opRecord
	opRedo
	// opOneMoreBit has no key. It adds an offset to the operation before it, which sets or clears bits.
	opOneMoreBit
)

// replay applies the log after the last checkpoint and up to a transaction, through the code that wrote it.
func (s *Store) replay(through uint64) error {
	var offsets []uint64
	err := readLog(s.disk, s.seq, through, func(ops []byte) error {
		err := s.run(replaying, func(t *tx) error {
			in := newDecoder(ops)
			for in.More() {
				t.apply(&in, &offsets)
			}
			return in.Err
		})
		s.seq++
		s.backlog.logBytes += int64(len(ops))
		return err
	})
	if err != nil {
		return fmt.Errorf("replaying the log after transaction %d: %w", s.seq, err)
	}
	return nil
}

func (t *tx) apply(in *decoder, offsets *[]uint64) {
	op, key := opCode(in.Number()), in.Space().Key(string(in.Sized()))
	switch op {
	case opSetBits, opClearBits:
		*offsets = (*offsets)[:0]
		for range in.Length() {
			*offsets = append(*offsets, in.Number())
		}
		for in.More() && opCode(in.Rest[0]) == opOneMoreBit {
			in.Number()
			*offsets = append(*offsets, in.Number())
		}
		t.SetBits(key, *offsets, op == opSetBits)
	case opPutShards:
		length, shards := in.Number(), in.shardSet(t.s.blobs)
		if e := t.writable(key, store.Bits); e != nil {
			t.putShards(e, shards, length)
		}
	case opPublish:
		t.s.garbage.publish(run(in.Number()), uint32(in.Number()))
	case opPutBytes:
		t.PutBytes(key, store.Kind(in.Number()), in.Sized())
	case opSpliceBytes:
		t.SpliceBytes(key, int(in.Number()), int(in.Number()), in.Sized())
	case opSetFlags:
		t.SetFlags(key, store.Flags(in.Number()))
	case opSetDeadline:
		t.SetDeadline(key, int64(in.Number()))
	case opDelete:
		t.Delete(key)
	case opExtend:
		t.Extend(key, in.Number())
	case opRename:
		t.Rename(key, string(in.Sized()))
	case opClear:
		t.Clear(key.Space)
	case opRecord:
		r, err := decodeRecord(in.Sized(), t.s.blobs)
		e := t.entry(key)
		if t.fail(err); t.err == nil {
			t.replace(e, r)
			e.version = r.version
		}
	case opRedo:
		t.fail(t.s.redo(t, in.Sized()))
	default:
		in.Fail()
	}
}
