package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) copyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "copy TARGET",
		Short: "Copy all databases to a Redis cluster, or back to a directory",
		Long: `Copy everything from --data or --store to TARGET, which is the redis:// URL of a cluster or a
data directory, and must have no data. The source is left as it is. Stop its writers first:
the copy fails if it would miss a write. A copy that was cut off can be made again.`,
		Example: `  rollcall copy redis://10.0.0.5:6379
  rollcall copy --store redis://10.0.0.5:6379 ./rollcall-data`,
		Args:              cobra.MatchAll(needs(1, "a redis:// URL or a new directory"), cobra.MaximumNArgs(1)),
		Annotations:       map[string]string{noServer: ""},
		ValidArgsFunction: completeDirectory,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.copyTo(cmd.Context(), args[0]) },
	}
}

func (a *app) copyTo(ctx context.Context, target string) (err error) {
	// Both ends are open at once.
	opts := rollcall.Options{Memory: max(a.memory.apply()/2, rollcall.MinMemory)}
	source, err := a.reach(ctx, rollcall.Options{Memory: opts.Memory, MustExist: true, LockWait: lockWait})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.close()) }()
	if source.db == nil {
		return fmt.Errorf("%s is being served: stop that server first, so that the copy misses no write", a.dir)
	}
	if rollcall.IsRedisURL(target) {
		if opts, err = a.withStoreLogin(opts); err != nil {
			return err
		}
	}
	copied, err := source.db.CopyTo(rollcall.WithProgress(ctx, a.progress.report), target, opts)
	switch a.progress.clear(); {
	case errors.Is(err, context.Canceled):
		return errInterrupted
	case err != nil:
		return err
	case copied.Plain > 0 && rollcall.IsRedisURL(target):
		say("The plain keys, such as locks and queues, are kept for a copy back, but a cluster does not serve them.")
	}
	t := table.New(table.IntegerColumn("keys"), table.IntegerColumn("plain_keys"), table.IntegerColumn("text_ids"))
	t.Tall = true
	t.Add(table.Count(copied.Keys), table.Count(copied.Plain), table.Count(copied.IDs))
	return a.out.table(t)
}
