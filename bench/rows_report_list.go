package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// measureList has each side write the ids of a window to a file, one a line, and compares the files.
func measureList(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.rollcall()
	if err != nil {
		return outcome{}, err
	}
	w, err := f.windowOfATenth(ctx, ours)
	if err != nil {
		return outcome{}, err
	}
	ourList, ourTime, ourErr := f.timeListing(func(out *bufio.Writer) error { return ours.list(ctx, w, out) })
	theirList, theirTime, theirErr := f.timeListing(func(out *bufio.Writer) error { return f.redis.list(ctx, w, out) })
	if err := cmp.Or(ourErr, theirErr); err != nil {
		return outcome{}, err
	}
	if !bytes.Equal(ourList, theirList) {
		return outcome{}, fmt.Errorf("%s: Rollcall and Redis list different users", subject(w))
	}
	users := bytes.Count(ourList, []byte{'\n'})
	return outcome{
		rollcall: rate(users, ourTime),
		baseline: rate(users, theirTime),
		detail:   fmt.Sprintf("%d users of %d days; GET, decoded by the client", users, w.days()),
	}, nil
}

// windowOfATenth goes back from the last day until it has a tenth of the users.
func (f *fixture) windowOfATenth(ctx context.Context, ours rollcallSide) (window, error) {
	w := window{f.population.Days - 1, f.population.Days - 1}
	for ; w.First > 0; w.First-- {
		if users, err := ours.db.Count(ctx, subject(w)); err != nil || users >= f.population.Users/10 {
			return w, err
		}
	}
	return w, nil
}

// timeListing returns what list writes, and its median time after one run to warm up.
func (f *fixture) timeListing(list func(*bufio.Writer) error) (_ []byte, _ time.Duration, err error) {
	path := filepath.Join(f.dir, "users")
	times := make([]time.Duration, 1+min(f.samples, maxReportWindows))
	var written []byte
	for i := 0; i < len(times) && err == nil; i++ {
		start := time.Now()
		err = writeFile(path, list)
		if times[i] = time.Since(start); err == nil {
			written, err = os.ReadFile(path)
		}
		err = errors.Join(err, os.Remove(path))
	}
	return written, time.Duration(median(times[1:]).value), err
}

// writeFile lets write ignore the writer's errors, since the first one sticks.
func writeFile(path string, write func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	return errors.Join(write(out), out.Flush(), file.Close())
}

func (s rollcallSide) list(ctx context.Context, w window, out *bufio.Writer) error {
	for id, err := range s.db.Users(ctx, subject(w)) {
		if err != nil {
			return err
		}
		_, _ = out.WriteString(id)
		_ = out.WriteByte('\n')
	}
	return nil
}

func (r *redisServer) list(ctx context.Context, w window, out *bufio.Writer) error {
	s := script{ctx: ctx, pipe: r.client.Pipeline()}
	get := s.pipe.Get(ctx, s.union(scratchKey, eventKeys(event, w)))
	s.pipe.Unlink(ctx, scratchKey)
	if _, err := s.pipe.Exec(ctx); err != nil {
		return err
	}
	for i, b := range []byte(get.Val()) {
		for b = bits.Reverse8(b); b != 0; b &= b - 1 {
			user := int64(8*i + bits.TrailingZeros8(b))
			_, _ = out.Write(append(strconv.AppendInt(out.AvailableBuffer(), user, 10), '\n'))
		}
	}
	return nil
}
