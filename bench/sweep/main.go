// Sweep times every command through every interface, on data of another shape
// than the benchmark's, to find the slowest paths. It has no peer and no targets.
//
//	go run ./bench/sweep -users 3000 ./rollcall
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/redisproc"
)

func main() {
	users := flag.Uint64("users", 20_000_000, "size of the population")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: sweep [-users N] PATH-OF-ROLLCALL")
	}
	dir, err := os.MkdirTemp("", "rollcall-sweep-")
	if err == nil {
		err = errors.Join(sweep{flag.Arg(0), dir}.run(context.Background(), *users), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

type sweep struct{ program, dir string }

// An asker makes a call through one interface. It reports false if the interface lacks that call.
type asker func(context.Context, call) (has bool, err error)

func (s sweep) run(ctx context.Context, users uint64) error {
	if err := fill(ctx, filepath.Join(s.dir, "data"), users); err != nil {
		return err
	}
	lines := make([]string, len(calls))
	column := func(repeats int, ask asker) error {
		for i, c := range calls {
			cell, err := fastest(ctx, repeats, ask, c)
			if err != nil {
				return fmt.Errorf("%s: %w", c.commandLine, err)
			}
			lines[i] += cell + "\t"
		}
		return nil
	}
	const warm = 3
	err := column(1, s.commandLine)
	if err == nil {
		err = s.serve(ctx, "", func(viaHTTP, viaRedis asker) error {
			return errors.Join(column(warm, s.commandLine), column(warm, viaHTTP), column(warm, viaRedis))
		})
	}
	if err == nil {
		err = s.serve(ctx, "cpu.avx512f=off", func(viaHTTP, _ asker) error { return column(warm, viaHTTP) })
	}
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(out, "cold command\tvia server\tHTTP\tRedis\tHTTP, AVX2\t  milliseconds, with %d users\n", users)
	for i, c := range calls {
		fmt.Fprintf(out, "%s  %s\n", lines[i], strings.ReplaceAll(c.commandLine, "|", " "))
	}
	return out.Flush()
}

func fastest(ctx context.Context, repeats int, ask asker, c call) (milliseconds string, err error) {
	best := time.Hour
	for range repeats {
		start := time.Now()
		if has, err := ask(ctx, c); !has || err != nil {
			return "-", err
		}
		best = min(best, time.Since(start))
	}
	return fmt.Sprintf("%.1f", best.Seconds()*1000), nil
}

func (s sweep) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, s.program, append(args, "--data", filepath.Join(s.dir, "data"))...)
}

func (s sweep) commandLine(ctx context.Context, c call) (bool, error) {
	scratch := filepath.Join(s.dir, "scratch")
	var complaint strings.Builder
	cmd := s.command(ctx, strings.Split(strings.ReplaceAll(c.commandLine, "SCRATCH", scratch), "|")...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.input), io.Discard, &complaint
	if err := cmd.Run(); err != nil {
		return true, fmt.Errorf("%w: %s", err, &complaint)
	}
	return true, os.RemoveAll(scratch)
}

func (s sweep) serve(ctx context.Context, godebug string, use func(viaHTTP, viaRedis asker) error) error {
	const redisMessage, httpMessage = "Serving the Redis protocol on ", "Serving the dashboard and the API on "
	cmd := s.command(ctx, "serve", "--resp", "127.0.0.1:0", "--http", "127.0.0.1:0")
	cmd.Env = append(os.Environ(), "GODEBUG="+godebug)
	process, err := redisproc.StartProcess(ctx, cmd, redisMessage)
	if err != nil {
		return err
	}
	address, _ := process.Logged(redisMessage)
	site, _ := process.Logged(httpMessage)
	client := redis.NewClient(&redis.Options{Addr: address, ReadTimeout: -1})
	viaRedis := func(ctx context.Context, c call) (bool, error) {
		if c.redis == "" {
			return false, nil
		}
		var args []any
		for arg := range strings.SplitSeq(c.redis, "|") {
			args = append(args, arg)
		}
		return true, client.Do(ctx, args...).Err()
	}
	viaHTTP := func(ctx context.Context, c call) (bool, error) { return c.http != "", request(ctx, site, c) }
	return errors.Join(use(viaHTTP, viaRedis), client.Close(), process.Stop())
}

func request(ctx context.Context, site string, c call) error {
	if c.http == "" {
		return nil
	}
	method := http.MethodGet
	if c.input != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(ctx, method, site+"/api/v1/"+strings.ReplaceAll(c.http, " ", "+"), strings.NewReader(c.input))
	if err != nil {
		return err
	}
	if strings.HasPrefix(c.input, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
