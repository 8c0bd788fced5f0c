//go:build redis

package cli

import (
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/redisproc"
)

func TestRedisScripts(t *testing.T) { runBothWays(t, "testdata/redis", startRedis) }

func startRedis(t *testing.T) (env []string) {
	const password = "s3cret"
	server, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir(), Args: []string{"--requirepass", password}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), Password: password})
	defer func() { _ = client.Close() }()
	script := strings.Join([]string{
		`redis.call('SETBIT', 'trackist_active_2019-1-1', 123, 1)`,
		`redis.call('SETBIT', 'trackist_active_2019-1-2', 456, 1)`,
		`redis.call('RPUSH', 'jobs', 'a')`,
		`return redis.call('HSET', 'profile\27[2J', 'name', 'Ada')`,
	}, "\n")
	if err := client.Eval(t.Context(), script, nil).Err(); err != nil {
		t.Fatal(err)
	}
	return []string{"REDIS=" + server.Addr()}
}
