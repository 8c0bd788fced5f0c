package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the stored data and its indexes",
		Long: `Read the whole directory, compute every index again, and list the faults, one a line.
The exit status is 0 only if there are none.

With --repair, first build every index again. That mends any fault of an index. Faults
that remain are in the data itself, and need a backup.`,
		Example: `  rollcall check
  rollcall check --repair
  rollcall check --data /srv/rollcall --format json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var faults []string
			err := a.useExisting(cmd.Context(), func(db api.Database) (err error) {
				if repair {
					a.progress.report(rollcall.Progress{Task: "Repairing"})
					// Damage that stops the repair is for the check to list.
					if err := db.Repair(cmd.Context()); err != nil && !errors.Is(err, rollcall.ErrCorrupt) {
						return err
					}
				}
				a.progress.report(rollcall.Progress{Task: "Checking"})
				faults, err = db.Check(cmd.Context())
				return err
			})
			for i, fault := range faults {
				faults[i] = strings.ReplaceAll(fault, "\n", "; ")
			}
			if len(faults) > 0 {
				found := fmt.Errorf("found %s in %s", english.Plural(len(faults), "fault", ""), a.location)
				return errors.Join(a.out.list("fault", listOf(faults)), found, err)
			}
			if err != nil {
				return err
			}
			say("No faults found.")
			return a.out.list("fault", listOf(nil))
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "build every index again before the check")
	return cmd
}

func (a *app) compactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compact",
		Short: "Give unused disk space back now",
		Long:  "Bring every index up to date, and give unused disk space back now rather than over time.",
		Example: `  rollcall compact
  rollcall compact --data /srv/rollcall`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.useExisting(cmd.Context(), func(db api.Database) error {
				a.progress.report(rollcall.Progress{Task: "Compacting"})
				return db.Compact(cmd.Context())
			})
			if err == nil {
				say("Compacted " + printable(fmt.Sprint(a.location)))
			}
			return err
		},
	}
}
