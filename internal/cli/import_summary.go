package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
)

// An importedFile has been stored, or in a dry run read.
type importedFile struct {
	name string
	rollcall.ImportSummary
}

func eventsOf(files []importedFile) (events []string) {
	for _, f := range files {
		events = append(events, f.Events...)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// reportImport prints the summary, and what else the user should know.
func (a *app) reportImport(files []importedFile) error {
	if len(files) == 0 {
		return nil
	}
	say("Time zone: " + files[0].Zone.String())
	err := a.out.table(importTable(files))
	for _, f := range files {
		switch name := printable(f.name); {
		case f.Rows == 0 && f.Format == rollcall.ImportDelimited:
			say(name + " has a header but no rows.")
		case f.Rows == 0:
			say(name + " has no users.")
		case f.UsersEstimated:
			say("The users of " + name + " are an estimate. More --memory makes a dry run count them exactly.")
		}
		if f.FirstBadRow != nil {
			say(fmt.Sprintf("Left out %s. The first is %v", english.Plural(int(f.BadRows), "bad row", ""), f.FirstBadRow))
		}
	}
	return err
}

func importTable(files []importedFile) *table.Table {
	t := table.New(table.TextColumn("file"), table.TextColumn("user_column"), table.TextColumn("time_column"), table.TextColumn("event_column"),
		table.IntegerColumn("rows"), table.IntegerColumn("rows_without_user"), table.IntegerColumn("bad_rows"), table.IntegerColumn("users"),
		table.TextColumn("first_day"), table.TextColumn("last_day"))
	t.Tall = true
	for _, f := range files {
		t.Add(table.Text(f.name), table.Text(f.UserColumn), table.Text(f.TimeColumn), table.Text(f.EventColumn),
			table.Count(f.Rows), table.Count(f.RowsWithoutUser), table.Count(f.BadRows), table.Count(f.Users),
			table.Day(f.FirstDay).When(f.HasDays), table.Day(f.LastDay).When(f.HasDays))
	}
	return t
}

// describeContents names the sets that a file fills.
func describeContents(f importedFile) string {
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
func describeStored(inputs []input, n int) string {
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = printable(in.name)
	}
	switch n {
	case 0:
		return "Nothing was stored."
	case len(inputs):
		return "Every file was stored."
	}
	return "Stored: " + strings.Join(names[:n], ", ") + "\nNot stored: " + strings.Join(names[n:], ", ")
}
