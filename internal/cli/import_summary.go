package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func eventsOf(files []api.Imported) (events []string) {
	for _, f := range files {
		events = append(events, f.Events...)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// reportImport prints the summary, and what else the user should know.
func (a *app) reportImport(files []api.Imported) error {
	if len(files) == 0 {
		return nil
	}
	say("Time zone: " + files[0].TimeZone)
	err := a.out.table(importTable(files))
	for _, f := range files {
		switch name := printable(f.File); {
		case f.Rows == 0 && f.Format == rollcall.ImportDelimited:
			say(name + " has a header but no rows.")
		case f.Rows == 0:
			say(name + " has no users.")
		case f.UsersEstimated:
			say("The users of " + name + " are an estimate. More --memory makes a dry run count them exactly.")
		}
		if f.FirstBadRow != "" {
			say(fmt.Sprintf("Left out %s. The first is %s", english.Plural(int(f.BadRows), "bad row", ""), f.FirstBadRow))
		}
	}
	return err
}

func importTable(files []api.Imported) *table.Table {
	t := table.New(table.TextColumn("file"), table.TextColumn("user_column"), table.TextColumn("time_column"), table.TextColumn("event_column"),
		table.IntegerColumn("rows"), table.IntegerColumn("rows_without_user"), table.IntegerColumn("bad_rows"), table.IntegerColumn("users"),
		table.TextColumn("first_day"), table.TextColumn("last_day"))
	t.Tall = true
	for _, f := range files {
		t.Add(table.Text(f.File), table.Text(f.UserColumn), table.Text(f.TimeColumn), table.Text(f.EventColumn),
			table.Count(f.Rows), table.Count(f.RowsWithoutUser), table.Count(f.BadRows), table.Count(f.Users),
			table.DayIfAny(f.FirstDay), table.DayIfAny(f.LastDay))
	}
	return t
}

// describeContents names the sets that a file fills.
func describeContents(f api.Imported) string {
	const maxNamed = 10
	var parts []string
	for _, event := range f.Events[:min(len(f.Events), maxNamed)] {
		parts = append(parts, fmt.Sprintf("event %q", event))
	}
	for _, counted := range []struct {
		n    int
		noun string
	}{{len(f.Events) - maxNamed, "more event"}, {f.Segments, "segment"}, {f.HyperLogLogs, "HyperLogLog"}} {
		if counted.n > 0 {
			parts = append(parts, english.Plural(counted.n, counted.noun, ""))
		}
	}
	if len(parts) == 0 {
		return "nothing"
	}
	return english.WordSeries(parts, "and")
}

// describeStored says where a failed import stopped: after the first n inputs.
func describeStored(inputs []input, n int, unsettled bool) string {
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = printable(in.name)
	}
	switch {
	case unsettled:
		return "The server had all of " + names[n] + ", and may have stored it. Importing it again does no harm."
	case n == 0:
		return "Nothing was stored."
	case n == len(inputs):
		return "Every file was stored."
	}
	return "Stored: " + strings.Join(names[:n], ", ") + "\nNot stored: " + strings.Join(names[n:], ", ")
}
