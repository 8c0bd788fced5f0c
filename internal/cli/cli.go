// Package cli is the rollcall command line: a thin layer of arguments and
// terminal output on the public API.
//
// A command checks its arguments, and does its work inside [app.useExisting] or
// [app.useOrCreate], which give it a database that this process or a server has
// open. Unless it streams, it prints once that is closed, so that a slow reader
// does not hold the directory. Results go through [output] to standard output.
// Progress and messages go to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
)

const (
	exitFailure     = 1
	exitInterrupted = 130 // as shells report SIGINT
)

var errInterrupted = errors.New("interrupted")

// app is what the commands of one process share.
type app struct {
	location
	memory   memoryFlag
	out      output
	progress progressBar
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	// A closed pipe must be an error from Write, or the database would be left open.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	go paceCollector(ctx)

	a := &app{out: outputTo(os.Stdout)}
	a.progress.enabled = isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"
	err := a.rootCommand().ExecuteContext(rollcall.WithProgress(ctx, a.progress.report))
	if err == nil {
		return 0
	}
	say("rollcall: " + explain(err))
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "rollcall",
		Short: "Rollcall records which users did what on which day, and counts them exactly over any window.",
		Example: `  rollcall demo
  rollcall import logins.csv --event login
  rollcall count 'login[last 30d]'`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.addGlobalFlags(root)
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		a.demoCommand(), a.withRedisImport(a.importCommand()), a.withRedisExport(a.exportCommand()), a.trackCommand(), a.untrackCommand(),
		a.countCommand(), a.usersCommand(), a.userCommand(), a.uvCommand(),
		a.seriesCommand(), a.retentionCommand(), a.lifecycleCommand(), a.stickinessCommand(), a.funnelCommand(),
		a.eventsCommand(), a.memoryCommand(), a.forgetCommand(), a.trimCommand(), a.serveCommand(),
		a.backupCommand(), a.restoreCommand(), a.copyCommand(), a.checkCommand(), a.compactCommand(), a.configCommand(), a.versionCommand(),
	)
	addCompletionCommand(root)
	return root
}

func explain(err error) string {
	if located, ok := errors.AsType[*rollcall.QueryError](err); ok {
		return err.Error() + "\n" + located.Caret()
	}
	return err.Error()
}

func usageError(cmd *cobra.Command, cause error) error {
	return fmt.Errorf("%w\nSee '%s --help'", cause, cmd.CommandPath())
}

// needs requires at least n arguments, which what describes.
func needs(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n {
			return usageError(cmd, fmt.Errorf("%s needs %s", cmd.Name(), what))
		}
		return nil
	}
}

// atMost refuses more than n arguments, which what describes.
func atMost(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return usageError(cmd, fmt.Errorf("%s takes %s, but also got %q", cmd.Name(), what, args[n]))
		}
		return nil
	}
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Errorf("%s takes no arguments, but got %q", cmd.Name(), args[0]))
	}
	return nil
}
