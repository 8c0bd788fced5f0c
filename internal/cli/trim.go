package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) trimCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trim EVENT --before DAY",
		Short: "Drop an event's old days",
		Long: `Drop an event's days before one, all at once, and give their disk space back.

Their users are remembered, so the new users and cohorts of the other days stay
the same. The days of a UV name can be trimmed too.`,
		Example: `  rollcall trim login --before 2019-01-01
  rollcall trim uv:home --before yesterday`,
		Args:              cobra.MatchAll(needs(1, "an event"), atMost(1, "one event")),
		ValidArgsFunction: firstThen(a.completeName(rollcall.KindEvent, rollcall.KindUV), cobra.NoFileCompletions),
	}
	before := cmd.Flags().String("before", "", "the first `DAY` to keep, such as 2019-01-31 or today")
	completeFlag(cmd, "before", "today", "yesterday")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *before == "" {
			return usageError(cmd, errors.New("trim needs --before DAY, the first day to keep"))
		}
		return checkDay("--before", *before)
	}
	cmd.RunE = a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
		day, err := db.ParseDay(*before)
		if err != nil {
			return result{}, err
		}
		return a.trim(ctx, db, args[0], day)
	})
	return cmd
}

func (a *app) trim(ctx context.Context, db api.Database, event string, before rollcall.Day) (result, error) {
	a.progress.report(rollcall.Progress{Task: "Trimming"})
	trimmed, err := db.Trim(ctx, event, before)
	if err != nil || trimmed.Days == 0 {
		return gridResult(table.Trimmed(event, trimmed), fmt.Sprintf("There is no day before %v.", before)), err
	}
	a.progress.report(rollcall.Progress{Task: "Compacting"})
	if err = db.Compact(ctx); err != nil {
		a.progress.clear()
		say("The days were dropped. Get their disk space back with: " + a.command("compact"))
	}
	return gridResult(table.Trimmed(event, trimmed), fmt.Sprintf("Dropped the days before %v.", before)), err
}
