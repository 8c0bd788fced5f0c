//go:build redis

package cli

import (
	"testing"

	"github.com/rollcall/rollcall/internal/redisproc"
)

func TestStoreScripts(t *testing.T) {
	server, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	runScripts(t, "testdata/store", "ROLLCALL_STORE=redis://"+server.Addr())
}
