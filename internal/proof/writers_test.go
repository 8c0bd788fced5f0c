//go:build unix

package proof

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A writer takes numbered steps, each of which is one transaction on keys of its own.
type writer struct {
	name string
	step func(s *server, n int) error
	// stored returns how many steps the server has, or an error if it has part of one.
	stored func(s *server) (int, error)
}

var writers = []writer{
	{"MULTI", multiStep, func(s *server) (int, error) {
		return agreed(s.number("GET", "multi:steps"), s.number("LLEN", "multi:list"), s.batches("multi[..]", batchUsers), s.batches("atleast(1, multi[..])", batchUsers))
	}},
	{"EVAL", func(s *server, n int) error {
		return s.do("EVAL", `redis.call('INCR', KEYS[1]); redis.call('SET', KEYS[2], ARGV[1], 'EX', 9999); return redis.call('SETBIT', KEYS[3], ARGV[1] * 999, 1)`,
			3, "script:steps", "script:lock", "script:bits", n+1).Err()
	}, func(s *server) (int, error) {
		return agreed(s.number("GET", "script:steps"), s.number("GET", "script:lock"), s.number("BITCOUNT", "script:bits"))
	}},
	{"queue", func(s *server, n int) error {
		if n%2 == 0 {
			return s.do("RPUSH", "queue:waiting", n).Err()
		}
		return s.do("BLMOVE", "queue:waiting", "queue:done", "LEFT", "RIGHT", 0).Err()
	}, func(s *server) (int, error) {
		waiting, done := s.number("LLEN", "queue:waiting"), s.number("LLEN", "queue:done")
		return waiting.n + 2*done.n, errors.Join(waiting.err, done.err)
	}},
	{"BITOP and RC.STORE", combineStep, combinedSteps},
	// Each of these outgrows the memory for changed keys, so that checkpoints run all the time.
	{"large SET", func(s *server, n int) error {
		return s.do("SET", "large:"+strconv.Itoa(n%largeKeys), largeValue(n)).Err()
	}, largeSteps},
	{"HTTP", func(s *server, n int) error {
		_, err := s.post("/track", map[string]any{"event": "http", "day": dayOfStep(n), "users": batch("http", n)})
		return err
	}, func(s *server) (int, error) { return agreed(s.batches("http[..]", batchUsers)) }},
	{"track", func(s *server, n int) error {
		return s.run(nil, append([]string{"track", "cli", "--day", dayOfStep(n)}, batch("cli", n)...)...)
	}, func(s *server) (int, error) { return agreed(s.batches("cli[..]", batchUsers)) }},
	{"import", importStep, func(s *server) (int, error) {
		return agreed(s.batches("file[..]", fileUsers), s.batches("file[..] and file[2019]", fileUsers))
	}},
}

const (
	batchUsers = 40
	fileUsers  = 30_000
	days       = 40
	largeKeys  = 2
)

// dayOfStep goes back and forth, so that old days and their rollups change too.
func dayOfStep(n int) string { return date(n * 7 % days) }

// batch returns users that no other step has, some of which need the dictionary.
func batch(prefix string, n int) (users []string) {
	for i := n * batchUsers; len(users) < batchUsers; i++ {
		if i%8 == 0 {
			users = append(users, prefix+strconv.Itoa(i))
		} else {
			users = append(users, strconv.Itoa(i*13))
		}
	}
	return users
}

func multiStep(s *server, n int) error {
	track := []any{"RC.TRACK", "multi", dayOfStep(n)}
	for _, user := range batch("multi", n) {
		track = append(track, user)
	}
	_, err := s.redis.TxPipelined(s.ctx, func(tx redis.Pipeliner) error {
		tx.Incr(s.ctx, "multi:steps")
		tx.Do(s.ctx, track...)
		tx.RPush(s.ctx, "multi:list", n)
		return nil
	})
	return err
}

func importStep(s *server, n int) error {
	file := bytes.NewBufferString("user,time\n")
	for i := n * fileUsers; i < (n+1)*fileUsers; i++ {
		prefix := ""
		if i%64 == 0 {
			prefix = "file"
		}
		fmt.Fprintf(file, "%s%d,%s\n", prefix, i*7, date(i%days))
	}
	return s.run(file, "import", "-", "--event", "file")
}

// background is a bitmap so large that commands on it leave their transaction. Its first bytes are empty.
var background = strings.Repeat("\x00", freeBytes) + strings.Repeat("\x96", 1<<20)

const (
	freeBytes       = 1 << 16
	backgroundUsers = 4 << 20
)

// combineStep makes a large bitmap, and then by turns adds a user and makes two copies.
func combineStep(s *server, n int) error {
	switch {
	case n == 0:
		return s.do("SET", "source", background).Err()
	case n%3 == 1:
		return s.do("SETBIT", "source", n, 1).Err()
	case n%3 == 2:
		return s.do("BITOP", "OR", "combined", "source", "saved").Err()
	}
	return s.do("RC.STORE", "saved", "combined").Err()
}

func combinedSteps(s *server) (steps int, err error) {
	var added []int
	for _, key := range []string{"source", "combined", "saved"} {
		users := s.number("BITCOUNT", key)
		if err = cmp.Or(err, users.err); key == "source" && users.n > 0 {
			steps++
		}
		added = append(added, max(0, users.n-backgroundUsers))
	}
	if added[0] < added[1] || added[1] < added[2] || added[0] > added[2]+1 {
		return 0, fmt.Errorf("the copies have gained %v users", added)
	}
	return steps + added[0] + added[1] + added[2], err
}

func largeValue(n int) string { return strings.Repeat(fmt.Sprintf("%9d ", n), 150_000) }

func largeSteps(s *server) (steps int, _ error) {
	for i := range largeKeys {
		value, err := s.do("GET", "large:"+strconv.Itoa(i)).Text()
		if errors.Is(err, redis.Nil) {
			continue
		} else if err != nil {
			return 0, err
		}
		var n int
		if _, _ = fmt.Sscan(value, &n); value != largeValue(n) {
			return 0, fmt.Errorf("value %d is mixed", i)
		}
		steps = max(steps, n+1)
	}
	return steps, nil
}

// A reading is one way of telling how many steps are stored.
type reading struct {
	n   int
	err error
}

// number takes a missing key for zero.
func (s *server) number(args ...any) reading {
	n, err := s.do(args...).Int()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return reading{n, err}
}

func (s *server) batches(query string, size int) reading {
	users, err := s.count(query)
	if users%size != 0 {
		err = fmt.Errorf("%s has %d users, which came in batches of %d", query, users, size)
	}
	return reading{users / size, err}
}

func agreed(readings ...reading) (int, error) {
	for _, r := range readings {
		if r.err != nil || r.n != readings[0].n {
			return 0, cmp.Or(r.err, fmt.Errorf("the keys disagree: %v", readings))
		}
	}
	return readings[0].n, nil
}
