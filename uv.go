package rollcall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
)

// sketchesPerRead is how many HyperLogLogs one transaction merges: at most 12 MiB.
const sketchesPerRead = 1024

// UV is an estimate of unique visitors.
type UV struct {
	// Estimate is what PFCOUNT gives for the same keys.
	Estimate uint64 `json:"estimate"`
	// StandardError is 0.81% of that. Two estimates in three are this close to the truth.
	StandardError float64 `json:"standard_error"`
	// Keys is how many HyperLogLogs were united.
	Keys int `json:"keys"`
}

// UV estimates the visitors of all the subjects together, each visitor once.
//
// A subject such as "uv:home[2019-01]" is the HyperLogLogs whose keys spell
// that name and a day of the window. A name alone is the key of that name, or
// else all of its days. An unknown name is a [*QueryError].
func (db *DB) UV(ctx context.Context, subjects ...string) (UV, error) {
	keys, err := db.uvKeys(ctx, subjects)
	if err != nil {
		return UV{}, err
	}
	union := new(hll.Union)
	for batch := range slices.Chunk(keys, sketchesPerRead) {
		if err := ctx.Err(); err != nil {
			return UV{}, err
		}
		if err := db.store.View(func(tx store.Reader) error { return mergeSketches(tx, union, batch) }); err != nil {
			return UV{}, err
		}
	}
	estimate := union.Count()
	return UV{Estimate: estimate, StandardError: float64(estimate) * hll.StandardError, Keys: len(keys)}, nil
}

// uvKeys returns each key of the subjects once.
func (db *DB) uvKeys(ctx context.Context, subjects []string) (keys []store.Key, err error) {
	if len(subjects) == 0 {
		return nil, &ReportError{Cause: "uv needs a name, such as uv:home[last 7d]"}
	}
	for _, subject := range subjects {
		more, err := db.keysOfUV(ctx, subject)
		if err != nil {
			return nil, err
		}
		if keys = append(keys, more...); len(keys) > query.MaxOperands {
			return nil, &ReportError{Cause: fmt.Sprintf("uv reads more than %d keys: shorten the windows", query.MaxOperands)}
		}
	}
	slices.SortFunc(keys, func(a, b store.Key) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(keys), nil
}

func (db *DB) keysOfUV(ctx context.Context, subject string) (keys []store.Key, err error) {
	name, window, err := syntax.ParseEventWindow(subject)
	if err != nil {
		return nil, err
	}
	hasWindow := strings.HasSuffix(strings.TrimSpace(subject), "]")
	err = db.store.View(func(tx store.Reader) error {
		key, days := db.space.Key(name), db.timeline.Event(tx, db.space, name)
		switch isKey := tx.Info(key).Kind != store.None; {
		case isKey && !hasWindow:
			keys = []store.Key{key}
			return nil
		case days.Exists():
			w, err := window.Resolve(db.scope().Today(tx), calendar.AllDays)
			keys = days.Keys(w)
			return err
		case isKey:
			return &QueryError{Query: subject, Cause: fmt.Sprintf("key %q has no days: leave out the window", name)}
		}
		return ErrUnknownName
	})
	if errors.Is(err, ErrUnknownName) {
		cause := fmt.Sprintf("there is no HyperLogLog named %q", name) + db.scope().Suggestion(ctx, name, keyspace.IsSketch)
		return nil, &QueryError{Query: subject, Cause: cause, Err: err}
	}
	return keys, err
}

func mergeSketches(tx store.Reader, union *hll.Union, keys []store.Key) error {
	for _, key := range keys {
		switch kind := tx.Info(key).Kind; {
		case kind == store.None: // It has gone since it was listed.
		case kind == store.Bits:
			return &ReportError{Cause: fmt.Sprintf("key %q is a set of users, not a HyperLogLog: count it exactly with count", key.Name)}
		case kind != store.Bytes || !hll.Is(tx.Bytes(key)):
			return &ReportError{Cause: fmt.Sprintf("key %q is not a HyperLogLog", key.Name)}
		case union.Merge(tx.Bytes(key)) != nil:
			return &ReportError{Cause: fmt.Sprintf("key %q is a damaged HyperLogLog", key.Name)}
		}
	}
	return nil
}
