package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy all databases into a new directory",
		Long: `Write one consistent state of the whole data directory into DIR, which must be new or empty.
The copy shares no file with the source, and only you can read it. A server keeps running
meanwhile, and DIR is on this machine even with --server.`,
		Example: `  rollcall backup /backups/monday
  rollcall restore /backups/monday --data restored`,
		Args:              oneDirectory("a new directory to write to"),
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) error {
			var info rollcall.BackupInfo
			err := a.useExisting(cmd.Context(), func(db api.Database) (err error) {
				a.progress.report(rollcall.Progress{Task: "Backing up"})
				dataDir := ""
				if a.isDirectory() {
					dataDir = a.dir
				}
				info, err = rollcall.SaveBackup(args[0], dataDir, func(w io.Writer) (rollcall.BackupInfo, error) {
					return db.StreamBackup(cmd.Context(), w)
				})
				return err
			})
			if err != nil {
				return err
			}
			return a.out.table(backupTable(args[0], info))
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore DIR",
		Short: "Make a data directory from a backup",
		Long: `Verify the backup in DIR, make the data directory from it, and check that.
The data directory must be new or empty: nothing is ever overwritten.`,
		Example:           `  rollcall restore /backups/monday --data restored`,
		Args:              oneDirectory("the directory of a backup"),
		Annotations:       map[string]string{noServer: ""},
		ValidArgsFunction: completeDirectory,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0]) },
	}
}

func (a *app) restore(ctx context.Context, backup string) error {
	if !a.isDirectory() {
		return errors.New("restore makes a data directory, not a store: give --data")
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return err
	}
	a.progress.report(rollcall.Progress{Task: "Restoring"})
	info, err := rollcall.Restore(ctx, backup, a.dir, rollcall.Options{Memory: a.memory.apply()})
	switch a.progress.clear(); {
	case errors.Is(err, context.Canceled):
		return errInterrupted
	case errors.Is(err, rollcall.ErrNotEmpty):
		return fmt.Errorf("%w with --data", err)
	case err != nil:
		return err
	}
	say("Restored and checked the data directory " + printable(dir))
	return a.out.table(backupTable(backup, info))
}

func backupTable(dir string, info rollcall.BackupInfo) *table.Table {
	t := table.New(table.TextColumn("backup"), table.TextColumn("taken"), table.IntegerColumn("bytes"), table.TextColumn("sha256"))
	t.Tall = true
	t.Add(table.Text(dir), table.Text(info.Taken.Format(time.RFC3339)), table.Bytes(uint64(info.Bytes)), table.Text(info.SHA256))
	return t
}

func oneDirectory(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return usageError(cmd, fmt.Errorf("%s takes one directory; the data directory is given with --data", cmd.Name()))
		}
		return needs(1, what)(cmd, args)
	}
}

func completeDirectory(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
