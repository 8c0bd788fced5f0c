package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Verify the stored data and its indexes",
		Long: `Read the whole directory, compute every index again, and list the faults, one a line.
The exit status is 0 only if there are none.`,
		Example: `  rollcall check
  rollcall check --data /srv/rollcall --format json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var faults []string
			err := a.useExisting(cmd.Context(), func(db *rollcall.DB) (err error) {
				a.progress.report(rollcall.Progress{Task: "Checking"})
				faults, err = db.Check(cmd.Context())
				return err
			})
			for i, fault := range faults {
				faults[i] = strings.ReplaceAll(fault, "\n", "; ")
			}
			if len(faults) > 0 {
				found := fmt.Errorf("found %s in %s", english.Plural(len(faults), "fault", ""), a.dir)
				return errors.Join(a.out.list("fault", listOf(faults)), found, err)
			}
			if err != nil {
				return err
			}
			say("No faults found.")
			return a.out.list("fault", listOf(nil))
		},
	}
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
			err := a.useExisting(cmd.Context(), func(db *rollcall.DB) error {
				a.progress.report(rollcall.Progress{Task: "Compacting"})
				return db.Compact(cmd.Context())
			})
			if err == nil {
				say("Compacted " + printable(a.dir))
			}
			return err
		},
	}
}
