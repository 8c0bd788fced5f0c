package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// Check implements [store.Store]. It has caches of its own, so that it finds what the cluster has lost.
func (s *Store) Check(ctx context.Context, report func(fault string)) error {
	var v view
	release := func() {}
	err := s.transact(false, func(t *tx) error { v, release = s.view.fork(), t.Hold(); return nil })
	defer release()
	v.blobs = newBlobs(s.router, s.Prefix, s.Memory/16)
	for space := store.Space(0); space < deadlines && err == nil; space++ {
		if !space.IsUnordered() {
			err = v.checkSpace(ctx, space, report)
		}
	}
	return err
}

func (v *view) checkSpace(ctx context.Context, space store.Space, report func(string)) error {
	var count store.KeyCount
	var failure error
	err := v.scan(space, "", "", func(p path, r *record) bool {
		count.Keys, count.Expiring = count.Keys+1, count.Expiring+oneIf(r.Deadline != 0)
		if failure = v.checkRecord(r); errors.Is(failure, store.ErrCorrupt) {
			report(fmt.Sprintf("key %q in space %d: %v", p.key().Name, space, failure))
			failure = nil
		}
		return failure == nil && ctx.Err() == nil
	})
	if err = errors.Join(err, failure, ctx.Err()); err == nil && count != v.counts[space] {
		report(fmt.Sprintf("space %d has %+v, and is counted as %+v", space, count, v.counts[space]))
	}
	return err
}

func (v *view) checkRecord(r *record) error {
	val, err := v.blobs.value(r)
	switch {
	case err != nil:
		return err
	case r.Kind != store.Bits && uint64(len(val.bytes)) != r.Length, r.Kind == store.Bits && val.shards.count != r.Count:
		return fmt.Errorf("%w: its value is not as long as its record says", store.ErrCorrupt)
	case r.Kind != store.Bits:
		return nil
	}
	set := *val.shards
	set.blobs = v.blobs
	for i, number := range set.numbers {
		var contents *bitmap.Shard
		if contents, err = set.Shard(number); err != nil {
			return err
		}
		if contents.Validate() != nil || contents.Count() != int(set.shards[i].count) {
			return fmt.Errorf("%w: shard %d does not have the users that its record counts", store.ErrCorrupt, number)
		}
	}
	return nil
}
