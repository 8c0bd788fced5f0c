package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/bitmap"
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
			t := newTable(textColumn("version"), numberColumn("format"), textColumn("go"), textColumn("platform"), textColumn("kernel"))
			t.tall = true
			t.add(textCell(buildVersion()), countCell(rollcall.FormatVersion), textCell(runtime.Version()),
				textCell(runtime.GOOS+"/"+runtime.GOARCH), textCell(bitmap.KernelName()))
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
