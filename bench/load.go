package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/rollcall/rollcall/internal/workload"
)

// memoryCap is the memory of the process that loads the database.
const memoryCap = 256 << 20

// A loadJob fills a new database and then queries it, all under the memory cap.
// So the one load that every row needs also yields the rows about memory.
type loadJob struct {
	Population workload.Population
	Plain      trial   // timed warm
	Heavy      []trial // read far more than fits in memory
}

// A loadReport is what the process of a loadJob saw.
type loadReport struct {
	Plain   answers
	Heavy   []answers
	PeakRSS int64 // in bytes; 0 where the system does not tell
}

func (f *fixture) newLoadJob() loadJob {
	return loadJob{
		Population: f.population,
		Plain:      f.newSteadyTrial(),
		Heavy: []trial{
			f.newTrial(question{InSegment: true}, month, 3),
			f.newTrial(question{InSegment: true}, year, 1),
			f.newTrial(question{EveryDay: true}, month, 3),
		},
	}
}

func (j loadJob) runInChild(ctx context.Context, dir string) (loadReport, error) {
	c, err := startChild(ctx, job{Dir: dir, Memory: memoryCap, Load: &j})
	if err != nil {
		return loadReport{}, err
	}
	var report loadReport
	err = c.wait(json.NewDecoder(c.output).Decode(&report))
	return report, err
}

func (j loadJob) run(ctx context.Context, ours rollcallSide, out io.Writer) error {
	err := ours.load(ctx, j.Population)
	if err != nil {
		return err
	}
	var report loadReport
	for _, t := range j.Heavy {
		got, err := t.run(ctx, ours)
		if err != nil {
			return err
		}
		report.Heavy = append(report.Heavy, got)
	}
	if report.Plain, err = j.Plain.runWarm(ctx, ours); err != nil {
		return err
	}
	if report.PeakRSS, err = peakRSS(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return json.NewEncoder(out).Encode(report)
}
