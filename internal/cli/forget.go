package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) forgetCommand() *cobra.Command {
	var opts rollcall.ForgetOptions
	cmd := &cobra.Command{
		Use:   "forget USER [NAME...]",
		Short: "Erase a user",
		Long: `Erase a user from every event and segment that Rollcall's own commands filled,
and from those that you name.

Other bitmaps that have the user's bit are listed and left: in a check-in key,
bit 7 is a day, not user 7. So are HyperLogLogs, which cannot forget.

An id that is not a plain number is erased from every set, and then from the
dictionary, unless another database still has the user. Run compact afterwards
to take old copies out of the files.`,
		Example: `  rollcall forget ada@example.com --dry-run
  rollcall forget 88000 login online`,
		Args:              needs(1, "a user's id"),
		ValidArgsFunction: firstThen(cobra.NoFileCompletions, a.completeName(rollcall.KindEvent, rollcall.KindSegment)),
		RunE: a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
			a.progress.report(rollcall.Progress{Task: "Searching"})
			opts.Names = args[1:]
			forgotten, err := db.Forget(ctx, args[0], opts)
			for _, trace := range forgotten.Erased {
				if err == nil && !opts.DryRun && trace.Kind == rollcall.KindEvent {
					err = db.UpdateIndexes(ctx, trace.Name)
				}
			}
			return gridResult(table.Forgotten(forgotten, opts.DryRun), a.forgetNotes(forgotten, opts.DryRun)...), err
		}),
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would happen, and change nothing")
	return cmd
}

func (a *app) forgetNotes(f rollcall.Forgotten, dryRun bool) (notes []string) {
	noteIf := func(holds bool, note string) {
		if holds {
			notes = append(notes, note)
		}
	}
	left := func(reason rollcall.Reason) bool {
		return slices.ContainsFunc(f.Left, func(trace rollcall.Trace) bool { return trace.Reason == reason })
	}
	noteIf(len(f.Erased) == 0 && !left(rollcall.LeftUnnamed), "No event or segment of this database has the user.")
	noteIf(f.Unlisted > 0, fmt.Sprintf("The list leaves out %s with the same reasons.", counted(f.Unlisted, "more key")))
	noteIf(left(rollcall.LeftUnnamed), "Redis commands filled those not named, so their bits may not be users. If they are, give their names after the user.")
	noteIf(left(rollcall.LeftSketch), "A HyperLogLog may have counted the user, but holds no ids.")
	noteIf(left(rollcall.LeftElsewhere), "The id stays in the dictionary until you forget the user in the other databases too, with --db.")
	if dryRun {
		noteIf(f.IDErased, "The id would be erased from the dictionary.")
		return append(notes, "This was a dry run: nothing changed.")
	}
	noteIf(f.IDErased, "The id was erased from the dictionary.")
	noteIf(f.IDErased || len(f.Erased) > 0, "Old copies stay in the files until: "+a.command("compact"))
	return notes
}
