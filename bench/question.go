package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// The event and the segment that both sides hold.
const (
	event        = "login"
	segment      = "vip"
	segmentShare = 1.0 / 8
)

// A question counts users in a window. The zero value counts those who were
// active on any of its days.
type question struct {
	EveryDay  bool // count only users who were active on each day
	InSegment bool // count only members of the segment
}

// text returns the question in Rollcall's query language.
func (q question) text(w window) string {
	text := fmt.Sprintf("%s[%s]", event, w)
	if q.EveryDay {
		text = "every(" + text + ")"
	}
	if q.InSegment {
		text += " and " + segment
	}
	return text
}

// A counter answers questions.
type counter interface {
	// prepare returns a function that does nothing but ask the question, so
	// that writing it down is not timed.
	prepare(q question, w window) func(context.Context) (uint64, error)
}

// A side is Rollcall or Redis.
type side interface {
	counter
	name() string
	// track records users as active on a day, and returns once that is acknowledged.
	track(ctx context.Context, day int, users []uint64) error
}

// A trial is one question about several windows.
type trial struct {
	Question question
	Windows  []window
}

// answers holds the count and the time for each window of a trial.
type answers struct {
	Counts []uint64
	Times  []time.Duration
}

// run asks about each window once.
func (t trial) run(ctx context.Context, s counter) (answers, error) {
	var got answers
	for _, w := range t.Windows {
		ask := s.prepare(t.Question, w)
		start := time.Now()
		count, err := ask(ctx)
		elapsed := time.Since(start)
		if err != nil {
			return answers{}, fmt.Errorf("%s: %w", t.Question.text(w), err)
		}
		got.Counts, got.Times = append(got.Counts, count), append(got.Times, elapsed)
	}
	return got, nil
}

// runWarm is run after the data has been brought into memory by other windows,
// whose answers would be no help to a cache of results.
func (t trial) runWarm(ctx context.Context, s counter) (answers, error) {
	warmUp := trial{Question: t.Question}
	for _, w := range t.Windows {
		warmUp.Windows = append(warmUp.Windows, w.parts()...)
	}
	warmUp.Windows = slices.DeleteFunc(warmUp.Windows, func(w window) bool { return slices.Contains(t.Windows, w) })
	if _, err := warmUp.run(ctx, s); err != nil {
		return answers{}, err
	}
	return t.run(ctx, s)
}

// compare reports the first window on which the two sides disagree.
func (t trial) compare(rollcall, redis answers) error {
	for i, w := range t.Windows {
		if rollcall.Counts[i] != redis.Counts[i] {
			return fmt.Errorf("%s: Rollcall counts %d, and Redis %d", t.Question.text(w), rollcall.Counts[i], redis.Counts[i])
		}
	}
	return nil
}
