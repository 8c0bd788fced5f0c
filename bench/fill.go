package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/bench/loadgen"
)

// fill sends n items to each server, untimed, as the arguments of commands that
// start with prefix. appendItem appends the arguments of item i.
func fill(ctx context.Context, servers []server, prefix []string, n int, appendItem func(args []string, i int) []string) error {
	const itemsPerCommand, itemsPerStream, fillers = 1000, 500_000, 4
	var args []string
	for first := 0; first < n; first += itemsPerStream {
		stream, end := loadgen.NewStream(fillers, unpipelined), min(first+itemsPerStream, n)
		for i := first; i < end; {
			args = append(args[:0], prefix...)
			for commandEnd := min(i+itemsPerCommand, end); i < commandEnd; i++ {
				args = appendItem(args, i)
			}
			stream.Add(args...)
		}
		if err := sendToAll(ctx, servers, stream); err != nil {
			return err
		}
	}
	return nil
}

func sendToAll(ctx context.Context, servers []server, stream *loadgen.Stream) error {
	for _, s := range servers {
		if _, err := loadgen.Run(ctx, s.addr, stream); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func setOnAll(ctx context.Context, servers []server, key string, value []byte) (err error) {
	for _, s := range servers {
		err = errors.Join(err, s.client.Set(ctx, key, value, 0).Err())
	}
	return err
}
