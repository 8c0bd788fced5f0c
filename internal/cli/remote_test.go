//go:build unix

package cli

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// launch runs a command that serves, and returns once it has said where its dashboard is.
func launch(t *testing.T, dir string, args ...string) (_ *exec.Cmd, url string) {
	t.Helper()
	cmd, _ := command(dir, append(args, "--http", "127.0.0.1:0")...)
	cmd.Stderr = nil
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = append(said, lines.Text()) {
		if url, found := strings.CutPrefix(lines.Text(), "Serving the dashboard and the API on "); found {
			return cmd, url
		}
	}
	t.Fatalf("the server ended with %q", said)
	return nil, ""
}

// prints runs a command line whose arguments have no spaces, and checks its status and some of its output.
func prints(t *testing.T, dir, line string, status int, want string, env ...string) {
	t.Helper()
	cmd, _ := command(dir, strings.Fields(line)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, env...), nil
	if got, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(got), want) {
		t.Errorf("rollcall %s: got %v and %q, want status %d and %q", line, cmd.ProcessState, got, status, want)
	}
}

// writeCertificate borrows httptest's certificate for 127.0.0.1.
func writeCertificate(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	must(t, os.WriteFile("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
}

func TestRemoteServer(t *testing.T) {
	t.Chdir(t.TempDir())
	writeCertificate(t)
	for name, content := range map[string]string{"full": "s3cret\n", "reads": "viewer\n", "logins.csv": "user,date\n1,2019-01-01\n2,2019-01-02\n"} {
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
	_, url := launch(t, "served", strings.Fields("serve --resp off --password-file full --read-password-file reads --tls-cert cert.pem --tls-key key.pem")...)
	there, writer := "ROLLCALL_SERVER="+url, " --server-ca cert.pem --server-password-file full"

	prints(t, "unused", "events", 1, "give --server-ca", there)
	prints(t, "unused", "events --server-ca cert.pem", 1, "needs a password: give --server-password-file", there)
	prints(t, "unused", "events --server-ca cert.pem", 1, "password is wrong", there, "ROLLCALL_PASSWORD=guess")
	prints(t, "unused", "events --server http"+strings.TrimPrefix(url, "https"), 1, "HTTPS server")
	prints(t, "unused", "track login 3 --server-ca cert.pem", 1, "can only read", there, "ROLLCALL_PASSWORD=viewer")
	prints(t, "unused", "import logins.csv --event login --server "+url+writer, 0, "' --server "+url+" --server-password-file full --server-ca cert.pem")
	prints(t, "unused", "count login[..] --server-ca cert.pem", 0, "2\n", there, "ROLLCALL_PASSWORD=viewer")
	prints(t, "unused", "count logn[..]"+writer, 1, "nearest name is login\nlogn[..]\n^", there)
	prints(t, "unused", "export redis"+strings.TrimPrefix(url, "https")+writer, 1, "does not connect to other hosts", there)
	prints(t, "unused", "backup copy"+writer, 0, "sha256", there)
	prints(t, "restored", "restore copy", 0, "Restored", there)
	prints(t, "unused", "count login[..] --data restored", 0, "2\n", there)
	prints(t, "served", "track login 3 --day 2019-01-01", 0, "1\n")
	if _, err := os.Stat("unused"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a command for a server made a directory: %v", err)
	}
}

func TestDirectoryOutlivesItsServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	server, url := launch(t, dir, "serve", "--resp", "off")
	prints(t, dir, "track \xfe \xff ada", 0, "2\n")
	prints(t, dir, "events", 0, "\xfe,event")
	prints(t, dir, "serve --resp off --http 127.0.0.1:0", 1, "is being served already")
	must(t, server.Process.Kill())
	_ = server.Wait() // It was killed.

	prints(t, dir, "events --server "+url, 1, "no answer from the server")
	prints(t, dir, "export - --format csv", 1, `\xfe`)
	launch(t, dir, "serve", "--resp", "off")
	prints(t, dir, "memory", 0, "\xfe:")
}

func TestDemoServesUntilInterrupted(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	demo, url := launch(t, dir, "demo", "--users", "10000", "--days", "2", "--data", dir)
	const everyone = "country:cn+or+country:us+or+country:in+or+country:br+or+country:de"
	reply, err := http.Get(url + "/api/v1/count?q=" + everyone)
	must(t, err)
	if body, err := io.ReadAll(reply.Body); string(body) != "{\"count\":10000}\n" {
		t.Errorf("got %q (%v)", body, err)
	}
	must(t, reply.Body.Close())
	prints(t, dir, "count "+strings.ReplaceAll(everyone, "+", " "), 0, "10000\n")
	must(t, demo.Process.Signal(os.Interrupt))
	must(t, demo.Wait())
}
