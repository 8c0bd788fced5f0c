package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/calendar"
)

func (a *app) trackCommand() *cobra.Command {
	return a.changeCommand(a.useOrCreate, track, &cobra.Command{
		Use:   "track EVENT USER...",
		Short: "Record that users did an event on a day",
		Long:  "Record that users did an event on a day, and print how many were not recorded yet.",
		Example: `  rollcall track login 42 43 alice
  rollcall track buy 42 --day 2019-01-31`,
	})
}

func (a *app) untrackCommand() *cobra.Command {
	return a.changeCommand(a.useExisting, untrack, &cobra.Command{
		Use:   "untrack EVENT USER...",
		Short: "Take users out of an event's day",
		Long:  "Take users out of an event's day, and print how many were in it.",
		Example: `  rollcall untrack login 42
  rollcall untrack buy 42 alice --day yesterday`,
	})
}

type changeFunc func(ctx context.Context, db api.Database, event string, day rollcall.Day, users []string) (changed int, err error)

// changeCommand makes cmd change one day of an event.
func (a *app) changeCommand(use useFunc, change changeFunc, cmd *cobra.Command) *cobra.Command {
	dayText := cmd.Flags().String("day", "today", "`DAY`: a date such as 2019-01-31, today or yesterday")
	completeFlag(cmd, "day", "today", "yesterday")
	cmd.Args = needs(2, "an event and at least one user")
	cmd.ValidArgsFunction = firstThen(a.completeName(rollcall.KindEvent), cobra.NoFileCompletions)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, event, users := cmd.Context(), args[0], args[1:]
		if err := checkDay("--day", *dayText); err != nil {
			return err
		}
		var changed int
		err := use(ctx, func(db api.Database) error {
			day, err := db.ParseDay(*dayText)
			if err != nil {
				return err
			}
			if changed, err = change(ctx, db, event, day, users); err != nil {
				return err
			}
			return db.UpdateIndexes(ctx, event)
		})
		if err != nil {
			return err
		}
		return a.out.number("changed", uint64(changed))
	}
	return cmd
}

// checkDay checks a day that is read later: today depends on the directory's time zone.
func checkDay(flag, text string) error {
	if _, relative := calendar.DaysAgo(text); !relative {
		if _, err := rollcall.ParseDay(text); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	return nil
}

func track(ctx context.Context, db api.Database, event string, day rollcall.Day, users []string) (int, error) {
	return db.Track(ctx, event, day, users...)
}

// untrack keeps a misspelt event from passing for "nobody was there".
func untrack(ctx context.Context, db api.Database, event string, day rollcall.Day, users []string) (int, error) {
	_, err := db.Count(ctx, windowQuery(event, day, day))
	located, isLocated := errors.AsType[*rollcall.QueryError](err)
	switch {
	case errors.Is(err, rollcall.ErrUnknownName) && isLocated:
		return 0, errors.New(located.Cause) // The user wrote no query to point at.
	case isLocated:
		return 0, fmt.Errorf("%q is not an event", event)
	case err != nil:
		return 0, err
	}
	return db.Untrack(ctx, event, day, users...)
}
