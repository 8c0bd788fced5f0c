package api

import (
	"errors"
	"fmt"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/calendar"
)

// Query is a set of users.
type Query struct {
	Q string `query:"q" required:"true" doc:"A query" example:"login[last 30d] and not vip"`
}

// Tabular chooses how rows are written.
type Tabular struct {
	Format string `query:"format" enum:"json,csv" default:"json" doc:"CSV has the command line's columns"`
}

// WantsCSV reports whether the rows are asked for as CSV.
func (t Tabular) WantsCSV() bool { return t.Format == "csv" }

// Report is what every report takes.
type Report struct {
	Q     string `query:"q" required:"true" doc:"An event and a window, or an event alone for all of its days" example:"login[last 30d]"`
	Where string `query:"where" doc:"Count only the users of this query"`
	Tabular
}

// Periodic is a report by day, week or month.
type Periodic struct {
	Report
	Per rollcall.Per `query:"per" default:"day" doc:"The length of a period: day, week or month"`
}

// HasParams ask about one user of a query.
type HasParams struct {
	Query
	User string `query:"user" required:"true" doc:"A user's id"`
}

// UsersParams ask for a page of users.
type UsersParams struct {
	Query
	Cursor uint64 `query:"cursor" doc:"The next of the page before"`
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"100000" doc:"The most users on the page"`
}

// DownloadParams ask for all users of a query.
type DownloadParams struct {
	Query
	Format string `query:"format" enum:"text,csv,json,roaring,roaring64" default:"text" doc:"Text has one id a line. Roaring has 32 bits if those suffice"`
}

// SeriesParams are [rollcall.SeriesOptions].
type SeriesParams struct {
	Periodic
	Rolling int    `query:"rolling" doc:"Count the users of so many days up to each day: 7 for WAU, 30 for MAU"`
	By      string `query:"by" doc:"A line for each segment with this prefix and a colon, largest first"`
	Limit   int    `query:"limit" doc:"The most lines that by gives (10 unless it is set)"`
}

// RetentionParams are [rollcall.RetentionOptions].
type RetentionParams struct {
	Periodic
	Return    string          `query:"return" doc:"Another event that counts as coming back"`
	Cohort    rollcall.Cohort `query:"cohort" default:"first" doc:"Who is followed: first (ever active in the period) or any"`
	Unbounded bool            `query:"unbounded" doc:"Also count who came back in any later period"`
	Periods   int             `query:"periods" doc:"The last offset (30 days, 12 weeks or 12 months unless it is set)"`
}

// FunnelParams are [rollcall.FunnelOptions].
type FunnelParams struct {
	Report
	Steps  []string `query:"step,explode" required:"true" doc:"Each event after the first, in order"`
	Within int      `query:"within" default:"7" doc:"The most days from the first step to any other"`
}

// UserParams ask for one user's days.
type UserParams struct {
	ID string `query:"id" required:"true" doc:"A user's id"`
	Q  string `query:"q" doc:"An event, with or without a window (every event unless it is set)"`
	Tabular
}

// UVParams name HyperLogLogs.
type UVParams struct {
	Q []string `query:"q,explode" required:"true" doc:"A name, with or without a window, such as uv:home[last 7d]. Repeat it for a union"`
	Tabular
}

// NamesParams ask for a page of names.
type NamesParams struct {
	Offset int `query:"offset" minimum:"0" doc:"Skip so many of the largest"`
	Limit  int `query:"limit" default:"1000" minimum:"0" doc:"The most names on the page"`
	Tabular
}

// EventsParams ask for a page of names of any kind.
type EventsParams struct {
	Kind rollcall.Kind `query:"kind" enum:"event,segment,uv" doc:"List only this kind"`
	NamesParams
}

// SegmentParams name a segment.
type SegmentParams struct {
	Name string `query:"name" required:"true"`
}

// MemoryParams choose keys to measure.
type MemoryParams struct {
	Pattern string `query:"pattern" default:"*" doc:"A glob pattern of keys"`
	Limit   int    `query:"limit" default:"20" minimum:"0" doc:"List so many of the largest"`
	Tabular
}

// ExportParams choose what an export writes.
type ExportParams struct {
	Names  []string              `query:"name,explode" doc:"A segment, an event or some of its days (everything unless it is set). It may be repeated"`
	Format rollcall.ExportFormat `query:"format" enum:"csv,jsonl,parquet" default:"csv"`
}

// BackupParams choose how a backup is packed.
type BackupParams struct {
	Format string `query:"format" enum:"zip,data" default:"zip" doc:"Zip unpacks to a directory for rollcall restore. Data is only its main file, for rollcall backup"`
}

// ImportParams are the flags of an import of files. A column is a name, or a position from 1.
type ImportParams struct {
	Name        string                `query:"name" doc:"What messages call the file"`
	User        string                `query:"user" doc:"The column of user ids, by name or by position from 1"`
	Time        string                `query:"time" doc:"The column of dates or times"`
	Event       string                `query:"event" doc:"Every row's event (active unless it is set)"`
	EventColumn string                `query:"event_column" doc:"The column that names each row's event"`
	Segments    []string              `query:"segment,explode" doc:"Add each row's user to the segment COLUMN:value. It may be repeated"`
	UVBy        string                `query:"uv_by" doc:"Add each row's user to the HyperLogLog uv:value:day, by this column"`
	DayFirst    bool                  `query:"day_first" doc:"Read 1/2/2020 as 1 February"`
	MonthFirst  bool                  `query:"month_first" doc:"Read 1/2/2020 as January 2"`
	TimeFormat  string                `query:"time_format" doc:"The strftime format of the times"`
	Encoding    string                `query:"encoding" doc:"The text encoding, such as gbk (UTF-8 unless it is set)"`
	SkipBadRows bool                  `query:"skip_bad_rows" doc:"Leave bad rows out, instead of refusing the file"`
	Save        string                `query:"save" doc:"Add the users of a list or a Roaring file to this segment"`
	Day         string                `query:"day" doc:"Add the users of a list or a Roaring file to this day of the event"`
	Format      rollcall.ImportFormat `query:"input_format" doc:"csv, jsonl, parquet, log, list or roaring (by the contents unless it is set)"`
	DryRun      bool                  `query:"dry_run" doc:"Say what would be stored, and store nothing"`
}

// Options returns the options for a directory's time zone, which says when today is. Nil is the system's.
func (p ImportParams) Options(zone *time.Location) (rollcall.ImportOptions, error) {
	opts := rollcall.ImportOptions{
		Format: p.Format, User: p.User, Time: p.Time, EventColumn: p.EventColumn, Event: p.Event, Segments: p.Segments, UVBy: p.UVBy,
		Zone: zone, TimeFormat: p.TimeFormat, Encoding: p.Encoding, SkipBadRows: p.SkipBadRows, Save: p.Save,
	}
	switch {
	case p.DayFirst && p.MonthFirst:
		return opts, errors.New("give either --day-first or --month-first, not both")
	case p.DayFirst:
		opts.Order = rollcall.DayFirst
	case p.MonthFirst:
		opts.Order = rollcall.MonthFirst
	}
	if p.Day == "" {
		return opts, nil
	}
	now := time.Now()
	if zone != nil {
		now = now.In(zone)
	}
	day, err := ParseDay(p.Day, calendar.DayOf(now))
	if err != nil {
		return opts, fmt.Errorf("--day: %w", err)
	}
	opts.Day = &day
	return opts, nil
}

// ParseDay reads a date, "today" or "yesterday".
func ParseDay(text string, today rollcall.Day) (rollcall.Day, error) {
	if ago, relative := calendar.DaysAgo(text); relative {
		return today - ago, nil
	}
	return rollcall.ParseDay(text)
}
