//go:build unix

package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(dir string, args ...string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	cmd, stderr = exec.Command("rollcall", args...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ROLLCALL_DATA="+dir), stderr
	return cmd, stderr
}

// openWithLogins returns an open database in which user 1 has logged in.
func openWithLogins(t *testing.T, dir string) *rollcall.DB {
	t.Helper()
	db, err := rollcall.Open(dir, rollcall.Options{})
	must(t, err)
	_, err = db.Track(t.Context(), "login", db.Today(), "1")
	must(t, err)
	return db
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	cmd, stderr := command(dir, "import", "-")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	// More than a pipe holds, so the import has begun when the write returns.
	_, err = stdin.Write([]byte("user,date\n" + strings.Repeat("1,2019-01-01\n", 100_000)))
	must(t, err)
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("got %v, want exit status %d", err, exitInterrupted)
	}
	if want := "rollcall: interrupted\nNothing was stored.\n"; stderr.String() != want {
		t.Errorf("got message %q, want %q", stderr, want)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the new directory was left behind: %v", err)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	dir := t.TempDir()
	must(t, openWithLogins(t, dir).Close())
	for _, format := range formatNames {
		reader, writer, err := os.Pipe()
		must(t, err)
		must(t, reader.Close())
		cmd, stderr := command(dir, "users", "login[..]", "--format", format)
		cmd.Stdout = writer
		if err := cmd.Run(); err != nil || stderr.Len() > 0 {
			t.Errorf("%s: got %v and message %q, want neither", format, err, stderr)
		}
		must(t, writer.Close())
	}
}

func TestCompletionGivesUpOnLockedDirectory(t *testing.T) {
	dir := t.TempDir()
	db := openWithLogins(t, dir)
	cmd, _ := command(dir, "__complete", "count", "lo")
	choices, err := cmd.Output()
	must(t, errors.Join(err, db.Close()))
	if want := ":6\n"; string(choices) != want {
		t.Errorf("got %q, want only the directive %q", choices, want)
	}
}

func TestRemoveUnusedKeepsWhatAnotherProcessStored(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	must(t, openWithLogins(t, dir).Close())
	must(t, removeUnused([]string{dir}))
	cmd, stderr := command(dir, "count", "login[..]")
	if count, err := cmd.Output(); string(count) != "1\n" {
		t.Errorf("got %q (%v, %s), want 1", count, err, stderr)
	}
}

func TestCheckFailsOnDamage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	demo, _ := command(dir, "demo", "--users", "1000000", "--days", "30", "--data", dir, "--no-serve")
	must(t, demo.Run())
	damageLargestFile(t, dir)
	cmd, stderr := command(dir, "check")
	faults, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != exitFailure || !bytes.Contains(faults, []byte("damaged")) {
		t.Errorf("got %v, faults %q and message %q", cmd.ProcessState, faults, stderr)
	}
}

func damageLargestFile(t *testing.T, dir string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.sst"))
	must(t, err)
	var largest string
	var contents []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		if len(data) > len(contents) {
			largest, contents = path, data
		}
	}
	contents[len(contents)/2] ^= 0xff
	must(t, os.WriteFile(largest, contents, 0o600))
}
