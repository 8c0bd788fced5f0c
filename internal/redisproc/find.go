package redisproc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	programName = "redis-server"
	programEnv  = "ROLLCALL_REDIS_SERVER"

	// oldestMajor is the version whose replies Rollcall gives.
	oldestMajor = 8
)

// findProgram returns the absolute path of a redis-server that is recent enough.
func findProgram(ctx context.Context) (string, error) {
	path, err := exec.LookPath(preferredProgram())
	if err == nil {
		err = checkVersion(ctx, path)
	}
	if err != nil {
		return "", fmt.Errorf(`need %s %d or later (run "make redis", or set %s): %w`,
			programName, oldestMajor, programEnv, err)
	}
	return filepath.Abs(path)
}

func preferredProgram() string {
	if path := os.Getenv(programEnv); path != "" {
		return path
	}
	if root, err := moduleRoot(); err == nil {
		installed := filepath.Join(root, ".tools", programName, "bin", programName)
		if _, err := os.Stat(installed); err == nil {
			return installed
		}
	}
	return programName
}

// moduleRoot returns the nearest directory with a go.mod, from the working one upwards.
func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("not inside a Go module")
}

func checkVersion(ctx context.Context, path string) error {
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return fmt.Errorf("%s --version: %w", path, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(out), "Redis server v=%d.", &major); err != nil {
		return fmt.Errorf("%s is not Redis: its version is %q", path, out)
	}
	if major < oldestMajor {
		return fmt.Errorf("%s is version %d", path, major)
	}
	return nil
}
