package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/calendar"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load activity from CSV, JSON Lines, Parquet, access logs or Roaring files",
		Long: `Load files that have a row for each thing that a user did: CSV or other delimited text,
JSON Lines, Parquet, or Apache's and nginx's access logs. A Roaring file is one set of users.
Any of them may be compressed with gzip or zstd. The file - is standard input.

The user and time columns are found by their usual names. COL is a column's name, or its
position from 1. Each file is stored whole or not at all, and importing it again changes nothing.`,
		Example: `  rollcall import logins.csv --event login
  rollcall import orders-*.csv.gz --event buy --user CustomerID --segment Country
  rollcall import events.jsonl --user properties.distinct_id --event-column event --dry-run
  rollcall import access.log --uv-by path --user forwarded_for
  rollcall import vip.roaring --save vip
  cat actions.tsv | rollcall import - --user 1 --time 5 --event-column 4`,
		Args: needs(1, "a file, or - for standard input"),
	}
	var opts importOptions
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.User, "user", "", "column `COL` holds the user id")
	flags.StringVar(&opts.Time, "time", "", "column `COL` holds the date or time")
	flags.StringVar(&opts.Event, "event", "", "`NAME` of every row's event (default: active)")
	flags.StringVar(&opts.EventColumn, "event-column", "", "column `COL` names each row's event")
	flags.StringArrayVar(&opts.Segments, "segment", nil, "add each row's user to the segment `COL`:value; may be repeated")
	flags.StringVar(&opts.UVBy, "uv-by", "", "add each row's user to the HyperLogLog uv:value:day, by column `COL`")
	dayFirst := flags.Bool("day-first", false, "read 1/2/2020 as 1 February")
	monthFirst := flags.Bool("month-first", false, "read 1/2/2020 as January 2")
	flags.StringVar(&opts.TimeFormat, "time-format", "", "strftime `FORMAT` of the times, such as '%d.%m.%y %H:%M'")
	flags.StringVar(&opts.Encoding, "encoding", "", "`NAME` of the text encoding, such as gbk or windows-1252 (default: UTF-8)")
	flags.BoolVar(&opts.SkipBadRows, "skip-bad-rows", false, "leave bad rows out, instead of refusing the file")
	flags.StringVar(&opts.Save, "save", "", "add the users of a Roaring file to `SEGMENT`")
	flags.StringVar(&opts.day, "day", "", "add the users of a Roaring file to this `DAY` of the event")
	flags.StringVar((*string)(&opts.Format), "input-format", "", "`KIND` of file: csv, jsonl, parquet, log or roaring (default: by its contents)")
	completeFlag(cmd, "input-format", "csv", "jsonl", "parquet", "log", "roaring")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show what would be stored, and store nothing")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		switch {
		case *dayFirst && *monthFirst:
			return errors.New("give either --day-first or --month-first, not both")
		case *dayFirst:
			opts.Order = rollcall.DayFirst
		case *monthFirst:
			opts.Order = rollcall.MonthFirst
		}
		for _, name := range []string{"event", "save", "day", "uv-by"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return fmt.Errorf("--%s is empty: give a value", name)
			}
		}
		return a.importFiles(cmd.Context(), paths, opts)
	}
	return cmd
}

// importOptions are the flags of an import of files.
type importOptions struct {
	rollcall.ImportOptions
	day    string
	dryRun bool
}

// in returns the options for a directory's time zone, which says when today is.
func (o importOptions) in(zone *time.Location) (rollcall.ImportOptions, error) {
	if o.Zone = zone; o.day == "" {
		return o.ImportOptions, nil
	}
	day, err := rollcall.ParseDay(o.day)
	if ago, relative := calendar.DaysAgo(o.day); relative {
		day = calendar.DayOf(time.Now().In(cmp.Or(zone, time.Local))) - ago
	} else if err != nil {
		return o.ImportOptions, fmt.Errorf("--day: %w", err)
	}
	o.Day = &day
	return o.ImportOptions, nil
}

func (a *app) importFiles(ctx context.Context, paths []string, opts importOptions) error {
	inputs, err := openInputs(paths)
	if err != nil {
		return err
	}
	defer closeInputs(inputs)
	if opts.dryRun {
		return a.previewInputs(ctx, inputs, opts)
	}

	var stored []importedFile
	err = a.useOrCreate(ctx, func(db *rollcall.DB) (err error) {
		stored, err = a.readInputs(ctx, inputs, opts, db.Config().TimeZone, db.Import)
		// The files before a bad one are stored, and deserve fast queries too.
		return cmp.Or(err, db.UpdateIndexes(ctx, eventsOf(stored)...))
	})
	if err = errors.Join(err, a.reportImport(stored)); err != nil {
		return fmt.Errorf("%w\n%s", err, describeStored(inputs, len(stored)))
	}
	for _, f := range stored {
		if f.Segments+f.HyperLogLogs > 0 {
			say(printable(f.name) + " filled " + describeContents(f) + ".")
		}
	}
	if i := slices.IndexFunc(stored, func(f importedFile) bool { return len(f.Events) > 0 }); i >= 0 {
		say("Try: " + a.command("count", windowQuery(stored[i].Events[0], stored[i].FirstDay, stored[i].LastDay)))
	}
	return nil
}

// previewInputs takes only the time zone from the data directory, if there is one.
func (a *app) previewInputs(ctx context.Context, inputs []input, opts importOptions) error {
	var zone *time.Location
	err := a.useExisting(ctx, func(db *rollcall.DB) error {
		zone = db.Config().TimeZone
		return nil
	})
	if err != nil && !errors.Is(err, rollcall.ErrNoDatabase) {
		return err
	}
	preview := func(ctx context.Context, r io.Reader, name string, opts rollcall.ImportOptions) (rollcall.ImportSummary, error) {
		return rollcall.PreviewImport(ctx, r, name, opts, a.memory.apply())
	}
	files, err := a.readInputs(ctx, inputs, opts, zone, preview)
	if a.progress.clear(); errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	err = errors.Join(err, a.reportImport(files))
	for _, f := range files {
		say(printable(f.name) + " would fill " + describeContents(f) + ".")
	}
	say("This was a dry run: nothing was stored.")
	return err
}

type importFunc func(ctx context.Context, r io.Reader, name string, opts rollcall.ImportOptions) (rollcall.ImportSummary, error)

// readInputs stops at the first file that fails, and returns those before it.
func (a *app) readInputs(ctx context.Context, inputs []input, flags importOptions, zone *time.Location, read importFunc) (done []importedFile, err error) {
	opts, err := flags.in(zone)
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		summary, err := read(ctx, in.reader(ctx, &a.progress), in.name, opts)
		if err != nil {
			return done, err
		}
		if summary.Rows > 0 && summary.Imported() == 0 {
			return done, fmt.Errorf("%s: no usable row has a user in column %q; choose another with --user", in.name, summary.UserColumn)
		}
		done = append(done, importedFile{in.name, summary})
	}
	return done, nil
}
