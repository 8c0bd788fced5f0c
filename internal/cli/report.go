package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/table"
)

const subjectHelp = `

A window is written as in a query, in single quotes: 'login[2019]',
'login[last 90d]', 'login[2019-06..]'. An event alone means all of its days.`

const incompleteNote = chart.Incomplete + " Incomplete: not over yet, or partly outside the event's history."

// An answerFunc gets a command's result from the database.
type answerFunc func(ctx context.Context, db api.Database, args []string) (result, error)

// answer runs a command on a database that is already there, and prints its result.
func (a *app) answer(get answerFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var r result
		err := a.useExisting(cmd.Context(), func(db api.Database) (err error) {
			r, err = get(cmd.Context(), db, args)
			return err
		})
		if err != nil {
			return err
		}
		return a.out.result(r)
	}
}

// reportCommand makes cmd a report on one subject, which the shell may have split.
func (a *app) reportCommand(cmd *cobra.Command, where *string, get func(context.Context, api.Database, string) (result, error)) *cobra.Command {
	cmd.Long += subjectHelp
	cmd.Args = needs(1, "an event, such as login or 'login[last 30d]'")
	cmd.ValidArgsFunction = firstThen(a.completeSubject(rollcall.KindEvent), cobra.NoFileCompletions)
	a.addWhereFlag(cmd, where)
	cmd.RunE = a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
		return get(ctx, db, strings.Join(args, " "))
	})
	return cmd
}

func (a *app) addWhereFlag(cmd *cobra.Command, where *string) {
	cmd.Flags().StringVar(where, "where", "", "count only the users of `QUERY`, such as 'not staff'")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("where", a.completeQuery))
}

func addPerFlag(cmd *cobra.Command, per *rollcall.Per) {
	cmd.Flags().StringVar((*string)(per), "per", string(rollcall.PerDay), "length of a `PERIOD`: day, week or month")
	completeFlag(cmd, "per", string(rollcall.PerDay), string(rollcall.PerWeek), string(rollcall.PerMonth))
}

// heading begins a picture with what it shows, and of whom.
func heading(c chart.Canvas, what string, of rollcall.Coverage, where string) {
	title := fmt.Sprintf("%s[%v]: %s", syntax.Quote(of.Event), of.Window, what)
	if where != "" {
		title += ", where " + where
	}
	c.Title(printable(title))
	c.Gap()
}

// coverageNotes say where each event's history begins, and which days have no data.
func coverageNotes(events ...rollcall.Coverage) (notes []string) {
	const maxRuns = 4
	for _, c := range events {
		name := syntax.Quote(c.Event)
		if c.History == nil {
			notes = append(notes, name+" has no users on any day.")
			continue
		}
		note := fmt.Sprintf("The history of %s is %v.", name, c.History)
		var runs []string
		days := 0
		for i, run := range c.Missing {
			if days += int(run.Last-run.First) + 1; i < maxRuns {
				runs = append(runs, run.String())
			} else if i == maxRuns {
				runs = append(runs, "…")
			}
		}
		if days > 0 {
			note += fmt.Sprintf(" No data on %s: %s", counted(days, "day"), strings.Join(runs, ", "))
		}
		notes = append(notes, note)
	}
	return notes
}

// gridOf lays a table out for a picture, where a mark stands for the column "complete".
func gridOf(t *table.Table) (g chart.Grid) {
	t = t.Brief()
	g.Rows = make([]chart.Row, len(t.Rows))
	for i, col := range t.Columns {
		if col.Type != table.TypeFlag {
			g.Columns = append(g.Columns, chart.Column{Title: col.Title(), Number: col.IsNumber()})
		}
		for r, row := range t.Rows {
			if col.Type == table.TypeFlag {
				g.Rows[r].Incomplete = !row[i].IsTrue()
			} else {
				g.Rows[r].Cells = append(g.Rows[r].Cells, printable(row[i].Pretty))
			}
		}
	}
	return g
}

// drawGrid ends with a gap before the notes, of which the first explains the marks.
func drawGrid(c chart.Canvas, g chart.Grid) {
	c.Grid(g)
	c.Gap()
	for _, row := range g.Rows {
		if row.Incomplete {
			c.Note(incompleteNote)
			break
		}
	}
}

// gridResult is a result whose picture is just its rows.
func gridResult(t *table.Table, notes ...string) result {
	return result{table: t, notes: notes, draw: func(c chart.Canvas) {
		if len(t.Rows) == 0 {
			return
		}
		if c.Grid(gridOf(t)); len(notes) > 0 {
			c.Gap()
		}
	}}
}

// average keeps a decimal only while it matters.
func average(n float64) string {
	if n < 100 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0")
	}
	return table.Count(int64(n + 0.5)).Pretty
}

// counted is a number with its noun, such as "1,024 keys".
func counted(n int, noun string) string {
	return table.Count(n).Pretty + " " + english.PluralWord(n, noun, "")
}
