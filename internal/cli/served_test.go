package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/pflag"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
)

const (
	// transcriptEnv names a directory, in which each command of a script leaves what it printed.
	transcriptEnv = "ROLLCALL_TEST_TRANSCRIPT"
	// servedEnv has a server hold the data directory, if there is one, while each command runs.
	servedEnv = "ROLLCALL_TEST_SERVED"
)

// runBothWays runs the scripts with and without a server, and compares all that their commands print.
func runBothWays(t *testing.T, dir string, env func(*testing.T) []string) {
	direct, served := t.TempDir(), t.TempDir()
	t.Run("scripts", func(t *testing.T) {
		t.Run("direct", func(t *testing.T) { runScripts(t, dir, append(env(t), transcriptEnv+"="+direct)...) })
		t.Run("served", func(t *testing.T) { runScripts(t, dir, append(env(t), transcriptEnv+"="+served, servedEnv+"=1")...) })
	})
	if d := diff.Diff("direct", readTranscript(t, direct), "served", readTranscript(t, served)); d != nil {
		t.Errorf("the commands print differently through a server:\n%s", d)
	}
}

// varying matches what differs between any two runs: temporary paths, ports, instants, checksums and the demo's timings.
var varying = regexp.MustCompile(`go-test-script\d+|rollcall-demo-\d+|127\.0\.0\.1:\d+|[\d-]+T[\d:]+Z,\d+,[0-9a-f]{64}|,\d+\.\d{6}\n|entries in .*`)

func readTranscript(t *testing.T, dir string) []byte {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no transcript: %v", err)
	}
	var entries [][]byte
	for _, path := range paths {
		entry, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, varying.ReplaceAll(entry, []byte("…")))
	}
	slices.SortFunc(entries, bytes.Compare)
	return bytes.Join(entries, nil)
}

// transcribe runs this process's command line in a child, and records what that prints.
func transcribe(transcript string) (status int, err error) {
	if os.Getenv(servedEnv) != "" {
		defer serveDataDirectory()()
	}
	var stdout, stderr strings.Builder
	cmd := exec.Command("rollcall", os.Args[1:]...)
	cmd.Env = append(os.Environ(), transcriptEnv+"=")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, io.MultiWriter(os.Stdout, &stdout), io.MultiWriter(os.Stderr, &stderr)
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	status = cmd.ProcessState.ExitCode()
	// Of commands that run together, any may be the one that makes the directory.
	messages := regexp.MustCompile(`Created the data directory .*shared\n`).ReplaceAllString(stderr.String(), "")
	entry := fmt.Sprintf("$ %q in %s: status %d\n%s\n%s\n", os.Args[1:], filepath.Base(os.Getenv("WORK")), status, &stdout, messages)
	return status, os.WriteFile(filepath.Join(transcript, rand.Text()), []byte(entry), 0o600)
}

// serveDataDirectory holds the directory that the command line names, so that the command can only go through a server.
func serveDataDirectory() (stop func()) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.BoolP("help", "h", false, "")
	a := &app{location: location{dir: defaultDirectory()}}
	flags.StringVar(&a.dir, "data", a.dir, "")
	_ = flags.Parse(os.Args[1:]) // The command reports its own mistakes.

	// Commands that run together take turns, or one's server could stop under another.
	turn := filepath.Join(os.Getenv("WORK"), ".turn")
	for errors.Is(os.Mkdir(turn, 0o700), os.ErrExist) {
		time.Sleep(time.Millisecond)
	}
	endTurn := func() { _ = os.Remove(turn) }
	db, err := rollcall.Open(a.dir, rollcall.Options{MustExist: true})
	if err != nil {
		return endTurn // The command meets the same error.
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- errors.Join(a.host(ctx, db, hosting{tell: say}), db.Close()) }()
	// Completion does not wait for a server that is starting.
	for _, _, err := access.FindOwner(a.dir); err != nil; _, _, err = access.FindOwner(a.dir) {
		time.Sleep(time.Millisecond)
	}
	return func() {
		cancel()
		if err := <-stopped; err != nil {
			panic(err)
		}
		endTurn()
	}
}
