package keyspace

import (
	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// MaxBitOffset is the highest offset that bit commands can name.
const MaxBitOffset = 8*MaxStringBytes - 1

// makeBitmap readies a key for a bit command to write it.
func (t Tx) makeBitmap(key store.Key) error {
	switch info := t.w.Info(key); {
	case info.Kind == store.List:
		return ErrWrongType
	case info.Kind == store.Bytes:
		t.unwatched(func() { t.Overwrite(key.Name, Value{data: t.w.Bytes(key), kind: store.Bits}) })
		t.w.SetFlags(key, info.Flags&store.Copied)
	case info.Flags&store.Combined != 0:
		t.unwatched(func() { t.w.SetFlags(key, info.Flags&^store.Combined) })
	}
	return nil
}

// SetBit gives a bit a value, and returns the one that it had.
func (t Tx) SetBit(name string, offset uint64, on bool) (was bool, err error) {
	key := t.db.Key(name)
	if err := t.makeBitmap(key); err != nil {
		return false, err
	}
	t.k.offsets[0] = append(t.k.offsets[0][:0], offset)
	changed := t.w.SetBits(key, t.k.offsets[0], on) == 1
	if !on && !changed {
		t.w.Extend(key, offset/8+1)
	}
	return on != changed, nil
}

// Bit returns the value of a bit.
func (t Tx) Bit(name string, offset uint64) (bool, error) {
	switch key := t.db.Key(name); t.w.Info(key).Kind {
	case store.List:
		return false, ErrWrongType
	case store.Bytes:
		text := t.w.Bytes(key)
		return offset/8 < uint64(len(text)) && text[offset/8]&(0x80>>(offset%8)) != 0, nil
	default:
		return t.w.HasBit(key, offset), nil
	}
}

// BitCount returns the number of set bits in a whole key. A bitmap knows it without reading any.
func (t Tx) BitCount(name string) (uint64, error) {
	switch info := t.Info(name); info.Kind {
	case store.List:
		return 0, ErrWrongType
	case store.Bytes:
		return uint64(bitmap.CountBytes(t.w.Bytes(t.db.Key(name)))), nil
	default:
		return info.Count, nil
	}
}
