package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// scaleMemory is far less than the larger jobs hold.
const scaleMemory = 1 << 30

// scaleRows check that time grows no faster than the job, in each way that a job can be large.
func scaleRows() []row {
	tenfold := atMostTimesWorse(15)
	return []row{
		{name: "scale-users", work: "1 billion users for 30 days, against a tenth", target: tenfold, alone: againstATenth("users", 1_000_000_000)},
		{name: "scale-years", work: "10 million users for 10 years, against 1", target: tenfold, alone: againstATenth("years", 10_000_000)},
		{name: "scale-uuids", work: "20 million UUIDs, against a tenth", target: tenfold, alone: againstATenth("uuids", 20_000_000)},
		{name: "scale-scattered", work: "1 million scattered ids, against a tenth", target: tenfold, alone: againstATenth("scattered", 1_000_000)},
		{name: "scale-events", work: "1,000 events at once, against 100", target: tenfold, alone: againstATenth("events", 1000)},
		{name: "scale-order", work: "a year's days in random order, against in order", target: atMostTimesWorse(2), alone: measureOrder},
	}
}

// A scaleJob fills a database in one of the shapes, indexes it and counts its users both ways.
type scaleJob struct {
	Shape string
	Size  int
	Tenth bool
	Seed  uint64
}

type scaleReport struct {
	Fill, Plain, Blocks time.Duration
	PeakRSS, Disk       int64
}

func againstATenth(shape string, size int) aloneMeasurer {
	return func(ctx context.Context, b *testbed) (outcome, error) {
		whole := scaleJob{Shape: shape, Size: b.scaled(size), Seed: b.rng.Uint64()}
		tenth := whole
		tenth.Tenth = true
		return b.compareScale(ctx, whole, tenth)
	}
}

func measureOrder(ctx context.Context, b *testbed) (outcome, error) {
	users, seed := b.scaled(10_000_000), b.rng.Uint64()
	return b.compareScale(ctx, scaleJob{Shape: "shuffled", Size: users, Seed: seed}, scaleJob{Shape: "ordered", Size: users, Seed: seed})
}

func (b *testbed) compareScale(ctx context.Context, measured, baseline scaleJob) (outcome, error) {
	base, err := baseline.runInChild(ctx, b.dir)
	if err != nil {
		return outcome{}, err
	}
	got, err := measured.runInChild(ctx, b.dir)
	return outcome{
		rollcall: duration(got.Fill), baseline: duration(base.Fill), baselineName: "Rollcall",
		detail: fmt.Sprintf("against: peak memory %s / %s, disk %s / %s, a window %s / %s, on blocks %s / %s",
			size(got.PeakRSS), size(base.PeakRSS), size(got.Disk), size(base.Disk),
			duration(got.Plain), duration(base.Plain), duration(got.Blocks), duration(base.Blocks)),
	}, err
}

func (j scaleJob) runInChild(ctx context.Context, parent string) (report scaleReport, err error) {
	dir, err := os.MkdirTemp(parent, "rollcall-")
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c, err := startChild(ctx, job{Dir: dir, Memory: scaleMemory, Scale: &j})
	if err != nil {
		return report, err
	}
	if err = c.wait(json.NewDecoder(c.output).Decode(&report)); err == nil {
		report.Disk, err = directorySize(dir)
	}
	return report, err
}

func (j scaleJob) run(ctx context.Context, ours rollcallSide, out io.Writer) (err error) {
	var report scaleReport
	start := time.Now()
	want, err := shapes[j.Shape](ctx, ours.db, j)
	if err == nil {
		err = ours.db.UpdateIndexes(ctx, event)
	}
	if report.Fill = time.Since(start); err != nil {
		return err
	}
	all := event + "[..]"
	for query, elapsed := range map[string]*time.Duration{all: &report.Plain, all + " or " + all: &report.Blocks} {
		for range 2 { // The second time is warm.
			start = time.Now()
			got, err := ours.db.Count(ctx, query)
			if *elapsed = time.Since(start); err != nil || got != want {
				return errors.Join(err, fmt.Errorf("%s counts %d users, and %d were written", query, got, want))
			}
		}
	}
	if report.PeakRSS, err = peakRSS(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return json.NewEncoder(out).Encode(report)
}
