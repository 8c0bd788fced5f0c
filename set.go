package rollcall

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/internal/importer"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// MaxIDBytes is the length of the longest user id.
	MaxIDBytes = importer.MaxValueBytes
	// MaxNameBytes is the length of the longest name of an event or segment.
	MaxNameBytes = importer.MaxNameBytes
)

// A Set is a stored set of users: one day of an event, or a segment.
type Set struct {
	name  string
	day   Day
	dated bool
}

// EventDay returns the set of users who did an event on a day.
func EventDay(event string, day Day) Set { return Set{name: event, day: day, dated: true} }

// Segment returns the segment of that name.
func Segment(name string) Set { return Set{name: name} }

func (s Set) validate() error {
	what := "a segment"
	if s.dated {
		what = "an event"
	}
	switch {
	case s.name == "":
		return fmt.Errorf("%s needs a name", what)
	case len(s.name) > MaxNameBytes:
		return fmt.Errorf("the name of %s is %d bytes long, and the limit is %d", what, len(s.name), MaxNameBytes)
	case s.dated && !s.day.Valid():
		return fmt.Errorf("day %d (counted from 1970) is outside the years 1900 to 2199", int(s.day))
	}
	return nil
}

func validateID(id string) error {
	switch {
	case id == "":
		return errors.New("a user id is empty")
	case len(id) > MaxIDBytes:
		return fmt.Errorf("user id %.20q… is %d bytes long, and the limit is %d", id, len(id), MaxIDBytes)
	case strings.ContainsFunc(id, unicode.IsControl):
		// Lists of users have one id a line, and are shown in terminals.
		return fmt.Errorf("user id %q has a control character", id)
	}
	return nil
}

// keyToFill returns the key that a set's new users go to.
func (db *DB) keyToFill(tx store.Reader, s Set) (key store.Key, err error) {
	if key = db.space.Key(s.name); s.dated {
		key, err = db.timeline.Event(tx, db.space, s.name).KeyFor(s.day)
	}
	if err != nil {
		return key, err
	}
	return key, requireUsers(tx, key)
}

// keysOf returns every key that holds users of a set.
func (db *DB) keysOf(tx store.Reader, s Set) []store.Key {
	if s.dated {
		return db.timeline.Event(tx, db.space, s.name).Keys(dayWindow(s.day))
	}
	return []store.Key{db.space.Key(s.name)}
}

func requireUsers(tx store.Reader, key store.Key) error {
	if kind := tx.Info(key).Kind; kind != store.None && kind != store.Bits {
		return fmt.Errorf("key %q is not a set of users", key.Name)
	}
	return nil
}

// markTracked notes that Rollcall's own commands filled a key.
func markTracked(tx store.Writer, key store.Key) {
	tx.SetFlags(key, tx.Info(key).Flags&^store.Combined|store.Tracked)
}
