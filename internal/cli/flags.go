package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
)

func (a *app) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	a.addFlags(root)
	flags.Var(&a.out.format, "format", "table, csv or json (default: table in a terminal, else plain data)")
	flags.Var(&a.memory, "memory", "memory to stay within, such as 256MB or 2GiB (default: half of the machine's)")
	completeFlag(root, "format", formatNames...)
}

// A boundedFlag is a whole number within a range.
type boundedFlag struct {
	value       *int
	least, most int
}

func within(value *int, least, most int) boundedFlag { return boundedFlag{value, least, most} }

func (f boundedFlag) Type() string   { return "N" }
func (f boundedFlag) String() string { return strconv.Itoa(*f.value) }

func (f boundedFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	switch {
	case err == nil && f.least <= n && n <= f.most:
		*f.value = n
		return nil
	case f.most == math.MaxInt:
		return fmt.Errorf("give a whole number, %d or more", f.least)
	}
	return fmt.Errorf("give a whole number from %d to %d", f.least, f.most)
}

// addLimitFlag adds --limit, and returns a function that gives its value.
func addLimitFlag(cmd *cobra.Command, what string) (limit func() int) {
	var n int
	cmd.Flags().Var(within(&n, 0, math.MaxInt), "limit", "list at most N "+what+" (default: all)")
	return func() int {
		if !cmd.Flags().Changed("limit") {
			return math.MaxInt
		}
		return n
	}
}

// A sizeFlag is a number of bytes.
type sizeFlag int64

func (s *sizeFlag) Type() string   { return "SIZE" }
func (s *sizeFlag) String() string { return humanize.IBytes(uint64(*s)) }

func (s *sizeFlag) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64 {
		return errors.New("give a size such as 256MB or 2GiB")
	}
	*s = sizeFlag(n)
	return nil
}

// A memoryFlag is a number of bytes, or zero for the default.
type memoryFlag int64

func (m *memoryFlag) Type() string   { return "SIZE" }
func (m *memoryFlag) String() string { return strconv.FormatInt(int64(*m), 10) }

func (m *memoryFlag) Set(text string) error {
	var n sizeFlag
	if err := n.Set(text); err != nil {
		return err
	}
	if n < rollcall.MinMemory {
		return fmt.Errorf("give at least %s", humanize.IBytes(rollcall.MinMemory))
	}
	*m = memoryFlag(n)
	return nil
}

// apply holds the garbage collector to the size, unless GOMEMLIMIT already rules it, and returns the size.
func (m *memoryFlag) apply() int64 {
	if *m == 0 {
		*m = memoryFlag(rollcall.DefaultMemory())
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// The runtime does not count the program's own code, which is resident too.
		const codeBytes = 32 << 20
		debug.SetMemoryLimit(int64(*m - min(*m/8, codeBytes)))
	}
	return int64(*m)
}
