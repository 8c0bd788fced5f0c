package loadgen

import (
	"context"
	"io"
	"runtime"
	"time"
)

// A Result is what one Run saw.
type Result struct {
	Commands int
	Elapsed  time.Duration
	Tally    Tally
}

// Run sends the streams side by side, as fast as the server answers.
// Connecting is not timed.
func Run(ctx context.Context, addr string, streams ...*Stream) (Result, error) {
	var result Result
	var clients []*client
	for _, s := range streams {
		result.Commands += s.Len()
		shared := &cursor{stream: s}
		for range s.connections {
			conn, err := dial(ctx, addr)
			if err != nil {
				return Result{}, err
			}
			defer func() { _ = conn.Close() }() // nothing is in flight, or Run has failed
			c := &client{socket: conn, cursor: shared}
			if err := greet(conn); err != nil {
				return Result{}, err
			}
			clients = append(clients, c)
		}
	}
	runtime.GC() // of what preparing the streams left, so that it does not run beside the server

	start := time.Now()
	err := drive(ctx, clients)
	result.Elapsed = time.Since(start)
	for _, c := range clients {
		result.Tally.add(c.replies.tally)
	}
	return result, err
}

// greet returns once the server has set the connection up.
func greet(conn io.ReadWriter) error {
	_, err := io.WriteString(conn, "PING\r\n")
	for pong := new(replies); err == nil && pong.complete == 0; {
		err = pong.read(conn)
	}
	return err
}

// A client is one connection of a Run.
type client struct {
	socket  socket
	cursor  *cursor
	sent    int
	replies replies
}

// waiting reports whether replies are due. After a step, false means finished.
func (c *client) waiting() bool {
	return c.replies.complete < c.sent
}

// step reads once if replies are due, and after the last of them sends the next pipeline.
func (c *client) step() error {
	if c.waiting() {
		if err := c.replies.read(c.socket); err != nil || c.waiting() {
			return err
		}
	}
	pipeline, commands := c.cursor.next()
	if commands == 0 {
		return nil
	}
	c.sent += commands
	_, err := c.socket.Write(pipeline)
	return err
}
