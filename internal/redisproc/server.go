// Package redisproc runs a real redis-server, or Kvrocks, as a child process, for
// tests and benchmarks to compare with.
//
// The program is $ROLLCALL_REDIS_SERVER, else the one that "make redis" put in
// the repository's .tools directory, else the one on PATH. For Kvrocks these are
// $ROLLCALL_KVROCKS and "make kvrocks".
package redisproc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
)

const (
	loopback = "127.0.0.1"

	// portAttempts allows for another process taking a free port before Redis does.
	portAttempts = 3
)

// Options configure a server. The zero value gives a Redis that saves nothing unless asked.
type Options struct {
	Program Program
	// TempDir is where the server's own directory is made. Empty means os.TempDir.
	TempDir string
	// Args are added to the command line, as in {"--appendonly", "yes"}.
	// They cannot change the address, the directory or the log.
	Args []string
}

// A Server is a program with its own loopback port and directory.
// Its methods must not be called concurrently.
type Server struct {
	program Program
	path    string
	args    []string
	dir     string
	port    string
	process *Process // the latest, which may have ended
}

// Start starts a server and waits until it answers. ctx bounds only that wait:
// the server runs until Close.
func Start(ctx context.Context, opts Options) (*Server, error) {
	path, err := opts.Program.Find(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(opts.TempDir, programs[opts.Program].name+"-")
	if err != nil {
		return nil, err
	}
	s := &Server{program: opts.Program, path: path, args: slices.Clone(opts.Args), dir: dir}
	for range portAttempts {
		if s.port, err = freePort(); err != nil {
			break
		}
		if err = s.Restart(ctx); !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Addr returns the server's host and port, which a restart keeps.
func (s *Server) Addr() string {
	return net.JoinHostPort(loopback, s.port)
}

// Process returns the server's process, which a restart replaces.
func (s *Server) Process() *Process {
	return s.process
}

// Kill ends the server at once, as kill -9 does, and waits until it is gone.
// Its files stay.
func (s *Server) Kill() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Restart kills the server if it is running, starts it again on the same files,
// and waits until it has loaded them.
func (s *Server) Restart(ctx context.Context) error {
	s.Kill()
	// Of two values for one setting, the later counts.
	spec := programs[s.program]
	args := slices.Concat(spec.defaultArgs, s.args, spec.logArgs, []string{
		"--bind", loopback, "--port", s.port, "--dir", s.dir, "--daemonize", "no",
	})
	var err error
	if s.process, err = StartProcess(ctx, exec.Command(s.path, args...), readyMessage); err != nil {
		return fmt.Errorf("start %s: %w", s.path, err)
	}
	return nil
}

// Close kills the server and removes its directory.
func (s *Server) Close() error {
	s.Kill()
	return os.RemoveAll(s.dir)
}

func freePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
