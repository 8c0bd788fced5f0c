package server_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/resp"
)

// A conn is a client that shows replies exactly as they come.
type conn struct {
	net.Conn
	t      *testing.T
	unread []byte
}

func dial(t *testing.T, address string) *conn {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return &conn{Conn: socket, t: t}
}

// words splits a line as redis-cli does.
func words(line string) []string {
	args, _, err := new(resp.Parser).Parse([]byte(line + "\n"))
	if err != nil {
		panic(fmt.Sprintf("%s: %v", line, err))
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	return texts
}

func encode(commands ...[]string) []byte {
	var w resp.Writer
	for _, args := range commands {
		w.Array(len(args))
		for _, arg := range args {
			w.BulkString(arg)
		}
	}
	return w.Buf
}

func (c *conn) write(data []byte) {
	c.t.Helper()
	must(c.t, c.SetDeadline(time.Now().Add(patience)))
	_, err := c.Write(data)
	must(c.t, err)
}

// send sends the commands as one pipeline, and does not wait for them.
func (c *conn) send(lines ...string) {
	c.t.Helper()
	var data []byte
	for _, line := range lines {
		data = append(data, encode(words(line))...)
	}
	c.write(data)
}

// tryRead is read for a connection that may end, and for a goroutine other than the test's.
func (c *conn) tryRead() (resp.Value, error) {
	for {
		reply, consumed, err := resp.ReadValue(c.unread)
		if c.unread = c.unread[consumed:]; consumed > 0 || err != nil {
			return reply, err
		}
		c.unread = slices.Grow(c.unread, max(4<<10, len(c.unread)))
		_ = c.SetReadDeadline(time.Now().Add(patience))
		n, err := c.Read(c.unread[len(c.unread):cap(c.unread)])
		if c.unread = c.unread[:len(c.unread)+n]; n == 0 {
			return reply, err
		}
	}
}

func (c *conn) try(args ...string) (resp.Value, error) {
	if _, err := c.Write(encode(args)); err != nil {
		return resp.Value{}, err
	}
	return c.tryRead()
}

func (c *conn) read() resp.Value {
	c.t.Helper()
	reply, err := c.tryRead()
	must(c.t, err)
	return reply
}

// do runs a command. Any further arguments are added to the line as they are.
func (c *conn) do(line string, more ...string) resp.Value {
	c.t.Helper()
	c.write(encode(append(words(line), more...)))
	return c.read()
}

// run runs commands that must not fail.
func (c *conn) run(lines ...string) {
	c.t.Helper()
	c.send(lines...)
	for _, line := range lines {
		if reply := c.read(); reply.Kind == resp.KindError {
			c.t.Fatalf("%s: %s", line, reply.Text)
		}
	}
}

// want runs a command and checks its reply; see matches.
func (c *conn) want(line, want string) {
	c.t.Helper()
	if got := show(c.do(line)); !matches(got, want) {
		c.t.Fatalf("%s\n got %s\nwant %s", line, abridge(got), want)
	}
}

// expect checks the next replies; see matches.
func (c *conn) expect(wants ...string) {
	c.t.Helper()
	for _, want := range wants {
		if got := show(c.read()); !matches(got, want) {
			c.t.Fatalf("got %s, want %s", abridge(got), want)
		}
	}
}

// expectEnd checks that the server closes the connection with no more replies.
func (c *conn) expectEnd() {
	c.t.Helper()
	if n := c.drain(); n > 0 {
		c.t.Fatalf("got %d more bytes before the end", n)
	}
}

// drain reads until the server closes the connection, and returns how many bytes were left.
func (c *conn) drain() int64 {
	c.t.Helper()
	_ = c.SetReadDeadline(time.Now().Add(patience))
	n, err := io.Copy(io.Discard, c.Conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the connection is still open")
	}
	return n + int64(len(c.unread))
}

// show spells a reply briefly: OK, -ERR why, 3, "text", nil, [1 "a"], {"key" 1}.
func show(v resp.Value) string {
	elements := make([]string, len(v.Elements))
	for i, element := range v.Elements {
		elements[i] = show(element)
	}
	switch {
	case v.Null:
		return "nil"
	case v.Kind == resp.KindSimple:
		return v.Text
	case v.Kind == resp.KindError:
		return "-" + v.Text
	case v.Kind == resp.KindArray:
		return "[" + strings.Join(elements, " ") + "]"
	case v.Kind == resp.KindMap:
		return "{" + strings.Join(elements, " ") + "}"
	}
	return v.String()
}

// matches compares a reply with a pattern in which one "…" stands for any text.
func matches(got, pattern string) bool {
	before, after, open := strings.Cut(pattern, "…")
	return got == pattern || (open && strings.HasPrefix(got, before) && strings.HasSuffix(got[len(before):], after))
}

func abridge(text string) string {
	if len(text) > 300 {
		return fmt.Sprintf("%s… (%d bytes)", text[:200], len(text))
	}
	return text
}

func texts(v resp.Value) []string {
	all := make([]string, len(v.Elements))
	for i, element := range v.Elements {
		all[i] = element.Text
	}
	return all
}

// await waits until a figure of INFO has a value.
func (c *conn) await(field string, value int) {
	c.t.Helper()
	line := "\n" + field + ":" + strconv.Itoa(value) + "\r"
	eventually(c.t, "INFO shows "+strings.TrimSpace(line), func() bool { return strings.Contains(c.do("INFO").Text, line) })
}

// indexLogins asks about the event, which makes the server index it, and waits for that.
func (c *conn) indexLogins() {
	c.t.Helper()
	c.do("RC.COUNT login[..]")
	c.await("events_being_indexed", 0)
}

// scan follows a cursor to its end, and calls between after each page. The line has %s for the cursor.
func (c *conn) scan(line string, between func()) (found []string) {
	c.t.Helper()
	for cursor := "0"; ; between() {
		page := c.do(fmt.Sprintf(line, cursor))
		if len(page.Elements) != 2 {
			c.t.Fatalf("%s: %s", line, page)
		}
		if cursor, found = page.Elements[0].Text, append(found, texts(page.Elements[1])...); cursor == "0" {
			return found
		}
	}
}
