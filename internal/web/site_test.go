package web

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

// patience is how long a test waits for what must happen.
const patience = 30 * time.Second

// A site is a running server, whose login has users 1, 2 and ada on 2019-01-01, and 2 and 3 on the next day.
type site struct {
	*Server
	t       *testing.T
	db      *rollcall.DB
	address string
	stop    func()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, opts Options) *site {
	t.Parallel()
	db, err := rollcall.Open(t.TempDir(), rollcall.Options{Memory: 256 << 20})
	must(t, err)
	first, _ := rollcall.ParseDay("2019-01-01")
	for i, users := range [][]string{{"1", "2", "ada"}, {"2", "3"}} {
		_, err = db.Track(t.Context(), "login", first+rollcall.Day(i), users...)
		must(t, err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	s := &site{Server: New(db, opts), t: t, db: db, address: listener.Addr().String()}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx, listener) }()
	s.stop = sync.OnceFunc(func() { cancel(); must(t, <-stopped) })
	t.Cleanup(func() { s.stop(); _ = db.Close() })
	return s
}

type reply struct {
	*http.Response
	body string
}

// request takes a line such as "GET /status", whose path follows the API's prefix unless it begins with two slashes.
func (s *site) request(ctx context.Context, line, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	if outside, found := strings.CutPrefix(path, "//"); found {
		path = "/" + outside
	} else {
		path = api.Prefix + path
	}
	r, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+strings.ReplaceAll(path, " ", "+"), strings.NewReader(body))
	must(s.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	r.Host, r.Close = cmp.Or(r.Header.Get("Host"), r.Host), true
	return r
}

func (s *site) do(line, body string, headers ...string) reply {
	s.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(s.request(s.t.Context(), line, body, headers...))
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	return reply{response, string(data)}
}

// want checks that a request succeeds, with a reply that holds some text.
func (s *site) want(line, body, text string, headers ...string) reply {
	s.t.Helper()
	r := s.do(line, body, headers...)
	if r.StatusCode != http.StatusOK || !strings.Contains(r.body, text) {
		s.t.Errorf("%s: got %s %.400s, want %s", line, r.Status, r.body, text)
	}
	return r
}

// refuses checks that a request gets a problem document, which holds some text.
func (s *site) refuses(line, body string, status int, text string, headers ...string) reply {
	s.t.Helper()
	r := s.do(line, body, headers...)
	var p api.Problem
	isProblem := r.Header.Get("Content-Type") == api.ProblemType && json.Unmarshal([]byte(r.body), &p) == nil && p.Detail != "" && p.Code != ""
	if !isProblem || r.StatusCode != status || p.Status != status || !strings.Contains(r.body, text) {
		s.t.Errorf("%s %.80s %q: got %s %.400s, want a problem %d with %s", line, body, headers, r.Status, r.body, status, text)
	}
	return r
}

// open sends the start of a request on a connection of its own.
func (s *site) open(text string) *net.TCPConn {
	conn, err := net.Dial("tcp", s.address)
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	must(s.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, text)
	must(s.t, err)
	return conn.(*net.TCPConn)
}

func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// addCrowd makes a segment whose list of users is far longer than a connection's buffers.
func (s *site) addCrowd() {
	words := make([]uint64, 1<<18)
	for i := range words {
		words[i] = 1<<64 - 1
	}
	loader := s.db.NewLoader()
	must(s.t, loader.AddBits(rollcall.Segment("crowd"), words))
	_, err := loader.Commit(s.t.Context())
	must(s.t, err)
}
