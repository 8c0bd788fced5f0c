package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) lifecycleCommand() *cobra.Command {
	var opts rollcall.LifecycleOptions
	cmd := &cobra.Command{
		Use:   "lifecycle EVENT[WINDOW]",
		Short: "Count who is new, stayed, came back or left in each period",
		Long: `Sort each period's users by what they did before it.

  new           first ever active in the period
  returning     also active in the period before
  resurrected   active earlier, but not in the period before
  dormant       active in the period before, and not in this one`,
		Example: `  rollcall lifecycle 'login[last 14d]'
  rollcall lifecycle login --per month --where country:cn`,
	}
	addPerFlag(cmd, &opts.Per)
	return a.reportCommand(cmd, &opts.Where, func(ctx context.Context, db api.Database, subject string) (result, error) {
		lifecycle, err := db.Lifecycle(ctx, subject, opts)
		return lifecycleResult(lifecycle, opts.Where), err
	})
}

func lifecycleResult(l rollcall.Lifecycle, where string) result {
	t := table.Lifecycle(l)
	return result{table: t, notes: coverageNotes(l.Coverage), draw: func(c chart.Canvas) {
		heading(c, "lifecycle per "+string(l.Per), l.Coverage, where)
		g := gridOf(t)
		g.Legend = []string{"new", "returning", "resurrected"}
		for i, row := range l.Rows {
			g.Rows[i].Bar = []uint64{row.New, row.Returning, row.Resurrected}
		}
		drawGrid(c, g)
		if mean := l.Average; mean.Periods > 0 {
			c.Note(fmt.Sprintf("On average %s new, %s returning, %s resurrected and %s dormant.",
				average(mean.New), average(mean.Returning), average(mean.Resurrected), average(mean.Dormant)))
		}
	}}
}
