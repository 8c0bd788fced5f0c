package main

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/workload"
)

// A rollcallSide is a database, used through the public Go API.
type rollcallSide struct {
	db *rollcall.DB
}

// withRollcall opens the database in dir for as long as use runs.
func withRollcall(dir string, opts rollcall.Options, use func(rollcallSide) error) error {
	db, err := rollcall.Open(dir, opts)
	if err != nil {
		return err
	}
	return errors.Join(use(rollcallSide{db}), db.Close())
}

func (rollcallSide) name() string { return "Rollcall" }

func (s rollcallSide) prepare(q question, w window) func(context.Context) (uint64, error) {
	text := q.text(w)
	return func(ctx context.Context) (uint64, error) { return s.db.Count(ctx, text) }
}

func (s rollcallSide) track(ctx context.Context, day int, users []uint64) error {
	_, err := s.db.TrackIDs(ctx, event, date(day), users...)
	return err
}

// load stores the population, indexes it and compacts the directory.
func (s rollcallSide) load(ctx context.Context, p workload.Population) error {
	loader := s.db.NewLoader()
	defer loader.Discard()
	words := p.Segment(segment, segmentShare, nil)
	if err := loader.AddBits(rollcall.Segment(segment), words); err != nil {
		return err
	}
	for day := range p.Days {
		words = p.Day(day, words)
		if err := loader.AddBits(rollcall.EventDay(event, date(day)), words); err != nil {
			return err
		}
	}
	if _, err := loader.Commit(ctx); err != nil {
		return err
	}
	if err := s.db.UpdateIndexes(ctx, event); err != nil {
		return err
	}
	return s.db.Compact(ctx)
}

// dropDay also waits for the indexes, so that no work is left to disturb the next row.
func (s rollcallSide) dropDay(ctx context.Context, day int) error {
	if _, err := s.db.DropDay(ctx, event, date(day)); err != nil {
		return err
	}
	return s.db.UpdateIndexes(ctx, event)
}
