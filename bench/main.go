// Bench measures Rollcall beside a real Redis 8 and prints one table of ratios,
// each with its target.
//
//	go run ./bench                               # full scale, for a machine with 24 GiB
//	go run ./bench -users 2000000 -rows window   # a quick look
//
// To profile the server in one row:
//
//	ROLLCALL_BENCH_PROFILE=cpu.prof go run ./bench -rows '^setbit-64$'
//
// It keeps to these rules:
//
//   - Both sides hold the same population, and only one runs at a time.
//   - Windows are random, differ on each run, and are the same for both sides.
//   - Every timed answer is checked, and a wrong one ends the run.
//   - Times are medians, taken warm.
//   - Redis gets the fastest of its recipes for each row.
//
// Each rows_*.go file holds one group of rows with their targets.
// workloadRows and aloneRows list the groups.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	log.SetFlags(log.Ltime)
	if os.Getenv(childEnv) != "" {
		exitOn(profiled(func() error { return runChild(context.Background(), os.Stdin, os.Stdout) }))
		return
	}
	if os.Getenv(commandLineEnv) != "" {
		exitOn(profiled(runCommandLine))
		return
	}
	cfg, err := parseConfig(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	exitOn(err)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	results, err := run(ctx, cfg)
	// What was measured before a failure is still worth seeing.
	exitOn(errors.Join(err, writeTable(os.Stdout, cfg, results)))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
