package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) withRedisImport(cmd *cobra.Command) *cobra.Command {
	cmd.Long += `

Given a Redis URL, copy the bitmaps, HyperLogLogs, strings, lists and expiry times of a live Redis,
Valkey or cluster, from every database or the one in the URL. It only reads there. Running it
again catches up: keys unchanged here are replaced, days and HyperLogLogs that grew on both sides
are merged, and all others are kept and listed.

` + redisURLHelp
	cmd.Example += "\n  rollcall import redis://cache.internal --match 'login:*' --dry-run"
	f := newRedisFlags()
	f.StringVar(&f.opts.Source, "source", "", "Redis: `NAME` under which to catch up, if the server's address may change")
	return a.acceptRedis(cmd, f, a.importRedis)
}

func (a *app) withRedisExport(cmd *cobra.Command) *cobra.Command {
	cmd.Long = strings.TrimSpace(cmd.Long + `

Given a Redis URL, copy the keys of every database there, with their expiry times. Each appears
whole or not at all, and one that is there already is kept and listed.

` + redisURLHelp)
	cmd.Example = strings.TrimPrefix(cmd.Example+"\n  rollcall export redis://cache.internal --match 'login:*'", "\n")
	return a.acceptRedis(cmd, newRedisFlags(), a.exportRedis)
}

func (a *app) importRedis(ctx context.Context, r api.RedisRequest) error {
	opts := r.Options
	use := a.useOrCreate
	if opts.DryRun {
		use = a.useExistingOrEmpty
	}
	var report rollcall.RedisReport
	err := use(ctx, func(db api.Database) (err error) {
		report, err = db.CopyFromRedis(ctx, r)
		return err
	})
	if err := a.showRedisReport(report, opts, err); err != nil {
		return err
	}
	if i := slices.IndexFunc(report.Events, func(e migrate.Event) bool { return !e.UV }); i >= 0 && !opts.DryRun {
		e := report.Events[i]
		there := a.location
		there.database = e.Database
		say("Try: " + there.command("count", windowQuery(e.Name, e.First, e.Last)))
	}
	return nil
}

// useExistingOrEmpty does work that changes nothing, and so must not make the directory.
func (a *app) useExistingOrEmpty(ctx context.Context, work func(api.Database) error) error {
	if err := a.use(ctx, true, work); !errors.Is(err, rollcall.ErrNoDatabase) {
		return err
	}
	scratch, err := os.MkdirTemp("", "rollcall-")
	if err != nil {
		return err
	}
	defer func(usual location) { a.location = usual }(a.location)
	a.location = location{dir: scratch, database: a.database}
	return errors.Join(a.useScratch(ctx, work), os.RemoveAll(scratch))
}

func (a *app) exportRedis(ctx context.Context, r api.RedisRequest) error {
	var report rollcall.RedisReport
	err := a.useExisting(ctx, func(db api.Database) (err error) {
		report, err = db.CopyToRedis(ctx, r)
		return err
	})
	return a.showRedisReport(report, r.Options, err)
}

// showRedisReport also shows what was done before a failure, which it returns.
func (a *app) showRedisReport(r rollcall.RedisReport, opts rollcall.RedisOptions, failure error) error {
	if failure != nil && len(r.Keys) == 0 {
		return failure
	}
	// People are spared an empty table.
	if t := redisTable(r); len(t.Rows) > 0 || !a.out.drawsPictures() {
		failure = errors.Join(failure, a.out.table(t))
	}
	say(describeOutcomes(r.Keys, opts.DryRun))
	if unlisted := r.Unlisted + r.UnlistedDays; unlisted > 0 {
		say(fmt.Sprintf("%s not listed: see them with --list-all.", english.Plural(unlisted, "more key is", "more keys are")))
	}
	if r.Keys[rollcall.KeyKept] > 0 {
		say("To overwrite a kept key, and lose what was written to it, add --replace --match KEY.")
	}
	if failed := r.Keys[rollcall.KeyFailed]; failed > 0 && failure == nil {
		return fmt.Errorf("%s could not be copied, for the reasons listed", english.Plural(failed, "key", ""))
	}
	return failure
}

func describeOutcomes(keys map[rollcall.KeyOutcome]int, dryRun bool) string {
	var parts []string
	for _, outcome := range migrate.Outcomes {
		if keys[outcome] > 0 {
			parts = append(parts, humanize.Comma(int64(keys[outcome]))+" "+string(outcome))
		}
	}
	summary := "Keys: " + strings.Join(parts, ", ") + "."
	if len(parts) == 0 {
		summary = "No keys were found."
	}
	if dryRun {
		summary += " This was a dry run: nothing was changed."
	}
	return summary
}

// redisTable has a row for each event, by its newest key, and one for each listed key.
func redisTable(r rollcall.RedisReport) *table.Table {
	t := table.New(table.IntegerColumn("db"), table.TextColumn("key"), table.TextColumn("result"), table.TextColumn("detail"),
		table.IntegerColumn("keys"), table.TextColumn("first"), table.TextColumn("last"))
	for _, e := range r.Events {
		kind := rollcall.KindEvent
		if e.UV {
			kind = rollcall.KindUV
		}
		t.Add(table.Count(e.Database), table.Text(e.LastKey), table.Text(string(kind)), table.Text(e.Name),
			table.Count(e.Keys), table.Day(e.First), table.Day(e.Last))
	}
	for _, key := range r.Listed {
		t.Add(table.Count(key.Database), table.Text(key.Name), table.Text(string(key.Outcome)), table.Text(string(key.Reason)),
			table.Cell{}, table.Cell{}, table.Cell{})
	}
	return t
}
