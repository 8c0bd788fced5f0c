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
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/web/client"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load activity from CSV, JSON Lines, Parquet, access logs or Roaring files",
		Long: `Load files that have a row for each thing that a user did: CSV or other delimited text,
JSON Lines, Parquet, or Apache's and nginx's access logs. A list of one id a line, or a Roaring
file, is one set of users. Any of them may be compressed with gzip or zstd.
The file - is standard input.

The user and time columns are found by their usual names. COL is a column's name, or its
position from 1. Each file is stored whole or not at all, and importing it again changes nothing.`,
		Example: `  rollcall import logins.csv --event login
  rollcall import orders-*.csv.gz --event buy --user CustomerID --segment Country
  rollcall import events.jsonl --user properties.distinct_id --event-column event --dry-run
  rollcall import access.log --uv-by path --user forwarded_for
  rollcall import vip.txt --save vip
  cat actions.tsv | rollcall import - --user 1 --time 5 --event-column 4`,
		Args: needs(1, "a file, or - for standard input"),
	}
	var opts api.ImportParams
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.User, "user", "", "column `COL` holds the user id")
	flags.StringVar(&opts.Time, "time", "", "column `COL` holds the date or time")
	flags.StringVar(&opts.Event, "event", "", "`NAME` of every row's event (default: active)")
	flags.StringVar(&opts.EventColumn, "event-column", "", "column `COL` names each row's event")
	flags.StringArrayVar(&opts.Segments, "segment", nil, "add each row's user to the segment `COL`:value; may be repeated")
	flags.StringVar(&opts.UVBy, "uv-by", "", "add each row's user to the HyperLogLog uv:value:day, by column `COL`")
	flags.BoolVar(&opts.DayFirst, "day-first", false, "read 1/2/2020 as 1 February")
	flags.BoolVar(&opts.MonthFirst, "month-first", false, "read 1/2/2020 as January 2")
	flags.StringVar(&opts.TimeFormat, "time-format", "", "strftime `FORMAT` of the times, such as '%d.%m.%y %H:%M'")
	flags.StringVar(&opts.Encoding, "encoding", "", "`NAME` of the text encoding, such as gbk or windows-1252 (default: UTF-8)")
	flags.BoolVar(&opts.SkipBadRows, "skip-bad-rows", false, "leave bad rows out, instead of refusing the file")
	flags.StringVar(&opts.Save, "save", "", "add the users of a list or a Roaring file to `SEGMENT`")
	flags.StringVar(&opts.Day, "day", "", "add the users of a list or a Roaring file to this `DAY` of the event")
	flags.StringVar((*string)(&opts.Format), "input-format", "", "`KIND` of file: csv, jsonl, parquet, log, list or roaring (default: by its contents)")
	completeFlag(cmd, "input-format", "csv", "jsonl", "parquet", "log", "list", "roaring")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show what would be stored, and store nothing")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if _, err := opts.Options(nil); err != nil {
			return err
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

func (a *app) importFiles(ctx context.Context, paths []string, opts api.ImportParams) error {
	inputs, err := openInputs(paths)
	if err != nil {
		return err
	}
	defer closeInputs(inputs)
	if opts.DryRun {
		return a.previewInputs(ctx, inputs, opts)
	}

	var stored []api.Imported
	unsettled := false
	err = a.useOrCreate(ctx, func(db api.Database) (err error) {
		stored, err = a.readInputs(ctx, inputs, opts, db.ImportFile)
		unsettled = errors.Is(err, client.ErrUnsettled)
		// The files before a bad one are stored, and deserve fast queries too.
		return cmp.Or(err, db.UpdateIndexes(ctx, eventsOf(stored)...))
	})
	if err = errors.Join(err, a.reportImport(stored)); err != nil {
		return fmt.Errorf("%w\n%s", err, describeStored(inputs, len(stored), unsettled))
	}
	for _, f := range stored {
		if f.Segments+f.HyperLogLogs > 0 {
			say(printable(f.File) + " filled " + describeContents(f) + ".")
		}
	}
	if i := slices.IndexFunc(stored, func(f api.Imported) bool { return len(f.Events) > 0 && f.FirstDay != nil }); i >= 0 {
		say("Try: " + a.command("count", windowQuery(stored[i].Events[0], *stored[i].FirstDay, *stored[i].LastDay)))
	}
	return nil
}

// previewInputs takes only the time zone from the data directory, if there is one.
func (a *app) previewInputs(ctx context.Context, inputs []input, opts api.ImportParams) error {
	var zone *time.Location
	err := a.useExisting(ctx, func(db api.Database) (err error) {
		zone, err = time.LoadLocation(db.Settings().TimeZone)
		return err
	})
	if err != nil && !errors.Is(err, rollcall.ErrNoDatabase) {
		return err
	}
	preview := func(ctx context.Context, r io.Reader, opts api.ImportParams) (api.Imported, error) {
		return api.Preview(ctx, r, opts, zone, a.memory.apply())
	}
	files, err := a.readInputs(ctx, inputs, opts, preview)
	if a.progress.clear(); errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	err = errors.Join(err, a.reportImport(files))
	for _, f := range files {
		say(printable(f.File) + " would fill " + describeContents(f) + ".")
	}
	say("This was a dry run: nothing was stored.")
	return err
}

type importFunc func(context.Context, io.Reader, api.ImportParams) (api.Imported, error)

// readInputs stops at the first file that fails, and returns those before it.
func (a *app) readInputs(ctx context.Context, inputs []input, opts api.ImportParams, read importFunc) (done []api.Imported, _ error) {
	for _, in := range inputs {
		opts.Name = in.name
		imported, err := read(ctx, in.reader(ctx, &a.progress), opts)
		if err != nil {
			return done, err
		}
		done = append(done, imported)
	}
	return done, nil
}
