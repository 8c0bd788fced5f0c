package keyspace

import (
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// combine returns the result of the operation. X is one set, or none if the operation has no X.
func (op BitOp) combine(x, others []*query.Set, length uint64) *query.Set {
	if op == Not {
		return query.And([]*query.Set{query.Of(allBelow(8 * length))}, x...)
	}
	switch y := op.reduce(others); op {
	case One:
		return query.And(y[:1], y[1])
	case Diff:
		return query.And(x, y...)
	case Diff1:
		return query.And(y, x...)
	case AndOr:
		return query.And(append(y, x...))
	default:
		return y[0]
	}
}

// reduce returns at most two sets that can stand for any number of sources other than X.
func (op BitOp) reduce(sets []*query.Set) []*query.Set {
	switch {
	case op == And && len(sets) == 0:
		return nil
	case op == And:
		return []*query.Set{query.And(sets)}
	case op == Xor:
		return []*query.Set{query.Xor(sets...)}
	case op == One:
		return []*query.Set{query.Or(sets...), query.AtLeast(2, sets)}
	default:
		return []*query.Set{query.Or(sets...)}
	}
}

func allBelow(offset uint64) store.Bitmap {
	all := new(store.MemoryBitmap)
	for number := uint32(0); bitmap.Offset(number, 0) < offset; number++ {
		_ = all.Put(number, bitmap.Below(int(min(offset-bitmap.Offset(number, 0), bitmap.ShardSize)))) // Memory does not fail.
	}
	return all.Finish()
}

// operands returns sets that the operation may take in place of the keys.
func (t Tx) operands(op BitOp, names []string) (sets []*query.Set) {
	if op != Xor && op != One {
		sets, names = t.rolledUp(op, names)
	}
	for _, name := range names {
		if key := t.db.Key(name); t.w.Info(key).Kind == store.Bytes {
			sets = append(sets, query.Of(bitmapOf(t.w.Bytes(key))))
		} else {
			sets = append(sets, query.Of(t.w.Bitmap(key)))
		}
	}
	return sets
}

// rolledUp looks among the keys for consecutive days of one event. It returns
// the rollups that stand for those, and the other keys.
func (t Tx) rolledUp(op BitOp, names []string) (sets []*query.Set, rest []string) {
	const minDays = 4 // the shortest rollup
	if t.k.timeline == nil || len(names) < minDays || !t.IsLarge(names) {
		return nil, names
	}
	var event string
	var days []string
	window := calendar.Window{First: calendar.MaxDay, Last: calendar.MinDay}
	for _, name := range names {
		of, day, dated := t.k.timeline.Split(name)
		if !dated || t.Info(name).Kind != store.Bits || (len(days) > 0 && of != event) {
			rest = append(rest, name)
			continue
		}
		event, days = of, append(days, name)
		window = calendar.Window{First: min(window.First, day), Last: max(window.Last, day)}
	}
	slices.Sort(days)
	if days = slices.Compact(days); len(days) < minDays {
		return nil, names
	}
	// Each of days is a key of the window, so the same number means the same keys.
	e, kind := t.k.timeline.Event(t.w, t.db, event), timeline.AnyDay
	if len(e.Keys(window)) != len(days) {
		return nil, names
	}
	if op == And {
		kind = timeline.EveryDay
	}
	covered := 0
	for _, part := range e.Cover(t.w, window, kind) {
		sets, covered = append(sets, query.Of(part.Bitmaps...)), covered+part.Days
	}
	if op == And && covered != len(days) {
		return nil, names // Some day has two keys, and AND does not take their union.
	}
	return sets, rest
}
