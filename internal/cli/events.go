package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "events",
		Short: "List the events, segments and UV names, largest first",
		Long: `List the events, segments and UV names, largest first.

Entries are a segment's users, or the sum of an event's users on each of its days.
Bytes leave out the indexes. Redis bytes are what the same bitmaps take as Redis strings.

Results that only BITOP wrote are left out, and so are short bitmaps without a date
when SETBIT filled more than 100: those are keys for each user. See them with memory.`,
		Example: `  rollcall events
  rollcall events --limit 20 --offset 20 --format json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	offset, limit := 0, rollcall.DefaultEvents
	cmd.Flags().Var(within(&limit, 0, math.MaxInt), "limit", "list at most N names")
	cmd.Flags().Var(within(&offset, 0, math.MaxInt), "offset", "skip the N largest")
	cmd.RunE = a.answer(func(ctx context.Context, db api.Database, _ []string) (result, error) {
		events, total, err := db.EventsPage(ctx, offset, limit)
		r := gridResult(table.Events(events))
		if len(events) == 0 || len(events) < total {
			r = gridResult(r.table, fmt.Sprintf("Listed %d of %s.", len(events), counted(total, "name")))
		}
		return r, err
	})
	return cmd
}
