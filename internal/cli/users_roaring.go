package cli

import (
	"bufio"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/internal/api"
)

const (
	formatRoaring   = "roaring" // of 32 bits if those suffice
	formatRoaring64 = "roaring64"
)

// A usersFormat is the global --format, with the values that only a set of users can take.
type usersFormat struct {
	*format
	roaring string
}

func (a *app) addUsersFormat(cmd *cobra.Command) *usersFormat {
	f := &usersFormat{format: &a.out.format}
	cmd.Flags().Var(f, "format", "csv, json, or for ids that are numbers roaring or roaring64 (default: one id a line)")
	completeFlag(cmd, "format", append([]string{formatRoaring, formatRoaring64}, formatNames...)...)
	return f
}

func (f *usersFormat) Set(text string) error {
	if f.roaring = ""; text == formatRoaring || text == formatRoaring64 {
		f.roaring = text
	} else if f.format.Set(text) != nil {
		return errors.New("give table, csv, json, roaring or roaring64")
	}
	return nil
}

func (a *app) writeRoaring(ctx context.Context, query string, wide bool) error {
	if a.out.terminal {
		return errBinaryOutput
	}
	return a.useExisting(ctx, func(db api.Database) error {
		return a.out.print(func(w *bufio.Writer) error {
			bits, err := db.WriteRoaring(ctx, w, query, wide)
			if bits == 64 && !wide {
				say("Some ids need more than 32 bits, so the file has the 64-bit layout.")
			}
			return err
		})
	})
}
