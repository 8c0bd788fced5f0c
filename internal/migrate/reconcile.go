package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// judge decides what becomes of a key of the source.
func (im *importer) judge(keys keyspace.Tx, in *incoming) verdict {
	here := keys.Info(in.name)
	origin, known := keys.Origin(in.name)
	sameThere := known && origin.Digest == in.digest && im.remote.sameDeadline(origin.Deadline, in.deadline)
	sameHere, missing := known && origin.Describes(here), here.Kind == store.None
	switch {
	case in.deadline != 0 && in.deadline <= keys.Now():
		return verdict{Left, Expired}
	case sameThere && sameHere:
		return verdict{outcome: Unchanged}
	case missing && (!known || im.Replace):
		return verdict{outcome: Copied}
	case im.Replace, sameHere && origin.Source == im.source:
		return verdict{outcome: Replaced}
	case missing:
		return verdict{Kept, DeletedHere}
	case sameThere && origin.Version == 0: // It was merged.
		return verdict{outcome: Unchanged}
	case sameThere:
		return verdict{Kept, ChangedHere}
	case in.shape == shapeSketch && keyspace.IsSketch(here):
		return verdict{outcome: Merged}
	case here.Kind == store.Bits && im.isDayOfUsers(in):
		// A copy that has lost its mark was replaced here, which may have cleared any bit.
		if here.Flags&store.Shrunk != 0 || known && here.Flags&store.Copied == 0 {
			return verdict{Kept, ClearedHere}
		}
		return verdict{outcome: Merged}
	case !known:
		return verdict{Kept, AlreadyHere}
	case origin.Source != im.source:
		return verdict{Kept, OtherSource}
	}
	return verdict{Kept, BothChanged}
}

// isDayOfUsers allows text, since a small bitmap may look like some.
func (im *importer) isDayOfUsers(in *incoming) bool {
	_, _, dated := im.timeline.Split(in.name)
	return dated && (in.shape == shapeBitmap || in.shape == shapeText)
}

// followDeletion decides what becomes of a copy whose key has left the source.
// Users are never deleted for that: the source may have been emptied to free memory.
func (im *importer) followDeletion(keys keyspace.Tx, name string) (_ verdict, matters bool) {
	here := keys.Info(name)
	origin, known := keys.Origin(name)
	switch {
	case !known || origin.Source != im.source:
		return verdict{}, false
	case here.Kind != store.None && (!origin.Describes(here) || here.Kind == store.Bits || keyspace.IsSketch(here)):
		return verdict{Kept, DeletedThere}, true
	case !im.DryRun:
		keys.Delete(name)
		keys.DropOrigin(name)
	}
	return verdict{outcome: Deleted}, here.Kind != store.None
}

// A decision is what happened to a key, to be recorded once that is durable.
type decision struct {
	verdict
	day day // zero unless the key belongs to an event
}

func (im *importer) decide(keys keyspace.Tx, in *incoming) decision {
	d := decision{verdict: im.judge(keys, in)}
	if d.writes() && in.unsteady {
		d.reason = StillWritten
	}
	event, date, dated := im.timeline.Split(in.name)
	here := keys.Info(in.name)
	isBitmap, isSketch := here.Kind == store.Bits, keyspace.IsSketch(here)
	if d.outcome == Copied || d.outcome == Replaced {
		isBitmap, isSketch = in.shape == shapeBitmap, in.shape == shapeSketch
	}
	if dated && (isBitmap || isSketch) {
		d.day = day{eventID{int(im.db), event, isSketch}, in.name, date, in.count}
	}
	return d
}

func (im *importer) recordDecision(name string, d decision) {
	if im.record(name, d.verdict); d.day.key != "" {
		im.tally.addDay(d.day)
	}
}

// settle records a key that was only looked at, unless its value has to be stored.
func (im *importer) settle(in incoming) (settled bool, err error) {
	var d decision
	err = im.transact(func(_ store.Writer, keys keyspace.Tx) error {
		d = im.decide(keys, &in)
		return nil
	})
	if settled = err == nil && (im.DryRun || !d.writes()); settled {
		im.recordDecision(in.name, d)
	}
	return settled, err
}

// commit judges and stores keys in one transaction, so that no write here can come between.
func (im *importer) commit(values ...incoming) error {
	decisions := make([]decision, len(values))
	err := im.transact(func(tx store.Writer, keys keyspace.Tx) error {
		for i := range values {
			in, d := &values[i], &decisions[i]
			if *d = im.decide(keys, in); im.DryRun || !d.writes() {
				continue
			}
			if err := im.store(tx, keys, in, d.outcome); errors.Is(err, hll.ErrCorrupt) {
				d.verdict = verdict{Kept, Unmergeable}
			} else if err != nil {
				return fmt.Errorf("storing key %q: %w", in.name, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, d := range decisions {
		im.recordDecision(values[i].name, d)
	}
	// A pop in the same transaction would share the copy's version, and so go unnoticed.
	im.keyspace.AnnounceArrival()
	return nil
}

func (im *importer) store(tx store.Writer, keys keyspace.Tx, in *incoming, outcome Outcome) error {
	key, barred := im.db.Key(in.name), im.barredFrom(keys, in, outcome)
	origin, deadline := keyspace.Origin{Source: im.source, Digest: in.digest, Deadline: in.deadline}, in.deadline
	var err error
	if outcome == Merged {
		deadline = im.mergedDeadline(keys, in)
		err = in.merge(tx, keys, key)
	} else {
		err = in.put(keys)
		origin.Version = tx.Info(key).Version
	}
	if err != nil {
		return err
	}
	if len(barred) > 0 {
		tx.SetBits(key, barred, false)
	}
	tx.SetDeadline(key, deadline)
	keys.SetOrigin(in.name, origin)
	return nil
}

// barredFrom returns the users who were forgotten here, and whom a bitmap must not bring back.
func (im *importer) barredFrom(keys keyspace.Tx, in *incoming, outcome Outcome) []uint64 {
	if in.shape != shapeBitmap && (in.shape != shapeText || outcome != Merged) {
		return nil
	}
	barred := keys.AppendBarred(nil, in.name)
	if event, _, dated := im.timeline.Split(in.name); dated {
		barred = keys.AppendBarred(barred, event)
	}
	return slices.DeleteFunc(barred, func(offset uint64) bool {
		recordedAgain, _ := keys.Bit(in.name, offset)
		return recordedAgain && outcome == Merged
	})
}

// mergedDeadline follows the side that changed it. If both did, the key lasts as long as either wants.
func (im *importer) mergedDeadline(keys keyspace.Tx, in *incoming) int64 {
	here := keys.Info(in.name).Deadline
	origin, known := keys.Origin(in.name)
	switch known = known && origin.Source == im.source; {
	case known && im.remote.sameDeadline(origin.Deadline, in.deadline):
		return here
	case known && origin.Deadline == here:
		return in.deadline
	case here == 0 || in.deadline == 0:
		return 0
	}
	return max(here, in.deadline)
}
