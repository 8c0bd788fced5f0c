package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall"
)

// A reportQuestion asks Rollcall for a report, and returns its numbers.
type reportQuestion func(context.Context, *rollcall.DB) ([]uint64, error)

// A reportCase is one report, and the ways to have Redis give the same numbers.
type reportCase struct {
	name string
	ask  reportQuestion
	// warmUp brings the data into memory. Without it ask does, for no result is ever cached.
	warmUp  reportQuestion
	recipes []func(*script)
}

// compareReports returns each side's median over the cases. Redis's time for a
// case is that of its fastest recipe, and every recipe must agree with Rollcall.
func (f *fixture) compareReports(ctx context.Context, cases ...reportCase) (outcome, error) {
	numbers, ourTimes, err := f.timeReports(ctx, cases)
	if err != nil {
		return outcome{}, err
	}
	var theirTimes []time.Duration
	var fastest scriptRun
	for i, c := range cases {
		for k, recipe := range c.recipes {
			run, err := f.redis.runScript(ctx, recipe)
			if err != nil {
				return outcome{}, fmt.Errorf("%s: %w", c.name, err)
			}
			if !slices.Equal(numbers[i], run.numbers) {
				return outcome{}, fmt.Errorf("%s: Rollcall counts %v, and Redis %v", c.name, numbers[i], run.numbers)
			}
			if k == 0 || run.elapsed < fastest.elapsed {
				fastest = run
			}
		}
		theirTimes = append(theirTimes, fastest.elapsed)
	}
	return outcome{rollcall: median(ourTimes), baseline: median(theirTimes), detail: fmt.Sprintf("%d commands", fastest.commands)}, nil
}

// timeReports asks a few cases several times, since Rollcall's side of them is short.
func (f *fixture) timeReports(ctx context.Context, cases []reportCase) (numbers [][]uint64, times []time.Duration, err error) {
	ours, err := f.rollcall()
	for _, c := range cases {
		if c.warmUp == nil {
			c.warmUp = c.ask
		}
		if err == nil {
			_, err = c.warmUp(ctx, ours.db)
		}
	}
	numbers = make([][]uint64, len(cases))
	for range max(f.samples/len(cases), 1) {
		for i := 0; i < len(cases) && err == nil; i++ {
			start := time.Now()
			numbers[i], err = cases[i].ask(ctx, ours.db)
			times = append(times, time.Since(start))
		}
	}
	return numbers, times, err
}
