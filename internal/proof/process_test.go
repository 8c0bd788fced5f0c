//go:build unix

package proof

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// program is the binary under test.
var program string

func TestMain(m *testing.M) {
	logging.Disable()
	dir, err := os.MkdirTemp("", "rollcall-proof")
	if err == nil {
		program = filepath.Join(dir, "rollcall")
		// With GOFLAGS=-race, the program has the race detector too.
		build := exec.Command("go", "build", "-o", program, "../../cmd/rollcall")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is one life of `rollcall serve`.
type server struct {
	dir, memory string
	process     *exec.Cmd
	redis       *redis.Client
	site        string

	ready, silent chan struct{}
	complaints    []string // may be read once it is silent

	// Commands on its directory die with it.
	ctx    context.Context
	kill   func()
	killed atomic.Bool
}

// launch starts a server, and does not wait for it.
func launch(t *testing.T, dir, memory string) *server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{dir: dir, memory: memory, ctx: ctx, ready: make(chan struct{}), silent: make(chan struct{})}
	s.process = s.command("serve", "--resp", "127.0.0.1:0", "--http", "127.0.0.1:0")
	stderr, err := s.process.StderrPipe()
	must(t, err)
	s.kill = sync.OnceFunc(func() {
		s.killed.Store(true)
		_ = s.process.Process.Kill() // First, or it would log the death of the others.
		<-s.silent
		cancel()
		if _ = s.process.Wait(); s.redis != nil {
			_ = s.redis.Close()
		}
	})
	must(t, s.process.Start())
	go s.listen(stderr)
	t.Cleanup(s.kill)
	return s
}

func start(t *testing.T, dir, memory string) *server {
	t.Helper()
	s := launch(t, dir, memory)
	select {
	case <-s.ready:
	case <-s.silent:
		t.Fatalf("the server ended with %q", s.complaints)
	}
	return s
}

var routine = regexp.MustCompile(`^(Created |Time zone |Stopped\.|time=\S+ level=INFO )`)

func (s *server) listen(stderr io.Reader) {
	defer close(s.silent)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		line := lines.Text()
		if site, found := strings.CutPrefix(line, "Serving the dashboard and the API on "); found {
			s.site = site
		} else if address, found := strings.CutPrefix(line, "Serving the Redis protocol on "); found {
			// A write that the client sent again would be counted twice.
			s.redis = redis.NewClient(&redis.Options{Addr: address, MaxRetries: -1, DialerRetries: 1, ReadTimeout: time.Minute, PoolSize: 32})
			close(s.ready)
		} else if !routine.MatchString(line) {
			s.complaints = append(s.complaints, line)
		}
	}
}

// requireNoComplaints fails if a server that has ended logged an error, a panic or a race.
func (s *server) requireNoComplaints(t *testing.T) {
	t.Helper()
	if <-s.silent; len(s.complaints) > 0 {
		t.Fatalf("the server said:\n%s", strings.Join(s.complaints, "\n"))
	}
}

// stop ends the server in good order.
func (s *server) stop(t *testing.T) {
	t.Helper()
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	<-s.silent
	must(t, s.process.Wait())
}

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, program, append([]string{"--data", s.dir, "--memory", s.memory}, args...)...)
	cmd.Env = []string{"TZ=UTC"} // None of the caller's settings may point it elsewhere.
	return cmd
}

// run runs a command on the server's directory.
func (s *server) run(input io.Reader, args ...string) error {
	cmd := s.command(args...)
	cmd.Stdin = input
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("rollcall %s: %w: %s", args[0], err, output)
	}
	return nil
}

func (s *server) do(args ...any) *redis.Cmd { return s.redis.Do(s.ctx, args...) }

// count returns the users of a query, where a name that was never written has none.
func (s *server) count(query string) (int, error) {
	n, err := s.do("RC.COUNT", query).Int()
	if err != nil && strings.Contains(err.Error(), "there is no ") {
		return 0, nil
	}
	return n, err
}

// post sends JSON to the HTTP API, and returns how many users it changed, if it says.
func (s *server) post(path string, body map[string]any) (changed int, err error) {
	data, err := json.Marshal(body)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.site+"/api/v1"+path, bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	data, err = io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return 0, err
	}
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", response.Status, data)
	}
	var answer struct{ Changed int }
	err = json.Unmarshal(data, &answer)
	return answer.Changed, err
}

// date returns a day of 2019, counted from 0.
func date(n int) string { return time.Date(2019, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
