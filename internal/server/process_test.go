//go:build unix

package server_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// launch runs a built server, and returns once it has said where it listens.
func launch(t *testing.T, program string, args ...string) (_ *exec.Cmd, address string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, append([]string{"serve", "--resp", "127.0.0.1:0", "--http", "127.0.0.1:0"}, args...)...)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = append(said, lines.Text()) {
		if address, found := strings.CutPrefix(lines.Text(), "Serving the Redis protocol on "); found {
			return cmd, address
		}
	}
	t.Fatalf("the server ended with %q", said)
	return nil, ""
}

func TestAcknowledgedWritesOutliveTheProcess(t *testing.T) {
	program, password := filepath.Join(t.TempDir(), "rollcall"), filepath.Join(t.TempDir(), "password")
	build := exec.Command("go", "build", "-o", program, "../../cmd/rollcall")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	must(t, os.WriteFile(password, []byte("secret\r\n"), 0o600))

	for _, tc := range []struct {
		sync   string
		signal syscall.Signal
	}{{"always", syscall.SIGKILL}, {"always", syscall.SIGTERM}, {"everysec", syscall.SIGTERM}} {
		t.Run(tc.sync+" "+tc.signal.String(), func(t *testing.T) {
			args := []string{"--data", t.TempDir(), "--sync", tc.sync, "--password-file", password}
			cmd, address := launch(t, program, args...)
			acknowledged := writeUntilClosed(t, address, func() { must(t, cmd.Process.Signal(tc.signal)) })
			if err := cmd.Wait(); tc.signal == syscall.SIGTERM {
				must(t, err)
			}

			_, address = launch(t, program, args...)
			c := dial(t, address)
			c.want("GET n", "-NOAUTH …")
			c.run("AUTH secret")
			stored := c.do("LLEN list").Int
			if stored < acknowledged {
				t.Errorf("%d writes were acknowledged, and %d are stored", acknowledged, stored)
			}
			count := strconv.FormatInt(stored, 10)
			c.send("GET n", "RC.COUNT login[2019]")
			c.expect(strconv.Quote(count), count)
		})
	}
}

// writeUntilClosed has several clients run a script of three writes, and calls end amid that.
func writeUntilClosed(t *testing.T, address string, end func()) (acknowledged int64) {
	const script = "local n = redis.call('INCR', 'n'); redis.call('RPUSH', 'list', n); redis.call('SETBIT', 'login:2019-01-01', n * 999, 1); return n"
	var replies atomic.Int64
	var writing sync.WaitGroup
	for range 8 {
		c := dial(t, address)
		c.run("AUTH secret")
		writing.Go(func() {
			for reply, _ := c.try("EVAL", script, "0"); reply.Int > 0; reply, _ = c.try("EVAL", script, "0") {
				replies.Add(1)
			}
		})
	}
	eventually(t, "some writes are acknowledged", func() bool { return replies.Load() > 300 })
	end()
	writing.Wait()
	return replies.Load()
}
