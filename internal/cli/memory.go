package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (a *app) memoryCommand() *cobra.Command {
	limit := 20
	cmd := &cobra.Command{
		Use:   "memory [PATTERN]",
		Short: "Show the largest keys, each beside what Redis would need",
		Long: `Show the largest keys that match a glob pattern, and the total of all that do.

Bytes are what MEMORY USAGE gives. Redis bytes count the same name and overhead,
with the value at its length as a Redis string.`,
		Example: `  rollcall memory
  rollcall memory 'login:2019-*' --limit 365 --format csv`,
		Args:              atMost(1, "one pattern, in quotes"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.answer(func(ctx context.Context, db api.Database, args []string) (result, error) {
			pattern := "*"
			if len(args) > 0 && args[0] != "" {
				pattern = args[0]
			}
			memory, err := db.Memory(ctx, pattern, limit)
			return gridResult(table.Memory(memory), memoryNotes(memory, pattern)...), err
		}),
	}
	cmd.Flags().Var(within(&limit, 0, math.MaxInt), "limit", "list the N largest keys")
	return cmd
}

func memoryNotes(m rollcall.Memory, pattern string) []string {
	if m.Keys == 0 {
		return []string{fmt.Sprintf("No key matches %q. The keys of an event's days match its name and a *.", pattern)}
	}
	notes := []string{fmt.Sprintf("Total of %s: %s here, %s in Redis.", counted(m.Keys, "key"), table.Bytes(m.Bytes).Pretty, table.Bytes(m.RedisBytes).Pretty)}
	if m.IndexBytes > 0 {
		notes = append(notes, fmt.Sprintf("The database's indexes and remembered users take %s more.", table.Bytes(m.IndexBytes).Pretty))
	}
	if len(m.Largest) < m.Keys {
		notes = append(notes, fmt.Sprintf("Left out %s: raise --limit for more.", counted(m.Keys-len(m.Largest), "smaller key")))
	}
	return notes
}
