//go:build redis

package redisproc

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

func start(t *testing.T, args ...string) *Server {
	t.Helper()
	s, err := Start(t.Context(), Options{TempDir: t.TempDir(), Args: args})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func connect(t *testing.T, s *Server) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr(), MaxRetries: -1})
	t.Cleanup(func() { check(t, client.Close()) })
	return client
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRestartKeepsWhatWasSaved(t *testing.T) {
	ctx := t.Context()
	s := start(t)
	client := connect(t, s)
	check(t, client.Set(ctx, "saved", 1, 0).Err())
	check(t, client.Save(ctx).Err())
	check(t, client.Set(ctx, "unsaved", 1, 0).Err())

	check(t, s.Restart(ctx))
	keys, err := connect(t, s).Keys(ctx, "*").Result()
	check(t, err)
	if !slices.Equal(keys, []string{"saved"}) {
		t.Errorf("keys after a restart: %q, want only the saved one", keys)
	}
}

func TestArgsApplyButCannotMoveTheServer(t *testing.T) {
	s := start(t, "--appendfsync", "always", "--dir", t.TempDir(), "--port", "0")
	settings, err := connect(t, s).ConfigGet(t.Context(), "*").Result()
	check(t, err)
	for name, want := range map[string]string{"appendfsync": "always", "bind": loopback, "port": s.port} {
		if settings[name] != want {
			t.Errorf("%s is %q, want %q", name, settings[name], want)
		}
	}
	if filepath.Base(settings["dir"]) != filepath.Base(s.dir) {
		t.Errorf("dir is %q, want %q", settings["dir"], s.dir)
	}
}

func TestKillFreesThePort(t *testing.T) {
	s := start(t)
	s.Kill()
	listener, err := net.Listen("tcp", s.Addr())
	check(t, err)
	if err := s.Restart(t.Context()); !errors.Is(err, errPortTaken) {
		t.Errorf("Restart on a taken port: %v, want %v", err, errPortTaken)
	}
	check(t, listener.Close())
}

func TestFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := Start(t.Context(), Options{TempDir: dir, Args: []string{"--no-such-setting", "1"}})
	if err == nil || !strings.Contains(err.Error(), "no-such-setting") {
		t.Errorf("got %v, want Redis's complaint about the setting", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCanceledRestart(t *testing.T) {
	s := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Restart(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestUnusableProgram(t *testing.T) {
	dir := t.TempDir()
	for name, version := range map[string]string{"old": "Redis server v=7.0.15", "other": "Other 9.1"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho "+version+"\n"), 0o700))
	}
	for name, want := range map[string]string{"old": "is version 7", "other": "is not Redis", "missing": "make redis"} {
		t.Setenv(programs[Redis].env, filepath.Join(dir, name))
		if _, err := Start(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s program: got %v, want an error with %q", name, err, want)
		}
	}
}
