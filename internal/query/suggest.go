package query

import (
	"context"
	"errors"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// maxKeysForSuggestion keeps an error quick in a database of millions of keys.
	maxKeysForSuggestion = 50_000
	// maxSuggestedName bounds the cost of comparing two names.
	maxSuggestedName = 128
)

// unknownNameError is the cause of an error that a suggestion can improve.
type unknownNameError struct{ name string }

func (*unknownNameError) Error() string { return ErrUnknownName.Error() }
func (*unknownNameError) Unwrap() error { return ErrUnknownName }

// suggestName adds the nearest existing name to an error about an unknown one.
func (sc Scope) suggestName(ctx context.Context, err error) error {
	located, _ := errors.AsType[*syntax.Error](err)
	if unknown, isUnknown := errors.AsType[*unknownNameError](err); isUnknown {
		located.Cause += sc.Suggestion(ctx, unknown.name, func(info store.Info) bool { return info.Kind == store.Bits })
	}
	return err
}

// Suggestion returns the end of a message about an unknown name, which gives the
// nearest name among some keys. It is empty if there is none.
func (sc Scope) Suggestion(ctx context.Context, unknown string, among func(store.Info) bool) string {
	if len(unknown) > maxSuggestedName {
		return ""
	}
	wanted := strings.ToLower(unknown)
	var nearest, previous string
	distance := 2 * maxSuggestedName
	// Most slips leave the first letter alone, so those keys come first.
	for _, prefix := range []string{unknown[:min(1, len(unknown))], ""} {
		left := maxKeysForSuggestion
		_ = store.Walk(ctx, sc.Store, sc.Database, prefix, func(_ store.Reader, name string, info store.Info) bool {
			if event, _, dated := sc.Timeline.Split(name); dated {
				name = event
			}
			if among(info) && name != previous && name != unknown && len(name) <= maxSuggestedName {
				if d := levenshtein.ComputeDistance(wanted, strings.ToLower(name)); d < distance {
					nearest, distance = name, d
				}
			}
			previous = name
			left--
			return left > 0
		})
	}
	if nearest == "" {
		return ""
	}
	return "; the nearest name is " + syntax.Quote(nearest)
}
