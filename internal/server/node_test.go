//go:build node

package server_test

import (
	"os/exec"
	"testing"

	"github.com/rollcall/rollcall/internal/server"
)

// TestNodeClients needs the packages that "make node-clients" installs.
func TestNodeClients(t *testing.T) {
	for _, library := range []string{"node-redis", "ioredis"} {
		t.Run(library, func(t *testing.T) {
			s := start(t, server.Options{Access: passwords})
			output, err := exec.CommandContext(t.Context(), "node", "testdata/node/clients.mjs", library, "redis://:full@"+s.address+"/2").CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			c := s.dial()
			c.run("AUTH full", "SELECT 2")
			c.want("RC.USERS login[2019] 0", `["0" ["7" "88000"]]`)
		})
	}
}
