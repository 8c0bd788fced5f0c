package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/internal/workload"
)

const (
	fullScaleUsers = 100_000_000
	// minUsers leaves a few active users in the smallest, sparse database.
	minUsers = 100_000
	// maxUsers is where Redis's bit offsets end.
	maxUsers = 1 << 32
	// minDays is the shortest window that any row asks for.
	minDays = week
)

// A config is what the command line asks for.
type config struct {
	users     uint64
	days      int
	workloads []string
	rows      []string // names
	samples   int
	seed      uint64
	dir       string
}

func parseConfig(args []string, usage io.Writer) (config, error) {
	var cfg config
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	flags.Uint64Var(&cfg.users, "users", fullScaleUsers, "`number` of users")
	flags.IntVar(&cfg.days, "days", year, "`number` of days")
	workloads := flags.String("workloads", "dense,sparse", "comma-separated `list` of workloads")
	rows := flags.String("rows", "", "comma-separated `regexps` that choose among these rows (default all):\n"+
		strings.Join(rowNames(), " "))
	flags.IntVar(&cfg.samples, "samples", 15, "`number` of samples behind a median; cheap rows take more, and costly ones fewer")
	flags.Uint64Var(&cfg.seed, "seed", 0, "`number` that decides the population and the windows (default random)")
	flags.StringVar(&cfg.dir, "dir", "", "`directory` on the disk to measure, for files that are removed afterwards\n"+
		"(default the system's temporary directory)")
	err := flags.Parse(args)
	if err != nil {
		return config{}, err
	}
	if flags.NArg() > 0 {
		return config{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}

	if cfg.seed == 0 {
		cfg.seed = 1 + rand.Uint64N(1e9) // short enough to retype
	}
	cfg.workloads = strings.Split(*workloads, ",")
	if cfg.rows, err = matchRows(strings.Split(*rows, ",")); err != nil {
		return config{}, fmt.Errorf("-rows: %w", err)
	}
	return cfg, cfg.validate()
}

func (c config) validate() error {
	switch {
	case c.users < minUsers || c.users > maxUsers:
		return fmt.Errorf("-users must be from %d to %d", minUsers, maxUsers)
	case c.days < minDays:
		return fmt.Errorf("-days must be at least %d", minDays)
	case c.samples < 1:
		return errors.New("-samples must be at least 1")
	}
	for _, name := range c.workloads {
		if name != "dense" && name != "sparse" {
			return fmt.Errorf("-workloads: %q is neither dense nor sparse", name)
		}
	}
	return nil
}

// matchRows returns the names that match any of the patterns.
func matchRows(patterns []string) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		matches := slices.DeleteFunc(rowNames(), func(name string) bool { return !re.MatchString(name) })
		if len(matches) == 0 {
			return nil, fmt.Errorf("%q matches none of %s", pattern, strings.Join(rowNames(), " "))
		}
		names = append(names, matches...)
	}
	return names, nil
}

// scaleTo shrinks or grows an amount at full scale with the number of users.
func scaleTo(users uint64, amount int) int {
	return max(int(uint64(amount)*users/fullScaleUsers), 1)
}

func (c config) population(name string) workload.Population {
	return workload.Population{Users: c.users, Days: c.days, Sparse: name == "sparse", Seed: c.seed}
}

// String gives what a reader needs to repeat the run.
func (c config) String() string {
	return fmt.Sprintf("%s users, %d days, %d samples, seed %d; %s on %s/%s, %d cores",
		humanize.Comma(int64(c.users)), c.days, c.samples, c.seed,
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
}
