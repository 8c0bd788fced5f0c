//go:build unix

package proof

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

var soakTime = flag.Duration("soak", 2*time.Second, "how long the mixed load lasts; its growth is judged from 10m up")

// The load's data has a steady size: its users come from a fixed population, and old days go.
const (
	soakMemory = 128 << 20
	population = 4_000_000
	textUsers  = 50_000
	soakDay    = 5 * time.Second
	daysKept   = 30
)

// A chore is done at a fixed rate, unless the server cannot keep up.
type chore struct {
	name  string
	every time.Duration
	do    func(s *server, r *rand.Rand, today int) error
}

func pipeline(s *server, fill func(do func(...any))) error {
	commands, _ := s.redis.Pipelined(s.ctx, func(p redis.Pipeliner) error {
		fill(func(args ...any) { p.Do(s.ctx, args...) })
		return nil
	})
	for _, c := range commands {
		if err := c.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
	}
	return nil
}

var chores = []chore{
	{"200 SETBITs, some late", 20 * time.Millisecond, func(s *server, r *rand.Rand, today int) error {
		key := "login:" + date(today-r.IntN(50)/49*r.IntN(20))
		return pipeline(s, func(do func(...any)) {
			for range 200 {
				do("SETBIT", key, r.IntN(population), 1)
			}
			do("EXPIRE", key, int(daysKept*soakDay/time.Second), "NX")
		})
	}},
	{"locks, a queue and a HyperLogLog", 20 * time.Millisecond, func(s *server, r *rand.Rand, today int) error {
		return pipeline(s, func(do func(...any)) {
			for range 5 {
				do("SET", fmt.Sprint("lock:", r.Uint64()), "held", "NX", "PX", 1+r.IntN(20_000))
				do("RPUSH", "jobs", strings.Repeat("job", r.IntN(100)))
				do("PFADD", "uv:"+date(today), r.IntN(population))
			}
			do("LTRIM", "jobs", -5000, -1)
			do("EXPIRE", "uv:"+date(today), 60)
			do("EVAL", "return redis.call('INCR', KEYS[1])", 1, fmt.Sprint("hits:", r.IntN(1000)))
		})
	}},
	{"track over HTTP", 50 * time.Millisecond, func(s *server, r *rand.Rand, today int) error {
		users := make([]string, 25)
		for i := range users {
			users[i] = fmt.Sprint("visitor-", r.IntN(textUsers))
		}
		_, err := s.post("/track", map[string]any{"event": "buy", "day": date(today), "users": users})
		return err
	}},
	{"counts", 200 * time.Millisecond, func(s *server, r *rand.Rand, today int) error {
		window := "[" + date(today-r.IntN(daysKept)) + ".." + date(today) + "]"
		_, err := s.count([]string{"login" + window, "first(buy" + window + ")", "login" + window + " and not file" + window}[r.IntN(3)])
		return err
	}},
	{"import, report, copy and trim", soakDay, func(s *server, r *rand.Rand, today int) error {
		file := bytes.NewBufferString("user,time\n")
		for range 100_000 {
			fmt.Fprintf(file, "%d,%s\n", r.IntN(population), date(today))
		}
		// The command line's trim also compacts, which would hide files that pile up.
		trim := func(event string) error {
			_, err := s.post("/trim", map[string]any{"event": event, "before": date(today - daysKept)})
			return err
		}
		return errors.Join(
			s.run(file, "import", "-", "--event", "file"),
			s.do("RC.TRACK", "buy", date(today), "visitor-0").Err(),
			s.do("RC.RETENTION", "file[..]", "PER", "week").Err(),
			s.do("RC.STORE", "recent", "file[..]").Err(),
			s.do("BITOP", "AND", "both", "recent", "login:"+date(today)).Err(),
			trim("file"),
			trim("buy"),
		)
	}},
}

// footprint returns the server's resident memory and the size of its files.
func (s *server) footprint(t *testing.T) (memory, disk int64) {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(s.process.Process.Pid)).Output()
	must(t, err)
	memory, err = strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	must(t, err)
	must(t, filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, gone := entry.Info(); gone == nil {
				disk += info.Size()
			}
		}
		return err
	}))
	return memory << 10, disk
}

func TestSoak(t *testing.T) {
	t.Parallel()
	s, begin := start(t, t.TempDir(), strconv.Itoa(soakMemory)), time.Now()
	ctx, stop := context.WithTimeout(t.Context(), *soakTime)
	defer stop()
	var running sync.WaitGroup
	defer running.Wait()
	done := make([]atomic.Int64, len(chores))
	for i, c := range chores {
		running.Go(func() {
			r := rand.New(rand.NewPCG(3, uint64(i)))
			for tick := time.Tick(c.every); ctx.Err() == nil; done[i].Add(1) {
				if err := c.do(s, r, int(time.Since(begin)/soakDay)); err != nil {
					t.Errorf("%s: %v", c.name, err)
					stop()
				}
				select {
				case <-tick:
				case <-ctx.Done():
				}
			}
		})
	}
	if *soakTime >= 10*time.Minute {
		requireLevellingOff(ctx, t, s)
	}
	running.Wait()
	for i, c := range chores {
		t.Logf("%s: %d times", c.name, done[i].Load())
	}
	must(t, s.run(nil, "check"))
	s.stop(t)
	s.requireNoComplaints(t)
}

// requireLevellingOff compares peaks, since garbage comes and goes in memory and on the disk.
func requireLevellingOff(ctx context.Context, t *testing.T, s *server) {
	const perMinute = 30
	var memory, disk []int64
	for tick := time.Tick(time.Minute / perMinute); ctx.Err() == nil; <-tick {
		m, d := s.footprint(t)
		if memory, disk = append(memory, m), append(disk, d); len(disk)%perMinute == 0 {
			from := len(disk) - perMinute
			t.Logf("minute %2d: at most %3d MiB of memory and %3d MiB of disk", len(disk)/perMinute, slices.Max(memory[from:])>>20, slices.Max(disk[from:])>>20)
		}
	}
	for name, samples := range map[string][]int64{"memory": memory, "disk": disk} {
		third := len(samples) / 3
		if middle, last := slices.Max(samples[third:2*third+1]), slices.Max(samples[2*third:]); last > middle*5/4 {
			t.Errorf("%s peaked at %d bytes in the middle third, and at %d in the last", name, middle, last)
		}
	}
}
