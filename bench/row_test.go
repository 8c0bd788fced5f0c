//go:build redis

package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/workload"
)

// TestAllRows checks no times. Every row checks its answers, and fails on a wrong one.
func TestAllRows(t *testing.T) {
	dir := t.TempDir()
	cfg, err := parseConfig([]string{"-users", "300000", "-days", "40", "-samples", "2", "-dir", dir}, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	// Kvrocks and DuckDB are too large to ask of everyone who runs the tests.
	cfg.rows = slices.DeleteFunc(cfg.rows, func(name string) bool { return name == kvrocksRow || needsDuckDB(name) })
	results, err := run(t.Context(), cfg)
	if err != nil {
		t.Fatalf("with seed %d: %v", cfg.seed, err)
	}

	var table strings.Builder
	if err := writeTable(&table, cfg, results); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(table.String()), " ")
	wantLines := func(workload string, rows []row) {
		for _, r := range rows {
			if slices.Contains(cfg.rows, r.name) && !strings.Contains(words, " "+workload+" "+r.name+" ") {
				t.Errorf("no line for %s %s in:\n%s", workload, r.name, &table)
			}
		}
	}
	wantLines(noWorkload, slices.Concat(aloneRows()...))
	for _, name := range cfg.workloads {
		wantLines(name, workloadRows())
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDisagreementEndsARace(t *testing.T) {
	b, err := newTestbed(config{users: minUsers, samples: 1, dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := b.close(); err != nil {
			t.Error(err)
		}
	}()
	loadOnlyOne := func(b *testbed, depth int) commandMix {
		mix := get(b, depth)
		load := mix.prepare
		mix.prepare = func(ctx context.Context, servers []server) error { return load(ctx, servers[:1]) }
		return mix
	}
	_, err = commands(loadOnlyOne, unpipelined, syncAlways)(t.Context(), b)
	if want := "Redis: its replies add up to"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestDisagreementEndsARow(t *testing.T) {
	ctx := t.Context()
	f, err := newFixture(ctx, workload.Population{Users: 1000, Days: week, Seed: 1}, 1, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := f.close(); err != nil {
			t.Error(err)
		}
	}()
	if err := f.redis.client.SetBit(ctx, dayKey(3), 5000, 1).Err(); err != nil {
		t.Fatal(err)
	}
	_, err = againstRedis(question{}, week)(ctx, f)
	if want := "login[2019-01-01..2019-01-07]: Rollcall counts"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
