package keyspace

import (
	"bytes"
	"cmp"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/store"
)

// sketch returns the bytes of a key that should be a HyperLogLog, or nil if it is missing.
func (t Tx) sketch(name string) ([]byte, error) {
	s, err := t.String(name)
	if err != nil || !s.Exists {
		return nil, err
	}
	if s.bits != nil && s.length > maxQuickBytes {
		// Only a damaged one is this long, so look before reading it all.
		start, err := s.AppendBytes(nil, Span{To: 8 * uint64(len(hll.New()))})
		if err != nil || !hll.Is(start) {
			return nil, cmp.Or(err, hll.ErrNotHLL)
		}
	}
	value, err := s.Bytes()
	if err == nil && !hll.Is(value) {
		err = hll.ErrNotHLL
	}
	return value, err
}

// editSketch lets edit change a HyperLogLog, which it makes if need be. As in
// Redis, what edit did before an error stays.
func (t Tx) editSketch(name string, edit func(*hll.Editor) error) (created bool, err error) {
	value, err := t.sketch(name)
	if err != nil {
		return false, err
	}
	if created = value == nil; created {
		value = hll.New()
	}
	if err := t.k.editor.Reset(value); err != nil {
		return false, err
	}
	err = edit(&t.k.editor)
	whole, patches := t.k.editor.Result()
	switch editable := IsSketch(t.Info(name)); {
	case whole != nil && editable:
		// The header changes on its own, and a sparse body only in one place.
		t.spliceDifference(name, hll.HeaderSize, value[hll.HeaderSize:], whole[hll.HeaderSize:])
		t.spliceDifference(name, 0, t.w.Bytes(t.db.Key(name))[:hll.HeaderSize], whole[:hll.HeaderSize])
	case whole != nil:
		t.Overwrite(name, Value{data: whole, kind: store.Bytes})
	case !editable && (created || len(patches) > 0):
		t.Overwrite(name, Value{data: value, kind: store.Bytes}) // A bit command may have made it a bitmap.
	}
	for _, p := range patches {
		t.w.SpliceBytes(t.db.Key(name), p.At, len(p.Bytes), p.Bytes)
	}
	return created, err
}

// spliceDifference turns the bytes old, at an offset, into data, and logs only what differs.
func (t Tx) spliceDifference(name string, at int, old, data []byte) {
	const step = 64 // Whole steps are compared by vector instructions.
	for _, n := range []int{step, 1} {
		for min(len(old), len(data)) >= n && bytes.Equal(old[:n], data[:n]) {
			at, old, data = at+n, old[n:], data[n:]
		}
		for min(len(old), len(data)) >= n && bytes.Equal(old[len(old)-n:], data[len(data)-n:]) {
			old, data = old[:len(old)-n], data[:len(data)-n]
		}
	}
	if len(old)+len(data) > 0 {
		t.w.SpliceBytes(t.db.Key(name), at, len(old), data)
	}
}

// PFAdd adds elements to a HyperLogLog, and reports whether it changed.
func (t Tx) PFAdd(name string, elements [][]byte) (changed bool, err error) {
	created, err := t.editSketch(name, func(e *hll.Editor) error {
		for _, element := range elements {
			raised, err := e.Add(element)
			if err != nil {
				return err
			}
			changed = changed || raised
		}
		return nil
	})
	return created || changed, err
}

func (t Tx) uniteSketches(names []string) error {
	t.k.union.Reset()
	for _, name := range names {
		value, err := t.sketch(name)
		if value != nil && err == nil {
			err = t.k.union.Merge(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PFCount estimates how many distinct elements the HyperLogLogs have together.
// If it may write, one key remembers its estimate, as in Redis.
func (t Tx) PFCount(names []string, mayWrite bool) (uint64, error) {
	if len(names) != 1 {
		if err := t.uniteSketches(names); err != nil {
			return 0, err
		}
		return t.k.union.Count(), nil
	}
	value, err := t.sketch(names[0])
	if value == nil || err != nil {
		return 0, err
	}
	count, cached, err := hll.Count(value)
	if cache := hll.CacheBytes(count); err == nil && !cached && mayWrite {
		_, err = t.SetRange(names[0], hll.CacheAt, cache[:])
	}
	return count, err
}

// PFMerge adds the elements of the other HyperLogLogs to the first.
func (t Tx) PFMerge(names []string) error {
	if err := t.uniteSketches(names); err != nil {
		return err
	}
	_, err := t.editSketch(names[0], func(e *hll.Editor) error { return e.Merge(&t.k.union) })
	if err == nil {
		t.touch(names[0])
	}
	return err
}
