package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) retentionCommand() *cobra.Command {
	var opts rollcall.RetentionOptions
	cmd := &cobra.Command{
		Use:   "retention EVENT[WINDOW]",
		Short: "Follow each period's cohort, and count who came back",
		Long: `Follow the cohort of each period in the window: who was first ever active in it,
or with --cohort any, everyone active in it. Offset k counts those who were
active k periods later. A terminal shows shares; CSV and JSON give the counts.`,
		Example: `  rollcall retention 'login[last 14d]'
  rollcall retention 'signup[2019]' --per month --return buy --unbounded
  rollcall retention 'login[2019-06]' --cohort any --periods 7 --format json`,
	}
	addPerFlag(cmd, &opts.Per)
	flags := cmd.Flags()
	flags.StringVar(&opts.Return, "return", "", "another `EVENT` that counts as coming back")
	flags.StringVar((*string)(&opts.Cohort), "cohort", string(rollcall.CohortFirst), "`WHO` is followed: first or any")
	flags.BoolVar(&opts.Unbounded, "unbounded", false, "also count who came back in any later period")
	flags.Var(within(&opts.Periods, 1, rollcall.MaxPeriods), "periods", "last offset (default: 30 days, 12 weeks or 12 months)")
	completeFlag(cmd, "cohort", string(rollcall.CohortFirst), string(rollcall.CohortAny))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("return", a.completeName(rollcall.KindEvent)))
	return a.reportCommand(cmd, &opts.Where, func(ctx context.Context, db api.Database, subject string) (result, error) {
		retention, err := db.Retention(ctx, subject, opts)
		return retentionResult(retention, opts.Where), err
	})
}

func retentionResult(r rollcall.Retention, where string) result {
	notes, who, did, later := coverageNotes(r.Coverage), "new users", "came back", "later"
	if r.Cohort == rollcall.CohortAny {
		who = "users"
	}
	if r.Return != nil {
		notes, did = append(notes, coverageNotes(*r.Return)...), "did "+syntax.Quote(r.Return.Event)
	}
	if r.Unbounded {
		later = "later or after that"
	}
	return result{table: table.Retention(r), notes: notes, pictureIsTable: true, draw: func(c chart.Canvas) {
		heading(c, fmt.Sprintf("%s who %s N %ss %s", who, did, r.Per, later), r.Coverage, where)
		shown := c.Triangle(triangleRows(r))
		c.Gap()
		if slices.ContainsFunc(r.Rows, func(row rollcall.RetentionRow) bool { return !row.Complete && row.Offset < shown }) {
			c.Note(incompleteNote)
		}
		if shown < len(r.Averages) {
			c.Note(fmt.Sprintf("Offsets up to %d need a wider terminal, or --format csv.", len(r.Averages)-1))
		}
	}}
}

// triangleRows ends with the average of the complete cells.
func triangleRows(r rollcall.Retention) (cohorts []chart.Cohort) {
	for _, row := range r.Rows {
		if row.Offset == 0 {
			cohorts = append(cohorts, chart.Cohort{Name: row.Cohort.String(), Size: table.Count(row.Size).Pretty})
		}
		cohort := &cohorts[len(cohorts)-1]
		cohort.Shares = append(cohort.Shares, chart.Share{Part: row.Users, Whole: row.Size, Incomplete: !row.Complete})
	}
	averages := chart.Cohort{Name: "average"}
	for _, mean := range r.Averages {
		averages.Shares = append(averages.Shares, chart.Share{Part: mean.Users, Whole: mean.Size})
	}
	return append(cohorts, chart.Cohort{}, averages)
}
