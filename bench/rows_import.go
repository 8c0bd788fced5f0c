package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/internal/redisproc"
)

const (
	importedRows = 20_000_000
	// importMemory is less than the larger file's ids alone would take.
	importMemory    = 256 << 20
	maxImportRounds = 3
	tenfoldRow      = "file-tenfold"
)

// fileRows time a file's way to its first count, from the start of the first
// process to the end of the last. Both sides begin with nothing, find the file
// in the system's cache, and end with a database on disk.
func fileRows() []row {
	return []row{
		{name: "file-csv", work: "CSV to the first count", target: timesBetter(2), alone: againstDuckDB(writeCSV)},
		{name: "file-parquet", work: "Parquet to the first count", target: timesBetter(1), alone: againstDuckDB(writeParquet)},
		{name: "file-jsonl", work: "JSON Lines to the first count", target: timesBetter(1), alone: againstDuckDB(writeJSONLines)},
		{name: "file-uuid", work: "CSV with UUIDs to the first count", target: timesBetter(1), alone: againstDuckDB(writeUUIDs)},
		{name: tenfoldRow, work: "ten times the CSV rows, capped", target: atMostTimesWorse(10), alone: measureTenfold},
	}
}

type fileWriter func(context.Context, *testbed) (activityFile, error)

func (b *testbed) activity(rows int, line lineForm) activity {
	return newActivity(b.scaled(rows), b.rng.Uint64(), line)
}

func writeCSV(_ context.Context, b *testbed) (activityFile, error) {
	return b.activity(importedRows, csvForm).write(filepath.Join(b.dir, "activity.csv"))
}

func writeJSONLines(_ context.Context, b *testbed) (activityFile, error) {
	return b.activity(importedRows, jsonForm).write(filepath.Join(b.dir, "activity.jsonl"))
}

func writeUUIDs(_ context.Context, b *testbed) (activityFile, error) {
	a := b.activity(importedRows, csvForm)
	a.uuids = true
	return a.write(filepath.Join(b.dir, "activity.csv"))
}

// writeParquet has DuckDB write the file, with its defaults.
func writeParquet(ctx context.Context, b *testbed) (activityFile, error) {
	file, err := writeCSV(ctx, b)
	if err != nil {
		return file, err
	}
	source := file.path
	file.path = filepath.Join(b.dir, "activity.parquet")
	_, err = runDuckDB(ctx, ":memory:", fmt.Sprintf("COPY (FROM %s) TO %s", sqlString(source), sqlString(file.path)))
	return file, errors.Join(err, os.Remove(source))
}

func againstDuckDB(write fileWriter) aloneMeasurer {
	return func(ctx context.Context, b *testbed) (outcome, error) {
		if _, err := findDuckDB(); err != nil {
			return outcome{}, err
		}
		file, err := write(ctx, b)
		if err != nil {
			return outcome{}, err
		}
		var ours, theirs []time.Duration
		for range min(b.rounds(), maxImportRounds) {
			own, _, ownErr := file.timeRollcall(ctx)
			rival, err := file.timeDuckDB(ctx)
			if err := errors.Join(ownErr, err); err != nil {
				return outcome{}, err
			}
			ours, theirs = append(ours, own), append(theirs, rival)
		}
		return outcome{rollcall: median(ours), baseline: median(theirs), baselineName: "DuckDB", detail: file.describe()}, nil
	}
}

// measureTenfold times the larger file once, between the runs of the smaller.
func measureTenfold(ctx context.Context, b *testbed) (outcome, error) {
	small, smallErr := writeCSV(ctx, b)
	large, err := b.activity(10*importedRows, csvForm).write(filepath.Join(b.dir, "tenfold.csv"))
	if err := errors.Join(smallErr, err); err != nil {
		return outcome{}, err
	}
	var times [4]time.Duration
	var peak int64
	for i, file := range []activityFile{small, small, large, small} {
		var used int64
		if times[i], used, err = file.timeRollcall(ctx, "--memory", strconv.Itoa(importMemory)); err != nil {
			return outcome{}, err
		}
		peak = max(peak, used)
	}
	return outcome{
		rollcall: duration(times[2]), baseline: median([]time.Duration{times[0], times[1], times[3]}), baselineName: "Rollcall",
		detail:    fmt.Sprintf("%s; peak of %s within %s", large.describe(), size(peak), size(importMemory)),
		fellShort: peak == 0 || peak > importMemory,
	}, nil
}

func (f activityFile) describe() string {
	return fmt.Sprintf("%s rows, %s users", humanize.Comma(int64(f.rows)), humanize.Comma(int64(f.users)))
}

func activityDate(day int) string { return activityStart.AddDate(0, 0, day).Format(time.DateOnly) }

// timeRollcall also returns the import's peak memory, or zero where that cannot be measured.
func (f activityFile) timeRollcall(ctx context.Context, flags ...string) (_ time.Duration, peak int64, err error) {
	elapsed, err := f.timeCount("Rollcall", func(dir string) (string, error) {
		common := append([]string{"--data", dir}, flags...)
		report, err := runRollcall(ctx, append([]string{"import", f.path}, common...))
		if err != nil {
			return "", err
		}
		_, peakText, _ := strings.Cut(report, peakRSSMessage)
		peak, _ = strconv.ParseInt(strings.TrimSpace(peakText), 10, 64)
		query := fmt.Sprintf("active[%s..%s]", activityDate(countedFirst), activityDate(countedLast))
		return runRollcall(ctx, append([]string{"count", query}, common...))
	})
	return elapsed, peak, err
}

func (f activityFile) timeDuckDB(ctx context.Context) (time.Duration, error) {
	return f.timeCount("DuckDB", func(dir string) (string, error) {
		return runDuckDB(ctx, filepath.Join(dir, "activity.duckdb"), fmt.Sprintf(
			"CREATE TABLE activity AS FROM %s; SELECT count(DISTINCT user_id) FROM activity WHERE timestamp >= '%s' AND timestamp < '%s'",
			sqlString(f.path), activityDate(countedFirst), activityDate(countedLast+1)))
	})
}

// timeCount runs one side in a new directory, and checks the first line of its output.
func (f activityFile) timeCount(side string, loadAndCount func(dir string) (string, error)) (time.Duration, error) {
	dir, err := os.MkdirTemp(filepath.Dir(f.path), "database-")
	if err != nil {
		return 0, err
	}
	start := time.Now()
	output, err := loadAndCount(dir)
	elapsed := time.Since(start)
	if count, _, _ := strings.Cut(output, "\n"); err == nil && count != decimal(f.counted) {
		err = fmt.Errorf("%s counts %q, where the file has %d users", side, count, f.counted)
	}
	return elapsed, errors.Join(err, os.RemoveAll(dir))
}

func runRollcall(ctx context.Context, args []string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), commandLineEnv+"=1")
	return outputOf(cmd)
}

func runDuckDB(ctx context.Context, database, sql string) (string, error) {
	program, err := findDuckDB()
	if err != nil {
		return "", err
	}
	return outputOf(exec.CommandContext(ctx, program, "-init", os.DevNull, "-bail", "-csv", "-noheader", database, sql))
}

// findDuckDB runs it to learn its version, once and before anything is timed.
var findDuckDB = sync.OnceValues(func() (string, error) { return redisproc.DuckDB.Find(context.Background()) })

func outputOf(cmd *exec.Cmd) (string, error) {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, &messages)
	}
	return string(output), nil
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
