package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"github.com/rollcall/rollcall/internal/cli"
	"github.com/rollcall/rollcall/internal/redisproc"
)

const (
	// commandLineEnv marks a copy of this program that acts as the rollcall command.
	commandLineEnv = "ROLLCALL_BENCH_COMMAND_LINE"

	servingMessage = "Serving the Redis protocol on "
	httpMessage    = "Serving the dashboard and the API on "
	peakRSSMessage = "Peak resident bytes: "
)

// runCommandLine is the main function of a server's process.
func runCommandLine() error {
	if status := cli.Main(); status != 0 {
		return fmt.Errorf("rollcall ended with status %d", status)
	}
	if peak, err := peakRSS(); err == nil {
		fmt.Printf("%s%d\n", peakRSSMessage, peak)
	}
	return nil
}

// A rollcallServer is "rollcall serve" in a child process.
type rollcallServer struct {
	server
	dir     string
	url     string // of its HTTP side
	stopped bool
}

// startRollcall serves the database in dir, and returns once it is indexed.
func startRollcall(ctx context.Context, dir string, flags ...string) (*rollcallServer, error) {
	r, err := startServing(ctx, append([]string{"--data", dir}, flags...)...)
	if err == nil {
		r.dir = dir
	}
	return r, err
}

func startServing(ctx context.Context, flags ...string) (*rollcallServer, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, append([]string{"serve", "--resp", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(os.Environ(), commandLineEnv+"=1")
	process, err := redisproc.StartProcess(ctx, cmd, servingMessage)
	if err != nil {
		return nil, fmt.Errorf("start Rollcall: %w", err)
	}
	addr, _ := process.Logged(servingMessage)
	r := &rollcallServer{server: server{"Rollcall", addr, process, newRedisClient(addr)}}
	r.url, _ = process.Logged(httpMessage)
	if err := r.awaitIndexes(ctx); err != nil {
		return nil, errors.Join(err, r.stop())
	}
	return r, nil
}

func (r *rollcallServer) awaitIndexes(ctx context.Context) error {
	return r.awaitZero(ctx, "Rollcall", "events_being_indexed")
}

// stop shuts the server down cleanly, unless that has been done.
func (r *rollcallServer) stop() error {
	if r.stopped {
		return nil
	}
	r.stopped = true
	return errors.Join(r.client.Close(), r.process.Stop())
}

// peakMemory stops the server, and returns the most that it ever had resident.
func (r *rollcallServer) peakMemory() (figure, error) {
	if err := r.stop(); err != nil {
		return figure{}, err
	}
	text, found := r.process.Logged(peakRSSMessage)
	if !found {
		return figure{}, errNoPeakRSS
	}
	peak, err := strconv.ParseInt(text, 10, 64)
	return size(peak), err
}

var errNoPeakRSS = fmt.Errorf("cannot be measured on %s; leave it out with -rows", runtime.GOOS)
