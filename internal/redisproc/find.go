package redisproc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Find returns the absolute path of a copy of the program that is recent enough.
func (p Program) Find(ctx context.Context) (string, error) {
	spec := programs[p]
	path, err := exec.LookPath(spec.preferredPath())
	if err == nil {
		err = p.checkVersion(ctx, path)
	}
	if err != nil {
		return "", fmt.Errorf(`need %s %d or later (run "make %s", or set %s): %w`,
			spec.name, spec.oldestMajor, spec.makeTarget, spec.env, err)
	}
	return filepath.Abs(path)
}

func (s programSpec) preferredPath() string {
	if path := os.Getenv(s.env); path != "" {
		return path
	}
	if root, err := moduleRoot(); err == nil {
		installed := filepath.Join(root, ".tools", s.name, "bin", s.name)
		if _, err := os.Stat(installed); err == nil {
			return installed
		}
	}
	return s.name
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

func (p Program) checkVersion(ctx context.Context, path string) error {
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return fmt.Errorf("%s --version: %w", path, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(out), programs[p].versionFormat, &major); err != nil {
		return fmt.Errorf("%s is not %s: its version is %q", path, p, out)
	}
	if major < programs[p].oldestMajor {
		return fmt.Errorf("%s is version %d", path, major)
	}
	return nil
}
