package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

func (a *app) usersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "users QUERY",
		Short: "List the users that a query describes, or save them as a segment",
		Long:  "List the users that a query describes, one id a line: numbers in ascending order, then other ids.\n\n" + queryHelp,
		Example: `  rollcall users 'first(login[yesterday])' > new-users.txt
  rollcall users 'every(login[last 7d])' --limit 10
  rollcall users 'buy[2019]' --format roaring > buyers.roaring
  rollcall users 'login[..] and not login[last 30d]' --save dormant --replace`,
		Args:              needs(1, "a query, such as 'login[today]'"),
		ValidArgsFunction: a.completeQuery,
	}
	limit := addLimitFlag(cmd, "users")
	segment := cmd.Flags().String("save", "", "store the users as `SEGMENT`, and print how many there are")
	replace := cmd.Flags().Bool("replace", false, "let --save overwrite a segment")
	format := a.addUsersFormat(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query, err := joinQuery(args)
		saving := cmd.Flags().Changed("save")
		switch {
		case err != nil:
			return err
		case format.roaring != "" && (saving || *replace || cmd.Flags().Changed("limit")):
			return errors.New("--format roaring writes every user to standard output, so it cannot take --save, --replace or --limit")
		case format.roaring != "":
			return a.writeRoaring(cmd.Context(), query, format.roaring == formatRoaring64)
		case saving && cmd.Flags().Changed("limit"):
			return errors.New("--save stores every user, so it cannot take --limit")
		case saving:
			return a.saveUsers(cmd.Context(), query, *segment, *replace)
		case *replace:
			return errors.New("--replace needs --save SEGMENT")
		}
		return a.useExisting(cmd.Context(), func(db api.Database) error {
			return a.out.list("user", firstUsers(db.Users(cmd.Context(), query), limit()))
		})
	}
	return cmd
}

// firstUsers ends after n users. Even with n of zero, a bad query gives its error.
func firstUsers(users iter.Seq2[string, error], n int) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		left := n
		users(func(id string, err error) bool {
			left--
			return (left >= 0 || err != nil) && yield(id, err)
		})
	}
}

func (a *app) saveUsers(ctx context.Context, query, segment string, replace bool) error {
	var users uint64
	err := a.useExisting(ctx, func(db api.Database) (err error) {
		if users, err = db.Save(ctx, segment, query, replace); errors.Is(err, rollcall.ErrExists) {
			return fmt.Errorf("%w; give --replace to overwrite it", err)
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.out.number("count", users)
}
