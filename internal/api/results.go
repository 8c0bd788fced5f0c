package api

import (
	"github.com/rollcall/rollcall"
)

// Status describes a server, and one of its databases.
type Status struct {
	Version string `json:"version"`
	Settings
	Today    rollcall.Day `json:"today"`
	Database int          `json:"db"`
	Keys     int64        `json:"keys"`
	Empty    bool         `json:"empty" doc:"The database has no key"`
	ReadOnly bool         `json:"read_only" doc:"The caller's password cannot write"`
}

// Count is a number of users.
type Count struct {
	Count uint64 `json:"count"`
}

// Has says whether a user is in a set.
type Has struct {
	Has bool `json:"has"`
}

// Changed is how many users a write added or removed.
type Changed struct {
	Changed int `json:"changed"`
}

// Dropped says whether there was something to delete.
type Dropped struct {
	Dropped bool `json:"dropped"`
}

// Done is the result of a call that has nothing to say.
type Done struct{}

// UsersPage is some users of a query.
type UsersPage struct {
	Users []string `json:"users"`
	Next  string   `json:"next,omitempty" doc:"The cursor of the next page. The last page has none"`
}

// Downloaded describes a list of users that was sent.
type Downloaded struct {
	// Bits is 32 or 64 for a Roaring file.
	Bits int `json:"bits"`
}

// Checked is the faults that a check found.
type Checked struct {
	Faults []string `json:"faults"`
}

// Span is a number of days, with the first and the last if there are any.
type Span struct {
	Days  int           `json:"days"`
	First *rollcall.Day `json:"first"`
	Last  *rollcall.Day `json:"last"`
}

func spanOf(days int, first, last rollcall.Day) Span {
	if days == 0 {
		return Span{}
	}
	return Span{days, &first, &last}
}

func (s Span) ends() (first, last rollcall.Day) {
	if s.First == nil || s.Last == nil {
		return 0, 0
	}
	return *s.First, *s.Last
}

// Name is a [rollcall.EventInfo].
type Name struct {
	Name string        `json:"name"`
	Kind rollcall.Kind `json:"kind" enum:"event,segment,uv"`
	Span
	Entries    uint64 `json:"entries" doc:"A segment's users, or the sum of an event's users on each of its days"`
	Bytes      uint64 `json:"bytes"`
	RedisBytes uint64 `json:"redis_bytes"`
}

// Names is a page of names, largest first.
type Names struct {
	Rows  []Name `json:"rows"`
	Total int    `json:"total" doc:"The names on all pages"`
}

// NamesOf returns a page as it travels.
func NamesOf(page []rollcall.EventInfo, total int) Names {
	rows := make([]Name, len(page))
	for i, e := range page {
		rows[i] = Name{e.Name, e.Kind, spanOf(e.Days, e.First, e.Last), e.Entries, e.Bytes, e.RedisBytes}
	}
	return Names{rows, total}
}

// Page is the reverse of [NamesOf].
func (n Names) Page() []rollcall.EventInfo {
	page := make([]rollcall.EventInfo, len(n.Rows))
	for i, r := range n.Rows {
		page[i] = rollcall.EventInfo{Name: r.Name, Kind: r.Kind, Days: r.Days, Entries: r.Entries, Bytes: r.Bytes, RedisBytes: r.RedisBytes}
		page[i].First, page[i].Last = r.ends()
	}
	return page
}

// Trimmed is a [rollcall.Trimmed].
type Trimmed struct {
	Span
	Keys  int    `json:"keys"`
	Bytes uint64 `json:"bytes"`
}

// TrimmedOf returns the result of a trim as it travels.
func TrimmedOf(t rollcall.Trimmed) Trimmed {
	return Trimmed{spanOf(t.Days, t.First, t.Last), t.Keys, t.Bytes}
}

// Plain is the reverse of [TrimmedOf].
func (t Trimmed) Plain() rollcall.Trimmed {
	first, last := t.ends()
	return rollcall.Trimmed{Days: t.Days, Keys: t.Keys, First: first, Last: last, Bytes: t.Bytes}
}

// Imported says what a file held, and what was stored.
type Imported struct {
	File            string                `json:"file"`
	Format          rollcall.ImportFormat `json:"format"`
	UserColumn      string                `json:"user_column"`
	TimeColumn      string                `json:"time_column"`
	EventColumn     string                `json:"event_column"`
	Rows            int64                 `json:"rows"`
	RowsWithoutUser int64                 `json:"rows_without_user"`
	BadRows         int64                 `json:"bad_rows"`
	FirstBadRow     string                `json:"first_bad_row,omitempty" doc:"Why the first row was skipped"`
	Users           uint64                `json:"users"`
	UsersEstimated  bool                  `json:"users_estimated,omitempty" doc:"A dry run had too many users to count exactly"`
	FirstDay        *rollcall.Day         `json:"first_day"`
	LastDay         *rollcall.Day         `json:"last_day"`
	Events          []string              `json:"events"`
	Segments        int                   `json:"segments"`
	HyperLogLogs    int                   `json:"hyperloglogs"`
	TimeZone        string                `json:"timezone"`
}

func importedOf(file string, s rollcall.ImportSummary) Imported {
	imported := Imported{
		File: file, Format: s.Format, UserColumn: s.UserColumn, TimeColumn: s.TimeColumn, EventColumn: s.EventColumn,
		Rows: s.Rows, RowsWithoutUser: s.RowsWithoutUser, BadRows: s.BadRows, Users: s.Users, UsersEstimated: s.UsersEstimated,
		Events: List(s.Events), Segments: s.Segments, HyperLogLogs: s.HyperLogLogs, TimeZone: s.Zone.String(),
	}
	if s.HasDays {
		imported.FirstDay, imported.LastDay = &s.FirstDay, &s.LastDay
	}
	if s.FirstBadRow != nil {
		imported.FirstBadRow = s.FirstBadRow.Error()
	}
	return imported
}

// List returns a slice that JSON writes as an array, even if it is empty.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
