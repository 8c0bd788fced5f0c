package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load activity from CSV and other delimited files",
		Long: `Load files that have a row for each thing that a user did: CSV or other delimited text,
plain or compressed with gzip or zstd. The file - is standard input.

The user and time columns are found by their usual names. COL is a column's name, or its
position from 1. Each file is stored whole or not at all, and importing it again changes nothing.`,
		Example: `  rollcall import logins.csv --event login
  rollcall import orders-*.csv.gz --event buy --user CustomerID --segment Country
  cat actions.tsv | rollcall import - --user 1 --time 5 --event-column 4`,
		Args: needs(1, "a file, or - for standard input"),
	}
	var opts rollcall.ImportOptions
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.User, "user", "", "column `COL` holds the user id")
	flags.StringVar(&opts.Time, "time", "", "column `COL` holds the date or time")
	flags.StringVar(&opts.Event, "event", "", "`NAME` of every row's event (default: active)")
	flags.StringVar(&opts.EventColumn, "event-column", "", "column `COL` names each row's event")
	flags.StringArrayVar(&opts.Segments, "segment", nil, "add each row's user to the segment `COL`:value; may be repeated")
	dayFirst := flags.Bool("day-first", false, "read 1/2/2020 as 1 February")
	monthFirst := flags.Bool("month-first", false, "read 1/2/2020 as January 2")
	flags.StringVar(&opts.TimeFormat, "time-format", "", "strftime `FORMAT` of the times, such as '%d.%m.%y %H:%M'")
	flags.StringVar(&opts.Encoding, "encoding", "", "`NAME` of the text encoding, such as gbk or windows-1252 (default: UTF-8)")
	flags.BoolVar(&opts.SkipBadRows, "skip-bad-rows", false, "leave bad rows out, instead of refusing the file")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		switch {
		case *dayFirst && *monthFirst:
			return errors.New("give either --day-first or --month-first, not both")
		case *dayFirst:
			opts.Order = rollcall.DayFirst
		case *monthFirst:
			opts.Order = rollcall.MonthFirst
		}
		if flags.Changed("event") && opts.Event == "" {
			return errors.New("--event is empty: give a name")
		}
		return a.importFiles(cmd.Context(), paths, opts)
	}
	return cmd
}

// An importedFile has been stored.
type importedFile struct {
	name string
	rollcall.ImportSummary
}

func (a *app) importFiles(ctx context.Context, paths []string, opts rollcall.ImportOptions) error {
	inputs, err := openInputs(paths)
	if err != nil {
		return err
	}
	defer closeInputs(inputs)

	var stored []importedFile
	var zone *time.Location
	err = a.useOrCreate(ctx, func(db *rollcall.DB) (err error) {
		zone = db.Config().TimeZone
		stored, err = a.storeInputs(ctx, db, inputs, opts)
		// The files before a bad one are stored, and deserve fast queries too.
		return cmp.Or(err, db.UpdateIndexes(ctx, eventsOf(stored)...))
	})
	if len(stored) > 0 {
		say("Time zone: " + zone.String())
		err = errors.Join(err, a.out.table(importTable(stored)))
		warnOfRowsLeftOut(stored)
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, describeStored(inputs, len(stored)))
	}
	if i := slices.IndexFunc(stored, func(f importedFile) bool { return len(f.Events) > 0 }); i >= 0 {
		say("Try: " + a.command("count", windowQuery(stored[i].Events[0], stored[i].FirstDay, stored[i].LastDay)))
	}
	return nil
}

// storeInputs stops at the first file that fails, and returns those before it.
func (a *app) storeInputs(ctx context.Context, db *rollcall.DB, inputs []input, opts rollcall.ImportOptions) ([]importedFile, error) {
	var stored []importedFile
	for _, in := range inputs {
		summary, err := db.Import(ctx, in.reader(ctx, &a.progress), in.name, opts)
		if err != nil {
			return stored, err
		}
		if summary.Rows > 0 && summary.Imported() == 0 {
			return stored, fmt.Errorf("%s: no usable row has a user in column %q; choose another with --user", in.name, summary.UserColumn)
		}
		stored = append(stored, importedFile{in.name, summary})
	}
	return stored, nil
}

func eventsOf(files []importedFile) (events []string) {
	for _, f := range files {
		events = append(events, f.Events...)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

func importTable(files []importedFile) *table.Table {
	t := table.New(table.TextColumn("file"), table.TextColumn("user_column"), table.TextColumn("time_column"), table.TextColumn("event_column"),
		table.IntegerColumn("rows"), table.IntegerColumn("rows_without_user"), table.IntegerColumn("bad_rows"), table.IntegerColumn("users"),
		table.TextColumn("first_day"), table.TextColumn("last_day"))
	t.Tall = true
	for _, f := range files {
		hasDays := f.Imported() > 0
		t.Add(table.Text(f.name), table.Text(f.UserColumn), table.Text(f.TimeColumn), table.Text(f.EventColumn),
			table.Count(f.Rows), table.Count(f.RowsWithoutUser), table.Count(f.BadRows), table.Count(f.Users),
			table.Day(f.FirstDay).When(hasDays), table.Day(f.LastDay).When(hasDays))
	}
	return t
}

func warnOfRowsLeftOut(files []importedFile) {
	for _, f := range files {
		if f.Rows == 0 {
			say(printable(f.name) + " has a header but no rows.")
		}
		if row := f.FirstBadRow; row != nil {
			// A copy leaves out the advice to skip bad rows, which the user has taken.
			first := &rollcall.RowError{File: row.File, Line: row.Line, Column: row.Column, Value: row.Value, Cause: row.Cause}
			say(fmt.Sprintf("Left out %s. The first is %v", english.Plural(int(f.BadRows), "bad row", ""), first))
		}
	}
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
