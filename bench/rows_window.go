package main

import (
	"context"
	"errors"
	"fmt"
)

// scaleDivisor gives the size of the small database: 1 million users at full scale.
const scaleDivisor = 100

func windowRows() []row {
	plain, inSegment, everyDay := question{}, question{InSegment: true}, question{EveryDay: true}
	return []row{
		{name: "window-7", work: "a week's users", target: timesBetter(1000), measure: againstRedis(plain, week)},
		{name: "window-30", work: "a month's users", target: timesBetter(1000), measure: againstRedis(plain, month)},
		{name: "window-365", work: "a year's users", target: timesBetter(1000), measure: againstRedis(plain, year)},
		{name: "window-scale", work: "a month, against 1/100 of the users", target: unchanged, measure: measureScale},
		{name: "segment-7", work: "a week and a segment", target: timesBetter(3), measure: againstRedis(inSegment, week)},
		{name: "segment-30", work: "a month and a segment", target: timesBetter(4), measure: againstRedis(inSegment, month)},
		{name: "segment-365", work: "a year and a segment", target: timesBetter(25), measure: againstRedis(inSegment, year)},
		{name: "every-30", work: "every day of a month", target: timesBetter(3), measure: againstRedis(everyDay, month)},
	}
}

// againstRedis times a question on both sides, over random windows of one length.
func againstRedis(q question, length int) measurer {
	return func(ctx context.Context, f *fixture) (outcome, error) {
		t := f.newTrial(q, length, f.samples)
		ours, err := f.timeRollcall(ctx, t)
		if err != nil {
			return outcome{}, err
		}
		return f.compareWithRedis(ctx, t, ours)
	}
}

// compareWithRedis checks Rollcall's answers to a trial, and sets their time beside that of Redis's best recipe.
func (f *fixture) compareWithRedis(ctx context.Context, t trial, ours answers) (outcome, error) {
	theirs, best, err := f.verify(ctx, t, ours)
	return outcome{
		rollcall: median(ours.Times),
		baseline: theirs,
		detail:   fmt.Sprintf("%s; %s", describeLengths(t.Windows), best),
	}, err
}

// newSteadyTrial returns plain windows for comparing Rollcall with itself. Times
// that are close together need more samples to tell apart.
func (f *fixture) newSteadyTrial() trial {
	return f.newTrial(question{}, month, 8*f.samples)
}

// measureScale times the same windows on a second, smaller database.
func measureScale(ctx context.Context, f *fixture) (_ outcome, err error) {
	fewer := f.population
	fewer.Users /= scaleDivisor
	small, err := newFixture(ctx, fewer, f.samples, f.dir)
	if err != nil {
		return outcome{}, err
	}
	defer func() { err = errors.Join(err, small.close()) }()

	t := f.newSteadyTrial()
	onLarge, err := f.timeRollcall(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	onSmall, err := small.timeRollcall(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	_, _, largeErr := f.verify(ctx, t, onLarge)
	_, _, smallErr := small.verify(ctx, t, onSmall)
	return outcome{
		rollcall:     median(onLarge.Times),
		baseline:     median(onSmall.Times),
		baselineName: "Rollcall",
		detail:       fmt.Sprintf("%s; against %d users", describeLengths(t.Windows), fewer.Users),
	}, errors.Join(largeErr, smallErr)
}
