package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
)

// A row is one piece of work that is measured on each workload.
type row struct {
	name         string // for the -rows flag
	work         string
	target       target
	sparseTarget target // if it differs
	// measure leaves the data of both sides as it found it.
	measure measurer
}

type measurer func(context.Context, *fixture) (outcome, error)

// allRows returns the rows in the order in which they run. Rows of one group
// may share state, so each workload gets rows of its own.
func allRows() []row {
	return slices.Concat(windowRows(), reportRows(), footprintRows(), writeRows(), startupRows())
}

func rowNames() []string {
	var names []string
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	return names
}

// An outcome is what a row measured.
type outcome struct {
	rollcall figure
	// baseline is Redis's figure, unless baselineName says whose it is.
	baseline     figure
	baselineName string
	detail       string // what a reader needs to interpret the figures
	// fellShort is set if Rollcall did not do all the work, whatever its figure.
	fellShort bool
}

// A result is one line of the table.
type result struct {
	outcome
	workload, row, work string
	target              target
}

// run measures the chosen rows. With an error it returns the results so far.
func run(ctx context.Context, cfg config) ([]result, error) {
	log.Print(cfg)
	var results []result
	for _, name := range cfg.workloads {
		more, err := runWorkload(ctx, cfg, name)
		results = append(results, more...)
		if err != nil {
			return results, fmt.Errorf("%s: %w", name, err)
		}
	}
	return results, nil
}

func runWorkload(ctx context.Context, cfg config, name string) (results []result, err error) {
	log.Printf("%s workload", name)
	f, err := newFixture(ctx, cfg.population(name), cfg.samples, cfg.dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.close()) }()

	for _, r := range allRows() {
		if !slices.Contains(cfg.rows, r.name) {
			continue
		}
		measured, err := r.measure(ctx, f)
		if err != nil {
			return results, fmt.Errorf("%s: %w", r.name, err)
		}
		res := result{outcome: measured, workload: name, row: r.name, work: r.work, target: r.target}
		if f.population.Sparse && r.sparseTarget != (target{}) {
			res.target = r.sparseTarget
		}
		log.Printf("%s %s: %s against %s, %s", name, r.name, res.rollcall, res.baseline, res.verdict())
		results = append(results, res)
	}
	return results, nil
}
