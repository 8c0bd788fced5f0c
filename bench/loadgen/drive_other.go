//go:build !unix

package loadgen

import (
	"context"
	"net"

	"golang.org/x/sync/errgroup"
)

type socket = net.Conn

func dial(ctx context.Context, addr string) (socket, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

// drive gives each client a goroutine.
func drive(ctx context.Context, clients []*client) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range clients {
		group.Go(func() error {
			defer context.AfterFunc(ctx, func() { _ = c.socket.Close() })()
			for {
				if err := c.step(); err != nil || !c.waiting() {
					return err
				}
			}
		})
	}
	return group.Wait()
}
