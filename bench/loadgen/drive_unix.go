//go:build unix

package loadgen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pollTimeout is how soon a cancellation is noticed while the server is silent.
	pollTimeout = 100 * time.Millisecond
	// maxSilence turns a lost reply into an error.
	maxSilence = 2 * time.Minute
)

// drive steps all clients from one goroutine, which costs less than one for
// each: no read finds its socket empty, and the scheduler has nothing to do.
func drive(ctx context.Context, clients []*client) error {
	polled := make([]unix.PollFd, len(clients))
	for i, c := range clients {
		// All count as ready at first, so that they send.
		polled[i] = unix.PollFd{Fd: int32(c.socket), Events: unix.POLLIN, Revents: unix.POLLIN}
	}
	for {
		for i, c := range clients {
			if polled[i].Revents == 0 {
				continue
			}
			if err := c.step(); err != nil {
				return err
			}
			if !c.waiting() {
				polled[i] = unix.PollFd{Fd: -1}
			}
		}
		if !slices.ContainsFunc(clients, (*client).waiting) {
			return nil
		}
		if err := awaitReplies(ctx, polled); err != nil {
			return err
		}
	}
}

func awaitReplies(ctx context.Context, polled []unix.PollFd) error {
	for range maxSilence / pollTimeout {
		if err := ctx.Err(); err != nil {
			return err
		}
		ready, err := unix.Poll(polled, int(pollTimeout.Milliseconds()))
		if ready > 0 || (err != nil && !errors.Is(err, unix.EINTR)) {
			return err
		}
	}
	return fmt.Errorf("no reply in %s", maxSilence)
}

// A socket is a blocking file descriptor. A net.Conn would also wake the
// runtime's own poller for each reply.
type socket int

func dial(_ context.Context, addr string) (socket, error) {
	to, err := netip.ParseAddrPort(addr)
	if err != nil || !to.Addr().Is4() {
		return 0, fmt.Errorf("%q is not an IPv4 address and port", addr)
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	unix.CloseOnExec(fd)
	if err := errors.Join(
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.Connect(fd, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}),
	); err != nil {
		return 0, errors.Join(fmt.Errorf("connect to %s: %w", addr, err), unix.Close(fd))
	}
	return socket(fd), nil
}

func (s socket) Read(p []byte) (int, error) {
	n, err := unix.Read(int(s), p)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (s socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil { // a signal can cut a long write short
		var n int
		n, err = unix.Write(int(s), p[written:])
		written += max(n, 0)
	}
	return written, err
}

func (s socket) Close() error {
	return unix.Close(int(s))
}
