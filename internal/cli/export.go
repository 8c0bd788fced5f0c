package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DESTINATION [NAME...]",
		Short: "Write events and segments to a file that import reads back",
		Long: `Write events and segments as they are at one instant, as CSV, JSON Lines or Parquet. Each
user of each day or segment is a row. The destination - is standard output, and a name that
ends in .gz or .zst is compressed.

A NAME is a segment, an event, or some of its days. Without any, all are written.`,
		Example: `  rollcall export everything.parquet
  rollcall export january.csv.gz 'login[2019-01]' 'buy[2019-01]' vip
  rollcall export - login --format jsonl`,
		Args: needs(1, "a file, or - for standard output"),
	}
	toFile := a.addFileExport(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		destination, names := args[0], args[1:]
		return toFile(cmd.Context(), destination, names)
	}
	return cmd
}
