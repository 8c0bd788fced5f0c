package loadgen

import (
	"context"
	"net"
	"time"

	"golang.org/x/sync/errgroup"
)

// Pace sends the stream's commands one each interval, on its connections in
// turn, and returns each command's latency. It calls connected before the first.
//
// A command is sent whether or not earlier ones have been answered, and its
// latency runs from when it was due. So a stall is charged to every command that
// falls into it, and not only to the few that were in flight.
func Pace(ctx context.Context, addr string, s *Stream, interval time.Duration, connected func()) ([]time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	conns := make([]net.Conn, s.connections)
	for i := range conns {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return nil, err
		}
		defer func() { _ = conn.Close() }()
		context.AfterFunc(ctx, func() { _ = conn.Close() }) // to end a blocked read
		if err := greet(conn); err != nil {
			return nil, err
		}
		conns[i] = conn
	}

	connected()
	start := time.Now()
	due := func(command int) time.Time { return start.Add(time.Duration(command) * interval) }
	group.Go(func() (err error) {
		for command := 0; command < s.Len() && err == nil; command++ {
			time.Sleep(time.Until(due(command)))
			_, err = conns[command%len(conns)].Write(s.commands(command, command+1))
		}
		return err
	})
	latencies := make([]time.Duration, s.Len())
	for i, conn := range conns {
		group.Go(func() error {
			var received replies
			for command := i; command < s.Len(); command += len(conns) {
				for received.complete <= command/len(conns) {
					if err := received.read(conn); err != nil {
						return err
					}
				}
				latencies[command] = time.Since(due(command))
			}
			return nil
		})
	}
	return latencies, group.Wait()
}
