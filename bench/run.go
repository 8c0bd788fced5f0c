package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/rollcall/rollcall/internal/redisproc"
)

// run measures the chosen rows. With an error it returns the results so far.
func run(ctx context.Context, cfg config) ([]result, error) {
	log.Print(cfg)
	// A missing Kvrocks should be reported before the long work.
	if slices.Contains(cfg.rows, kvrocksRow) {
		if _, err := redisproc.Kvrocks.Find(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", kvrocksRow, err)
		}
	}
	r := &runner{cfg: cfg}
	for _, group := range aloneRows() {
		if err := r.runAlone(ctx, group); err != nil {
			return r.results, err
		}
	}
	for _, name := range cfg.workloads {
		if err := r.runWorkload(ctx, name); err != nil {
			return r.results, fmt.Errorf("%s: %w", name, err)
		}
	}
	return r.results, nil
}

// A runner collects the results of one run.
type runner struct {
	cfg     config
	results []result
}

func (r *runner) chosen(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(each row) bool { return !slices.Contains(r.cfg.rows, each.name) })
}

func (r *runner) runAlone(ctx context.Context, group []row) (err error) {
	rows := r.chosen(group)
	if len(rows) == 0 {
		return nil
	}
	b, err := newTestbed(r.cfg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	for _, each := range rows {
		measured, err := each.alone(ctx, b)
		if err != nil {
			return fmt.Errorf("%s: %w", each.name, err)
		}
		r.record(noWorkload, each, measured)
	}
	return nil
}

func (r *runner) runWorkload(ctx context.Context, name string) (err error) {
	rows := r.chosen(workloadRows())
	if len(rows) == 0 {
		return nil
	}
	log.Printf("%s workload", name)
	f, err := newFixture(ctx, r.cfg.population(name), r.cfg.samples, r.cfg.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close()) }()

	for _, each := range rows {
		measured, err := each.measure(ctx, f)
		if err != nil {
			return fmt.Errorf("%s: %w", each.name, err)
		}
		if f.population.Sparse && each.sparseTarget.isSet() {
			each.target = each.sparseTarget
		}
		r.record(name, each, measured)
	}
	return nil
}

func (r *runner) record(workload string, of row, measured outcome) {
	res := result{outcome: measured, workload: workload, row: of.name, work: of.work, target: of.target}
	log.Printf("%s %s: %s against %s, %s", workload, of.name, res.rollcall, res.baseline, res.verdict())
	r.results = append(r.results, res)
}
