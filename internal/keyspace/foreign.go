package keyspace

import (
	"unicode/utf8"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/store"
)

// IsBitmap reports whether every string that begins with prefix is kept as a bitmap.
func IsBitmap(prefix []byte) bool {
	// The last character may have been cut in two.
	for i := len(prefix) - 1; i >= max(len(prefix)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(prefix[i]) {
			prefix = prefix[:i]
			break
		}
	}
	return ValueOf(prefix).kind == store.Bits
}

// IsText reports whether the value is kept as printable text.
func (v Value) IsText() bool { return v.kind == store.Bytes && !hll.Is(v.data) }

// SetBitmap replaces a key of any type, and its deadline, with a bitmap that is at least that many bytes long.
func (t Tx) SetBitmap(name string, b store.Bitmap, length uint64) {
	t.dropPages(name)
	t.putBitmap(t.db.Key(name), b, length)
}

// MakeBitmap has a string count as a set of users from now on, as any bit command that wrote it would.
func (t Tx) MakeBitmap(name string) error { return t.makeBitmap(t.db.Key(name)) }

// AddBits adds the set bits of a string to a bitmap.
func (t Tx) AddBits(name string, data []byte) error {
	return store.AddBitmaps(t.w, t.db.Key(name), []store.Bitmap{bitmapOf(data)})
}

// MergeSketch is [Tx.PFMerge] from a HyperLogLog's bytes.
func (t Tx) MergeSketch(name string, value []byte) error {
	if err := t.uniteSketches([]string{name}); err != nil {
		return err
	}
	if err := t.k.union.Merge(value); err != nil {
		return err
	}
	_, err := t.editSketch(name, func(e *hll.Editor) error { return e.Merge(&t.k.union) })
	return err
}

// OnArrival sets the function that serves waiters when none of its clients pushed the items.
func (k *Keyspace) OnArrival(serve func()) { k.onArrival.Store(&serve) }

// AnnounceArrival is called after a transaction that stored lists and did not call [Tx.ServeWaiters].
func (k *Keyspace) AnnounceArrival() {
	if serve := k.onArrival.Load(); serve != nil {
		(*serve)()
	}
}
