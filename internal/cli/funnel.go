package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) funnelCommand() *cobra.Command {
	opts := rollcall.FunnelOptions{Within: new(rollcall.DefaultWithin)}
	cmd := &cobra.Command{
		Use:   "funnel EVENT[WINDOW] EVENT...",
		Short: "Count how far users got through some steps",
		Long: `Count the users who did the first event in its window, and then each later
one, on the day of the step before or later. Order inside a day is not known.` + subjectHelp,
		Example: `  rollcall funnel 'view[2019-06]' cart buy
  rollcall funnel 'signup[last 30d]' buy --within 0 --where country:cn`,
		Args:              needs(2, "at least two steps, such as 'view[last 30d]' buy"),
		ValidArgsFunction: firstThen(a.completeSubject(rollcall.KindEvent), a.completeName(rollcall.KindEvent)),
		RunE: a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
			opts.Steps = args[1:]
			funnel, err := db.Funnel(ctx, args[0], opts)
			return funnelResult(funnel, opts.Where), err
		}),
	}
	cmd.Flags().Var(within(opts.Within, 0, rollcall.MaxPeriods), "within", "most days from the first step to any other")
	a.addWhereFlag(cmd, &opts.Where)
	return cmd
}

func funnelResult(f rollcall.Funnel, where string) result {
	r := result{table: table.Funnel(f), notes: append(coverageNotes(f.Coverage), coverageNotes(f.Later...)...)}
	if !f.Complete {
		r.notes = append(r.notes, "Incomplete: the window, or the time to convert, reaches today or outside that history.")
	}
	r.draw = func(c chart.Canvas) {
		heading(c, "funnel within "+counted(f.Within, "day"), f.Coverage, where)
		g := gridOf(r.table)
		g.Columns = append(g.Columns, chart.Column{Title: "of first", Number: true}, chart.Column{Title: "of previous", Number: true})
		for i, row := range f.Rows {
			ofPrevious := ""
			if i > 0 {
				ofPrevious = chart.Percent(row.Users, f.Rows[i-1].Users)
			}
			g.Rows[i].Cells = append(g.Rows[i].Cells, chart.Percent(row.Users, f.Rows[0].Users), ofPrevious)
			g.Rows[i].Bar = []uint64{row.Users}
		}
		drawGrid(c, g)
	}
	return r
}
