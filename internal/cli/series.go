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

// maxBarRows is the most periods that get a line each, with their exact numbers.
const maxBarRows = 31

func (a *app) seriesCommand() *cobra.Command {
	var opts rollcall.SeriesOptions
	cmd := &cobra.Command{
		Use:   "series EVENT[WINDOW]",
		Short: "Count the users of each day, week or month",
		Long:  "Count the users of each day, week or month.\nA terminal shows a chart; --format gives every number.",
		Example: `  rollcall series 'login[last 90d]'
  rollcall series 'login[2019]' --rolling 30 --format csv > mau.csv
  rollcall series login --per month --by country --where vip`,
	}
	addPerFlag(cmd, &opts.Per)
	cmd.Flags().Var(within(&opts.Rolling, 1, rollcall.MaxPeriods), "rolling", "count the N days up to each day: 7 for WAU, 30 for MAU")
	cmd.Flags().StringVar(&opts.By, "by", "", "a line for each segment `PREFIX`:*, largest first")
	cmd.Flags().Var(within(&opts.Limit, 1, rollcall.MaxSegments), "limit", fmt.Sprintf("at most N lines for --by (default %d)", rollcall.DefaultSegments))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("by", a.completePrefix()))
	return a.reportCommand(cmd, &opts.Where, func(ctx context.Context, db api.Database, subject string) (result, error) {
		series, err := db.Series(ctx, subject, opts)
		return seriesResult(series, opts.Where), err
	})
}

func seriesResult(s rollcall.Series, where string) result {
	r := result{table: table.Series(s), notes: coverageNotes(s.Coverage)}
	if s.Omitted > 0 {
		r.notes = append(r.notes, fmt.Sprintf("Left out %s: raise --limit for more.", counted(s.Omitted, "smaller segment")))
	}
	r.draw = func(c chart.Canvas) {
		what := "users per " + string(s.Per)
		if s.Rolling > 1 {
			what = fmt.Sprintf("users of the %d days up to each day", s.Rolling)
		}
		heading(c, what, s.Coverage, where)
		lines := chartLines(s)
		if len(s.Rows) > maxBarRows || lines[0].Name != "" {
			c.Columns(lines, s.Per)
			return
		}
		g := gridOf(r.table)
		for i, row := range s.Rows {
			g.Rows[i].Bar = []uint64{row.Users}
		}
		drawGrid(c, g)
		c.Note(lines[0].Summary)
	}
	return r
}

func chartLines(s rollcall.Series) (lines []chart.Line) {
	for rows := range slices.Chunk(s.Rows, len(s.Rows)/len(s.Lines)) {
		totals, peak := s.Lines[len(lines)], rows[0]
		line := chart.Line{Name: printable(totals.Segment)}
		for _, row := range rows {
			line.Points = append(line.Points, chart.Point{Period: row.Period, Value: float64(row.Users), Incomplete: !row.Complete})
			if row.Users > peak.Users {
				peak = row
			}
		}
		line.Summary = fmt.Sprintf("Peak %s (%v)", table.Count(peak.Users).Pretty, peak.Period)
		if totals.Periods > 0 {
			line.Summary += ", average " + average(totals.Average)
		}
		last := rows[len(rows)-1]
		if line.Summary += ", last " + table.Count(last.Users).Pretty; !last.Complete {
			line.Summary += " (incomplete)"
		}
		line.Summary += "."
		lines = append(lines, line)
	}
	return lines
}
