package access

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// greet has an owner listener say hello to whoever passes its handshake.
func greet(t *testing.T, dir string) net.Listener {
	listener, err := ListenOwner(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
	return listener
}

func isGreeted(address net.Addr, config *tls.Config) bool {
	conn, err := tls.Dial("tcp", address.String(), config)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	said, _ := io.ReadAll(conn)
	return string(said) == "hello"
}

func TestOwnerPortNeedsTheFilesKey(t *testing.T) {
	dir := t.TempDir()
	listener, other := greet(t, dir), greet(t, t.TempDir())
	address, config, err := FindOwner(dir)
	if err != nil || address.String() != listener.Addr().String() || !isGreeted(listener.Addr(), config) {
		t.Fatalf("found %v (%v), and could not use it", address, err)
	}
	if info, err := os.Stat(filepath.Join(dir, ownerFile)); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("got %v (%v), want a private file", info, err)
	}
	if isGreeted(other.Addr(), config) {
		t.Error("the file led to another server, as it would if that had taken the port")
	}
	if config.Certificates = nil; isGreeted(listener.Addr(), config) {
		t.Error("a client without the key was served")
	}
}

func TestOnlyAServedDirectoryNamesAServer(t *testing.T) {
	dir, copied, damaged := t.TempDir(), t.TempDir(), t.TempDir()
	listener := greet(t, dir)
	err := errors.Join(os.CopyFS(copied, os.DirFS(dir)), os.WriteFile(filepath.Join(damaged, ownerFile), []byte(`{"addr`), 0o600), listener.Close())
	if err != nil {
		t.Fatal(err)
	}
	for name, dir := range map[string]string{"stopped": dir, "copied": copied, "damaged": damaged} {
		if _, _, err := FindOwner(dir); !errors.Is(err, ErrNotServed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
