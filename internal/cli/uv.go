package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) uvCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uv NAME[WINDOW]...",
		Short: "Estimate unique visitors from HyperLogLogs",
		Long: `Estimate the visitors of all the names together, each once, as PFCOUNT would.

Keys that PFADD filled, such as uv:home:2019-01-31, are the days of uv:home.
A name without a window is the key of that name, or else all of its days.
The standard error is 0.81%: two estimates in three are that close to the truth.`,
		Example: `  rollcall uv 'uv:home[last 7d]'
  rollcall uv 'uv:home[2019-01]' 'uv:cart[2019-01]'
  rollcall uv visitors --format json`,
		Args:              needs(1, "a name, such as 'uv:home[last 7d]'"),
		ValidArgsFunction: a.completeSubject(rollcall.KindUV),
		RunE: a.answer(func(ctx context.Context, db api.Database, subjects []string) (result, error) {
			uv, err := db.UV(ctx, subjects...)
			if uv.Keys == 0 {
				return gridResult(table.UV(uv), "No day of the window has a key."), err
			}
			return gridResult(table.UV(uv)), err
		}),
	}
}
