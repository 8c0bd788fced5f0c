package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/rollcall/rollcall"
)

func (s *startup) migrationRow() row {
	return row{name: "import-redis", work: "the year from a live Redis, indexed", target: atMostTimesWorse(3), measure: s.importRedis}
}

// importRedis times a new process from its exec to its exit, by when the copy is indexed and on disk.
func (s *startup) importRedis(ctx context.Context, f *fixture) (_ outcome, err error) {
	if err := errors.Join(s.restartRedis(ctx, f), f.closeRollcall()); err != nil {
		return outcome{}, err
	}
	dir := filepath.Join(f.dir, "imported")
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	log.Print("importing from Redis")
	start := time.Now()
	c, err := startChild(ctx, job{Dir: dir, Import: &importJob{URL: "redis://" + f.redis.process.Addr()}})
	if err != nil {
		return outcome{}, err
	}
	keys, err := c.readNumber()
	if err := c.wait(err); err != nil {
		return outcome{}, err
	}
	elapsed := time.Since(start)

	err = withRollcall(dir, rollcall.Options{MustExist: true}, func(ours rollcallSide) error {
		t := f.newTrial(question{}, f.population.Days, 1)
		t.Windows = append(t.Windows, f.newTrial(question{}, month, f.samples).Windows...)
		got, err := t.run(ctx, ours)
		if err == nil {
			_, _, err = f.verify(ctx, t, got)
		}
		return err
	})
	return outcome{
		rollcall: duration(elapsed), baseline: median(s.redis.Times),
		detail: fmt.Sprintf("%d keys over loopback; Redis restarts from its RDB", keys),
	}, err
}

// An importJob copies a Redis into a new database, and prints the number of keys.
type importJob struct {
	URL string
}

func (j importJob) run(ctx context.Context, ours rollcallSide, out io.Writer) error {
	report, err := ours.db.ImportRedis(ctx, j.URL, rollcall.RedisOptions{})
	if err != nil {
		return err
	}
	if len(report.Listed) > 0 {
		return fmt.Errorf("not every key was copied: %v", report.Listed[0])
	}
	_, err = fmt.Fprintln(out, report.Keys[rollcall.KeyCopied])
	return err
}
