package server

import (
	"bytes"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/link"
	"github.com/rollcall/rollcall/internal/resp"
)

const (
	// firstBufferBytes serves an idle or unpipelined client. A busy one's buffers
	// grow to keptBufferBytes, and past that only for as long as one message needs.
	firstBufferBytes = 4 << 10
	keptBufferBytes  = 128 << 10
	// maxBatch is how many commands share a transaction: some tens of microseconds.
	maxBatch = 256
	// maxArgs limits a request, since an argument of six bytes takes argOverhead more once it is parsed.
	maxArgs, argOverhead = 1 << 22, 48
)

const errBufferLimit replyError = "ERR the server's limit on buffered requests and replies was reached"

var errHTTP = errors.New("an HTTP request")

// input is what a client has sent. Requests point into in, so its bytes move only in awaitInput.
type input struct {
	in       []byte
	parsed   int
	filled   bool  // the last read took all the room that it was given
	readErr  error // sticks
	parser   resp.Parser
	requests []request
	args     [][]byte
}

// parse returns the next few complete requests, and any error that follows them.
func (c *client) parse() ([]request, error) {
	c.requests, c.args = c.requests[:0], c.args[:0]
	c.parser.Limits.MaxArgs, c.parser.Limits.Unauthenticated = maxArgs, c.level == access.None
	for len(c.requests) < maxBatch && c.parsed < len(c.in) {
		rest := c.in[c.parsed:]
		args, consumed, err := c.parser.Parse(rest)
		if err != nil || consumed == 0 {
			return c.requests, err
		}
		if c.parsed += consumed; len(args) == 0 {
			continue
		}
		if rest[0] != '*' && isHTTP(args) {
			return nil, errHTTP
		}
		c.args = append(c.args, args...)
		c.requests = append(c.requests, c.resolve(c.args[len(c.args)-len(args):]))
		if c.level == access.None {
			break // It may be AUTH, which lifts the limits.
		}
	}
	return c.requests, nil
}

// resolve spares a run of the same command the search in the table.
func (c *client) resolve(args [][]byte) request {
	if n := len(c.requests); n > 0 {
		last := &c.requests[n-1]
		if last.err == nil && len(last.args) == len(args) && bytes.Equal(last.args[0], args[0]) && is(args[0], last.name) {
			return request{command: last.command, args: args}
		}
	}
	return c.server.commands.resolve(args)
}

// isHTTP spots a web page that has made a browser send commands to this port.
func isHTTP(line [][]byte) bool {
	return is(line[0], "post") || is(line[0], "host:") || (len(line) == 3 && bytes.HasPrefix(line[2], []byte("HTTP/")))
}

// refuse ends a connection whose input cannot be followed.
func (c *client) refuse(err error) {
	if c.leaving = true; errors.Is(err, errHTTP) {
		c.server.Logger.Warn("closed an HTTP request to the Redis port", "from", c.remote.String())
		return
	}
	c.out.Error(errorText(err))
}

// awaitInput is called when every request so far has been answered.
func (c *client) awaitInput() {
	if c.parsed > 0 {
		rest := c.in[c.parsed:]
		if cap(c.in) > keptBufferBytes && len(rest) < keptBufferBytes {
			c.in, c.requests, c.args = nil, nil, nil
		}
		c.in, c.parsed = append(c.in[:0], rest...), 0
		_ = c.account(0)
	}
	switch err := c.read(); {
	case errors.Is(err, link.ErrInterrupted):
	case errors.Is(err, errBufferLimit):
		c.refuse(err)
	case err != nil:
		c.leaving = true
	}
}

// read takes in what has arrived, or waits for something to.
func (c *client) read() error {
	if c.readErr != nil {
		return c.readErr
	}
	if len(c.in) == cap(c.in) || (c.filled && cap(c.in) < keptBufferBytes/2) {
		// Growth follows the bytes that came, never a length that was only declared.
		more := max(cap(c.in), firstBufferBytes)
		if missing := c.parser.Need() - (len(c.in) - c.parsed); missing > keptBufferBytes {
			more = min(more, missing+firstBufferBytes)
		}
		if int64(len(c.in)-c.parsed) > c.server.MaxClientBytes || c.account(more) != nil {
			c.readErr = errBufferLimit
			return c.readErr
		}
		c.in = append(make([]byte, 0, cap(c.in)+more), c.in...)
	}
	n, err := c.link.Read(c.in[len(c.in):cap(c.in)])
	c.in = c.in[:len(c.in)+n]
	if c.filled = len(c.in) == cap(c.in); err != nil && !errors.Is(err, link.ErrInterrupted) {
		c.readErr = err
	}
	if n > 0 {
		return nil
	}
	return err
}

// readWhileStalled hangs up on a client that fills its buffer without reading, since it cannot be told.
func (c *client) readWhileStalled() error {
	err := c.read()
	if errors.Is(err, errBufferLimit) {
		c.link.Abort()
	}
	return err
}

// readUntil takes in input until done is set, the deadline passes or the server
// shuts down. Whoever sets done must then interrupt the link.
func (c *client) readUntil(done *atomic.Bool, deadline time.Time) error {
	if !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), c.link.Interrupt).Stop()
	}
	for !done.Load() && c.server.ctx.Err() == nil && (deadline.IsZero() || time.Now().Before(deadline)) {
		if err := c.read(); err != nil && !errors.Is(err, link.ErrInterrupted) {
			return err
		}
	}
	return nil
}

// account counts the client's buffers, with more bytes that it is about to take.
// Past the server's limit it refuses them, unless the client has only little.
func (c *client) account(more int) error {
	size := int64(cap(c.in) + cap(c.out.Buf) + argOverhead*cap(c.args) + c.watch.Bytes() + more)
	if c.multi != nil {
		size += c.multi.bytes
	}
	if size == c.buffered {
		return nil
	}
	if total := c.server.buffered.Add(size - c.buffered); more > 0 && c.server.isOverdrawn(size, total) {
		c.server.buffered.Add(c.buffered - size)
		return errBufferLimit
	}
	c.buffered = size
	return nil
}

// isOverdrawn reports whether a client of that size is to be refused when all have that total.
func (s *Server) isOverdrawn(size, total int64) bool {
	return total > s.MaxBufferedBytes && size > 4*keptBufferBytes
}

// accountForKeys is account for keys that the client is about to watch or wait for.
func (c *client) accountForKeys(names [][]byte) error {
	bytes := keyspace.WatchOverhead * len(names)
	for _, name := range names {
		bytes += len(name)
	}
	if int64(c.watch.Bytes()+bytes) > c.server.MaxClientBytes {
		return errBufferLimit
	}
	return c.account(bytes)
}
