package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/bench/loadgen"
	"github.com/rollcall/rollcall/internal/redisproc"
)

// A server is a process that speaks the Redis protocol on loopback, with a client.
type server struct {
	name    string
	addr    string
	process *redisproc.Process
	client  *redis.Client
}

// awaitZero waits until a field of INFO is 0.
func (s server) awaitZero(ctx context.Context, section, field string) error {
	for ; ; time.Sleep(20 * time.Millisecond) {
		info := s.client.InfoMap(ctx, section)
		switch value := info.Item(section, field); {
		case info.Err() != nil:
			return info.Err()
		case value == "":
			return fmt.Errorf("%s's INFO has no %s", s.name, field)
		case value == "0":
			return nil
		}
	}
}

// A turn is what each server does in one round. i is the server's index.
type turn func(i int, s server) error

// takeTurns alternates the servers, so that a noisy moment on the machine spoils
// a round and not a side. A server runs only during its turn. Work that it puts
// off, such as a checkpoint, therefore slows its own next turn and not a rival's.
func takeTurns(servers []server, rounds int, prepare func(round int) turn) (err error) {
	for _, s := range servers {
		if err := s.process.Pause(); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		defer func() { err = errors.Join(err, s.process.Resume()) }()
	}
	for round := range rounds {
		take := prepare(round)
		for i, s := range servers {
			if err := errors.Join(s.process.Resume(), take(i, s), s.process.Pause()); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

// timeInTurns returns each server's median time over the rounds.
func timeInTurns(ours, theirs server, rounds int, work func(round int, s server) error) (ourTime, theirTime figure, err error) {
	var times [2][]time.Duration
	err = takeTurns([]server{ours, theirs}, rounds, func(round int) turn {
		return func(i int, s server) error {
			start := time.Now()
			err := work(round, s)
			times[i] = append(times[i], time.Since(start))
			return err
		}
	})
	if err != nil {
		return figure{}, figure{}, err
	}
	return median(times[0]), median(times[1]), nil
}

// agreedInteger sends one command to both servers, which must give the same integer.
func agreedInteger(ctx context.Context, ours, theirs server, command ...string) (int64, error) {
	got, ourErr := ours.integer(ctx, command...)
	want, theirErr := theirs.integer(ctx, command...)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return 0, err
	}
	if got != want {
		return 0, fmt.Errorf("%q: %s answers %d, and %s %d", command, ours.name, got, theirs.name, want)
	}
	return got, nil
}

// integer sends a command whose reply is one integer.
func (s server) integer(ctx context.Context, command ...string) (int64, error) {
	stream := loadgen.NewStream(1, 1)
	stream.Add(command...)
	result, err := loadgen.Run(ctx, s.addr, stream)
	if err != nil {
		return 0, fmt.Errorf("%s: %s: %w", s.name, command[0], err)
	}
	return result.Tally.Integers, nil
}
