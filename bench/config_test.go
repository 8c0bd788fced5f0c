package main

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestRowsFlag(t *testing.T) {
	cfg, err := parseConfig([]string{"-rows", "^disk,^segment-3"}, io.Discard)
	if want := []string{"disk", "segment-30", "segment-365"}; err != nil || !slices.Equal(cfg.rows, want) {
		t.Errorf("got %q, %v; want %q", cfg.rows, err, want)
	}
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"-users 5":          "-users must be",
		"-days 1":           "-days must be",
		"-samples 0":        "-samples must be",
		"-workloads medium": `"medium" is neither`,
		"-rows disk,nope":   `"nope" matches none of window-7`,
		"-rows (":           "missing closing )",
		"dense":             `unexpected argument "dense"`,
	} {
		if _, err := parseConfig(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}
}
