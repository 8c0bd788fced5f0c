package migrate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rollcall/rollcall/internal/calendar"
)

// MaxListed is how many keys a [Report] lists for each reason, and about how many events.
const MaxListed = 1000

// An Outcome is what happened to a key.
type Outcome string

// The outcomes.
const (
	Copied    Outcome = "copied"
	Replaced  Outcome = "replaced"
	Merged    Outcome = "merged"
	Deleted   Outcome = "deleted"
	Unchanged Outcome = "unchanged"
	// Kept means that the receiving side keeps what it has, and Left that the key is not copied.
	Kept Outcome = "kept"
	Left Outcome = "left"
	// Failed means that the key should have been copied, but could not be.
	Failed Outcome = "failed"
)

// Outcomes lists the outcomes in the order of a summary.
var Outcomes = []Outcome{Copied, Replaced, Merged, Deleted, Unchanged, Kept, Left, Failed}

// A Reason says why a key is listed. "Here" is Rollcall, and "there" is the other server.
type Reason string

// The reasons.
const (
	ChangedHere   Reason = "changed here"
	DeletedHere   Reason = "deleted here"
	ClearedHere   Reason = "bits were cleared here"
	BothChanged   Reason = "changed on both sides"
	DeletedThere  Reason = "deleted there"
	AlreadyHere   Reason = "already here, and never copied"
	AlreadyThere  Reason = "already there"
	OtherSource   Reason = "copied from another source"
	Unmergeable   Reason = "a damaged HyperLogLog"
	Expired       Reason = "expired on the way"
	StillWritten  Reason = "written while it was read"
	KeptChanging  Reason = "kept changing while it was read"
	PastLastBit   Reason = "has users past 2^32, or with text ids"
	NoSuchPartner Reason = "there are only 16 databases here"
)

// otherType is the reason for a key of a type that Rollcall does not have.
func otherType(name string) Reason { return Reason("type " + name) }

// A verdict is an outcome, with a reason if the key is to be listed.
type verdict struct {
	outcome Outcome
	reason  Reason
}

func (v verdict) writes() bool {
	return v.outcome == Copied || v.outcome == Replaced || v.outcome == Merged
}

// A Report says what an import or an export did, or on a dry run would do.
type Report struct {
	// Keys counts the keys by what happened to them.
	Keys map[Outcome]int
	// Listed holds the keys that need a look, and Unlisted counts those past [MaxListed].
	Listed   []ListedKey
	Unlisted int
	// Events says which keys are days of which events. UnlistedDays counts such keys past [MaxListed] events.
	Events       []Event
	UnlistedDays int
}

// A ListedKey is one that was not simply copied.
type ListedKey struct {
	Database int
	Name     string
	Outcome  Outcome
	Reason   Reason
}

// An Event is the imported keys that are days of one name.
type Event struct {
	Database int
	Name     string
	// UV means that the keys are HyperLogLogs.
	UV   bool
	Keys int
	// LastKey is the key of the Last day.
	First, Last calendar.Day
	LastKey     string
}

type eventID struct {
	database int
	name     string
	uv       bool
}

// A day is a key that belongs to an event.
type day struct {
	eventID
	key   string
	day   calendar.Day
	users uint64
}

// A tally builds a report. It is safe for concurrent use.
type tally struct {
	listAll bool

	mu     sync.Mutex // guards the fields below
	report Report
	listed map[Reason]int
	events map[eventID]Event
}

func newTally(listAll bool) *tally {
	return &tally{listAll: listAll, report: Report{Keys: map[Outcome]int{}}, listed: map[Reason]int{}, events: map[eventID]Event{}}
}

func (t *tally) addKey(database int, name string, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.report.Keys[v.outcome]++; {
	case v.reason == "":
	case t.listed[v.reason] == MaxListed && !t.listAll:
		t.report.Unlisted++
	default:
		t.listed[v.reason]++
		t.report.Listed = append(t.report.Listed, ListedKey{database, name, v.outcome, v.reason})
	}
}

func (t *tally) addDay(d day) {
	// There may be a small event for each user, and those must not crowd out one that needs indexes.
	const manyUsers = 1024
	t.mu.Lock()
	defer t.mu.Unlock()
	e, known := t.events[d.eventID]
	if !known {
		if len(t.events) >= MaxListed && d.users < manyUsers && !t.listAll {
			t.report.UnlistedDays++
			return
		}
		e = Event{Database: d.database, Name: d.name, UV: d.uv, First: d.day, Last: d.day}
	}
	if e.Keys, e.First = e.Keys+1, min(e.First, d.day); d.day >= e.Last {
		e.Last, e.LastKey = d.day, d.key
	}
	t.events[d.eventID] = e
}

// summary returns the report so far.
func (t *tally) summary() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.report
	for _, e := range t.events {
		r.Events = append(r.Events, e)
	}
	slices.SortFunc(r.Events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name), cmp.Compare(a.LastKey, b.LastKey))
	})
	slices.SortFunc(r.Listed, func(a, b ListedKey) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Name, b.Name))
	})
	return r
}
