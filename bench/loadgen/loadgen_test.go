package loadgen

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

// serve runs a server that gives answer's reply to each command of one word.
func serve(t *testing.T, answer func(command string) string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = conn.Close() }()
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					switch line := lines.Text(); {
					case line == "PING":
						_, _ = io.WriteString(conn, "+PONG\r\n")
					case line == "QUIT":
						return
					case line[0] != '*' && line[0] != '$':
						_, _ = io.WriteString(conn, answer(line))
					}
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func repeat(connections, depth, n int, command string) *Stream {
	s := NewStream(connections, depth)
	for range n {
		s.Add(command)
	}
	return s
}

func readAll(t *testing.T, from io.Reader) replies {
	t.Helper()
	var r replies
	for {
		if err := r.read(from); errors.Is(err, io.EOF) {
			return r
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestRepliesTallyTheSameInAnyPiecesAndOrder(t *testing.T) {
	long := "$40000\r\n" + strings.Repeat("\r\n", 20000) + "\r\n"
	short := "+OK\r\n:7\r\n:-2\r\n$-1\r\n*-1\r\n*0\r\n*2\r\n*1\r\n$0\r\n\r\n$1\r\na\r\n"
	whole := readAll(t, strings.NewReader(short+long))
	if want := (Tally{Statuses: 1, Nulls: 2, Integers: 5, Strings: whole.tally.Strings}); whole.tally != want || whole.complete != 8 {
		t.Errorf("got %d replies with %+v, want 8 with %+v", whole.complete, whole.tally, want)
	}
	if pieces := readAll(t, iotest.OneByteReader(strings.NewReader(long+short))); pieces.tally != whole.tally || pieces.complete != 8 {
		t.Errorf("a byte at a time: got %d replies with %+v, want 8 with %+v", pieces.complete, pieces.tally, whole.tally)
	}
	if other := readAll(t, strings.NewReader(strings.Replace(short, "\na", "\nb", 1)+long)); other.tally == whole.tally {
		t.Error("a different string gives the same tally")
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	var r replies
	from := new(strings.Reader)
	allocations := testing.AllocsPerRun(10, func() {
		from.Reset(":1\r\n+OK\r\n*1\r\n$1\r\na\r\n")
		if err := r.read(from); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each read", allocations)
	}
}

func TestRunSendsEachCommandOnce(t *testing.T) {
	addr := serve(t, func(command string) string { return ":" + command + "\r\n" })
	got, err := Run(t.Context(), addr, repeat(3, 7, 100, "1"), repeat(5, 1, 2, "1000"))
	if err != nil || got.Commands != 102 || got.Tally != (Tally{Integers: 2100}) {
		t.Errorf("got %+v, %v; want 102 commands that add up to 2100", got, err)
	}
}

func TestFailuresEndALoad(t *testing.T) {
	addr := serve(t, func(command string) string { return map[string]string{"bad": "-ERR no\r\n"}[command] })
	for command, want := range map[string]string{"bad": "ERR no", "QUIT": "EOF"} {
		if _, err := Run(t.Context(), addr, repeat(2, 1, 2, command)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Run of %s: got %v, want an error with %q", command, err, want)
		}
		if _, err := Pace(t.Context(), addr, repeat(2, 1, 2, command), 0, func() {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Pace of %s: got %v, want an error with %q", command, err, want)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, addr, repeat(2, 1, 2, "unanswered")); err == nil {
		t.Error("no error from a canceled Run")
	}
}

func TestPaceChargesAStallToAllThatWereDue(t *testing.T) {
	const commands, interval, stall = 50, time.Millisecond, 100 * time.Millisecond
	var once sync.Once
	addr := serve(t, func(string) string {
		once.Do(func() { time.Sleep(stall) })
		return "+OK\r\n"
	})
	latencies, err := Pace(t.Context(), addr, repeat(2, 1, commands, "write"), interval, func() {})
	if err != nil || len(latencies) != commands {
		t.Fatalf("got %d latencies, %v", len(latencies), err)
	}
	for i, got := range latencies {
		if least := stall - time.Duration(i)*interval; got < least {
			t.Errorf("command %d took %s, want at least %s", i, got, least)
		}
	}
}
