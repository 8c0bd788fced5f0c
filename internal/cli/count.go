package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/query/syntax"
)

const queryHelp = `A query describes a set of users. Put it in single quotes.

  login[2019-01-01..2019-01-05]        active on any of these days
  login[2019-01]  login[2019-W03]      a day, a month, a year or an ISO week
  login[today]  login[last 30d]        also yesterday, and last 7 full days
  login[2019-06..]  login[..]          open ends
  every(login[last 7d])                active on each day
  atleast(3, login[last 7d])           active on three days or more
  first(login[2019-01])                first ever active in the window
  vip  country:cn  "any name"          a segment
  (a[..] or b[..]) and not vip         also xor`

func (a *app) countCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "count QUERY",
		Short: "Count the users that a query describes",
		Long:  "Print the exact number of users that a query describes.\n\n" + queryHelp,
		Example: `  rollcall count 'login[last 30d]'
  rollcall count 'login[2019-01] and vip and not buy[2019-01]'
  rollcall count 'login[..] and not login[last 30d]' --format json`,
		Args:              needs(1, "a query, such as 'login[last 30d]'"),
		ValidArgsFunction: a.completeQuery,
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := joinQuery(args)
			if err != nil {
				return err
			}
			var users uint64
			err = a.useExisting(cmd.Context(), func(db api.Database) (err error) {
				users, err = db.Count(cmd.Context(), query)
				return err
			})
			if err != nil {
				return err
			}
			return a.out.number("count", users)
		},
	}
}

// joinQuery puts together a query that the shell split, and checks its syntax.
func joinQuery(args []string) (string, error) {
	query := strings.Join(args, " ")
	_, err := syntax.Parse(query)
	return query, err
}

// windowQuery returns the query for an event's users from one day to another.
func windowQuery(event string, first, last rollcall.Day) string {
	if first == last {
		return syntax.Quote(event) + "[" + first.String() + "]"
	}
	return syntax.Quote(event) + "[" + first.String() + ".." + last.String() + "]"
}
