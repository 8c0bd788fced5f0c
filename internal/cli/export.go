package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DESTINATION [NAME...]",
		Short: "Write events and segments to a file that import reads back",
		Args:  needs(1, "a file, or - for standard output"),
	}
	toFile := a.addFileExport(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		destination, names := args[0], args[1:]
		return toFile(cmd.Context(), destination, names)
	}
	return cmd
}

// addFileExport adds the flags of an export to a file, and returns the function that does it.
func (a *app) addFileExport(*cobra.Command) func(ctx context.Context, path string, names []string) error {
	return func(context.Context, string, []string) error { return errors.ErrUnsupported }
}
