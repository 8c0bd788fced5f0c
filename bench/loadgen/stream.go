// Package loadgen sends prepared commands to a Redis-protocol server from many
// connections.
//
// It shares the machine with the server, so whatever it spends hides the
// difference between two servers. Commands are therefore encoded before the
// clock starts, and replies are tallied in place without being decoded.
package loadgen

import (
	"sync/atomic"

	"github.com/rollcall/rollcall/internal/resp"
)

// A Stream is a list of commands that a group of connections works through.
// Sending it does not use it up, so several servers can get the very same bytes.
type Stream struct {
	connections, depth int
	encoded            resp.Writer
	bounds             []int // command i is encoded.Buf[bounds[i]:bounds[i+1]]
}

// NewStream returns an empty stream. Each of its connections takes the next
// depth commands as one pipeline, and waits for their replies before taking more.
func NewStream(connections, depth int) *Stream {
	return &Stream{connections: connections, depth: depth, bounds: []int{0}}
}

// Add appends a command.
func (s *Stream) Add(args ...string) {
	s.encoded.Array(len(args))
	for _, arg := range args {
		s.encoded.BulkString(arg)
	}
	s.bounds = append(s.bounds, len(s.encoded.Buf))
}

// Len returns the number of commands.
func (s *Stream) Len() int {
	return len(s.bounds) - 1
}

// commands returns the bytes of the commands from first up to end.
func (s *Stream) commands(first, end int) []byte {
	return s.encoded.Buf[s.bounds[first]:s.bounds[end]]
}

// A cursor deals a stream out to its connections.
type cursor struct {
	stream *Stream
	taken  atomic.Int64
}

// next returns a pipeline and its number of commands, which is 0 at the end.
func (c *cursor) next() (pipeline []byte, commands int) {
	s := c.stream
	end := int(c.taken.Add(int64(s.depth)))
	first, end := min(end-s.depth, s.Len()), min(end, s.Len())
	return s.commands(first, end), end - first
}
