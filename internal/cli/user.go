package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/table"
)

// A picture has calendars for this many events, each of up to this many months.
const maxCalendars, maxCalendarMonths = 4, 24

func (a *app) userCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "user ID [EVENT[WINDOW]]",
		Short: "Show one user's active days and streaks",
		Long: `Show one user's active days and streaks, in one event or in all.
A current streak ends today or yesterday.
A terminal shows a calendar, and JSON lists the days.` + subjectHelp,
		Example: `  rollcall user 42
  rollcall user ada@example.com 'checkin[2019-01]' --format json`,
		Args:              needs(1, "a user's id"),
		ValidArgsFunction: firstThen(cobra.NoFileCompletions, a.completeSubject(rollcall.KindEvent)),
		RunE: a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
			user, err := db.User(ctx, args[0], strings.Join(args[1:], " "))
			return userResult(user), err
		}),
	}
}

func userResult(u rollcall.User) result {
	t := table.User(u)
	if len(u.Rows) == 0 {
		return gridResult(t, "No event has user "+u.ID+".")
	}
	return result{table: t, draw: func(c chart.Canvas) {
		c.Title("User " + printable(u.ID))
		c.Gap()
		c.Grid(gridOf(t))
		for _, row := range u.Rows[:min(len(u.Rows), maxCalendars)] {
			if row.ActiveDays > 0 {
				drawCalendar(c, row)
			}
		}
		if len(u.Rows) > maxCalendars {
			c.Gap()
			c.Note("Name one of the other events to see its calendar.")
		}
	}}
}

// drawCalendar covers the months from the user's first day to the last.
func drawCalendar(c chart.Canvas, row rollcall.UserRow) {
	months := calendar.Periods{Unit: calendar.Monthly}.Split(calendar.Window{First: *row.First, Last: *row.Last})
	earlier := max(len(months)-maxCalendarMonths, 0)
	c.Gap()
	c.Title(printable(row.Event))
	c.Calendar(row.Days, calendar.Window{First: months[earlier].First, Last: months[len(months)-1].Last}.Intersect(calendar.Window(*row.Window)))
	if earlier > 0 {
		c.Note("Give a window to see the " + counted(earlier, "earlier month") + ".")
	}
}
