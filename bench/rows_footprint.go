package main

import (
	"context"
	"fmt"
)

func footprintRows() []row {
	return []row{
		{
			name: "disk", work: "disk after compaction, with indexes",
			target: atMostTimesWorse(1.1), sparseTarget: timesBetter(7), measure: measureDisk,
		},
		{name: "memory", work: "peak resident memory, capped", target: timesBetter(10), measure: measureMemory},
		{name: "memory-window", work: "a month, capped against uncapped", target: unchanged, measure: measureCappedWindow},
	}
}

func measureDisk(_ context.Context, f *fixture) (outcome, error) {
	return outcome{
		rollcall: size(f.diskSize),
		baseline: size(f.redisMemory.used),
		detail:   "against Redis's used_memory",
	}, nil
}

func measureMemory(ctx context.Context, f *fixture) (outcome, error) {
	if f.loadReport.PeakRSS == 0 {
		return outcome{}, errNoPeakRSS
	}
	for i, t := range f.loadJob.Heavy {
		if _, _, err := f.verify(ctx, t, f.loadReport.Heavy[i]); err != nil {
			return outcome{}, err
		}
	}
	return outcome{
		rollcall: size(f.loadReport.PeakRSS),
		baseline: size(f.redisMemory.resident),
		detail:   fmt.Sprintf("loading and querying in %s", size(memoryCap)),
	}, nil
}

// measureCappedWindow times, with the default memory, the windows that the
// loading process timed under its cap.
func measureCappedWindow(ctx context.Context, f *fixture) (outcome, error) {
	t, capped := f.loadJob.Plain, f.loadReport.Plain
	uncapped, err := f.timeRollcall(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	theirs, _, err := f.verify(ctx, t, capped, uncapped)
	if err != nil {
		return outcome{}, err
	}
	return outcome{
		rollcall:     median(capped.Times),
		baseline:     median(uncapped.Times),
		baselineName: "Rollcall",
		detail:       fmt.Sprintf("%s; Redis takes %s", describeLengths(t.Windows), theirs),
	}, nil
}
