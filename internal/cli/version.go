package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version, the data format and the CPU instructions in use",
		Example: `  rollcall version
  rollcall version --format json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			t := table.New(table.TextColumn("version"), table.IntegerColumn("format"), table.TextColumn("go"), table.TextColumn("platform"), table.TextColumn("kernel"))
			t.Tall = true
			t.Add(table.Text(buildVersion()), table.Count(rollcall.FormatVersion), table.Text(runtime.Version()),
				table.Text(runtime.GOOS+"/"+runtime.GOARCH), table.Text(bitmap.KernelName()))
			return a.out.table(t)
		},
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
