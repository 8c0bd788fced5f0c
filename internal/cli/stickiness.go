package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) stickinessCommand() *cobra.Command {
	var opts rollcall.StickinessOptions
	cmd := &cobra.Command{
		Use:   "stickiness EVENT[WINDOW]",
		Short: "Count users by how many days they were active",
		Long:  "Count the users who were active on exactly 1, 2, 3… days of the window.",
		Example: `  rollcall stickiness 'login[last 28 full days]'
  rollcall stickiness 'login[2019-W03]' --where vip`,
	}
	return a.reportCommand(cmd, &opts.Where, func(ctx context.Context, db api.Database, subject string) (result, error) {
		stickiness, err := db.Stickiness(ctx, subject, opts)
		return stickinessResult(stickiness, opts.Where), err
	})
}

func stickinessResult(s rollcall.Stickiness, where string) result {
	r := result{table: table.Stickiness(s), notes: coverageNotes(s.Coverage)}
	if !s.Complete {
		r.notes = append(r.notes, "Incomplete: the window is not over yet, or partly outside that history.")
	}
	r.draw = func(c chart.Canvas) {
		heading(c, "users by days active", s.Coverage, where)
		g := gridOf(r.table)
		g.Columns = append(g.Columns, chart.Column{Title: "share", Number: true})
		for i, row := range s.Rows {
			g.Rows[i].Cells, g.Rows[i].Bar = append(g.Rows[i].Cells, chart.Percent(row.Users, s.Users)), []uint64{row.Users}
		}
		if len(g.Rows) > maxBarRows {
			g.Rows = slices.DeleteFunc(g.Rows, func(row chart.Row) bool { return row.Bar[0] == 0 })
		}
		drawGrid(c, g)
		c.Note(fmt.Sprintf("%s, active on %s of %s on average.", counted(int(s.Users), "user"), average(s.AverageDays), counted(len(s.Rows), "day")))
	}
	return r
}
