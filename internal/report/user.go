package report

import (
	"context"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// A User is the days on which one user was active.
type User struct {
	ID string `json:"user"`
	// Rows has the event that was asked for, or else each event that has the user, by name.
	Rows []UserRow `json:"rows"`
}

// A UserRow is one user's days of one event. Days outside the window count for nothing, also in a streak.
type UserRow struct {
	Event      string `json:"event"`
	ActiveDays int    `json:"active_days"`
	// First and Last are nil if there is no active day.
	First *calendar.Day `json:"first"`
	Last  *calendar.Day `json:"last"`
	// CurrentStreak is the run of active days that ends today, or else yesterday.
	CurrentStreak int `json:"current_streak"`
	LongestStreak int `json:"longest_streak"`
	// Days are the active days, in order.
	Days []calendar.Day `json:"days"`
	// Window is the days that were looked at, or nil if an open end left none.
	Window *DayRange `json:"window"`
}

// User returns a user's days in the subject, or in every event if that is empty.
func (r Reporter) User(ctx context.Context, id, subject string) (User, error) {
	find, err := r.userEvents(ctx, subject)
	if err != nil {
		return User{}, err
	}
	var (
		events []userEvent
		today  calendar.Day
	)
	offset, known := store.NumericOffset(id)
	plan := func(tx store.Reader) (err error) {
		if today = r.Scope.Today(tx); !known {
			offset, known = store.LookUpID(tx, id)
		}
		events, err = find(tx)
		return err
	}
	user := User{ID: id, Rows: []UserRow{}}
	err = r.Scope.Snapshot(ctx, plan, func() (err error) {
		for _, e := range events {
			days := []calendar.Day{}
			if known {
				if days, err = activeDays(ctx, e.days, offset); err != nil {
					return err
				}
			}
			if len(days) > 0 || subject != "" {
				user.Rows = append(user.Rows, e.row(days, today))
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return User{}, err
	}
	return user, nil
}

// userEvent is the days of one event in which a user is looked for.
type userEvent struct {
	name   string
	window calendar.Window
	days   []timeline.Part
}

// userEvents returns the part of finding the events that runs inside the transaction.
func (r Reporter) userEvents(ctx context.Context, subjectText string) (func(store.Reader) ([]userEvent, error), error) {
	if subjectText == "" {
		names, err := r.eventNames(ctx)
		return func(tx store.Reader) ([]userEvent, error) { return r.wholeEvents(tx, names) }, err
	}
	subject, err := query.ParseSubject(subjectText)
	return func(tx store.Reader) ([]userEvent, error) {
		e, w, err := r.Scope.Resolve(tx, subject)
		if err != nil {
			return nil, err
		}
		return []userEvent{{subject.Name(), w, e.Days(tx, w)}}, nil
	}, err
}

// eventNames lists the events that have users, except those that only BITOP wrote.
func (r Reporter) eventNames(ctx context.Context) ([]string, error) {
	names := make(map[string]bool)
	err := store.Walk(ctx, r.Scope.Store, r.Scope.Database, "", func(_ store.Reader, key string, info store.Info) bool {
		if name, _, dated := r.Scope.Timeline.Split(key); dated && info.Kind == store.Bits && info.Count > 0 && info.Flags&store.Combined == 0 {
			names[name] = true
		}
		return len(names) <= MaxUserEvents
	})
	if err == nil && len(names) > MaxUserEvents {
		err = refuse("there are more than %d events: name one", MaxUserEvents)
	}
	return slices.Sorted(maps.Keys(names)), err
}

func (r Reporter) wholeEvents(tx store.Reader, names []string) (events []userEvent, err error) {
	days := 0
	for _, name := range names {
		e := r.Scope.Timeline.Event(tx, r.Scope.Database, name)
		parts := e.Days(tx, e.History())
		if days += len(parts); days > MaxCells {
			return nil, refuse("the events have more than %d days in all: name one", MaxCells)
		}
		events = append(events, userEvent{name, e.History(), parts})
	}
	return events, nil
}

// activeDays probes a group of days at a time, since each probe misses the processor's cache.
func activeDays(ctx context.Context, parts []timeline.Part, offset uint64) ([]calendar.Day, error) {
	type probe struct {
		day   calendar.Day
		shard *bitmap.Shard
	}
	var (
		prefetcher bitmap.Prefetcher
		probes     = make([]probe, 0, bitmap.PrefetchGroup)
		days       = make([]calendar.Day, 0, len(parts))
	)
	number, place := bitmap.Locate(offset)
	flush := func() {
		for _, p := range probes {
			prefetcher.Add(p.shard, place)
		}
		prefetcher.Fetch()
		for _, p := range probes {
			if p.shard.Has(place) {
				days = append(days, p.day)
			}
		}
		probes = probes[:0]
	}
	for _, part := range parts {
		for _, b := range part.Bitmaps {
			shard, err := b.Shard(number)
			if err != nil {
				return nil, err
			}
			if probes = append(probes, probe{part.Day, shard}); len(probes) == bitmap.PrefetchGroup {
				flush()
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	flush()
	return slices.Compact(days), nil // A day may have several keys.
}

func (e userEvent) row(days []calendar.Day, today calendar.Day) UserRow {
	row := UserRow{Event: e.name, ActiveDays: len(days), Days: days}
	if !e.window.Empty() {
		row.Window = new(DayRange(e.window))
	}
	if len(days) > 0 {
		row.First, row.Last = new(days[0]), new(days[len(days)-1])
	}
	streak := 0
	for i, day := range days {
		if i > 0 && days[i-1] != day-1 {
			streak = 0
		}
		streak++
		if row.LongestStreak = max(row.LongestStreak, streak); day == today || day == today-1 {
			row.CurrentStreak = streak
		}
	}
	return row
}
