package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
)

func (a *app) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "events",
		Short: "List the events and segments, largest first",
		Long: `List the events and segments, largest first.

Entries are a segment's users, or the sum of an event's users on each of its days.
Bytes leave out the indexes. Redis bytes are what the same bitmaps take as Redis strings.`,
		Example: `  rollcall events
  rollcall events --limit 20 --offset 20 --format json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit := addLimitFlag(cmd, "names")
	var offset int
	cmd.Flags().Var(within(&offset, 0, math.MaxInt), "offset", "skip the N largest")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var events []rollcall.EventInfo
		err := a.useExisting(cmd.Context(), func(db *rollcall.DB) (err error) {
			events, err = db.Events(cmd.Context())
			return err
		})
		if err != nil {
			return err
		}
		events = events[min(offset, len(events)):]
		return a.out.table(eventsTable(events[:min(limit(), len(events))]))
	}
	return cmd
}

func eventsTable(events []rollcall.EventInfo) *table {
	t := newTable(textColumn("name"), textColumn("kind"), numberColumn("days"), textColumn("first"), textColumn("last"),
		numberColumn("entries"), numberColumn("bytes"), numberColumn("redis_bytes"))
	for _, e := range events {
		dated := e.Kind == rollcall.KindEvent
		t.add(textCell(e.Name), textCell(string(e.Kind)),
			countCell(e.Days).when(dated), dayCell(e.First).when(dated), dayCell(e.Last).when(dated),
			countCell(e.Entries), bytesCell(e.Bytes), bytesCell(e.RedisBytes))
	}
	return t
}
