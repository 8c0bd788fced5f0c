package rollcall

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/store"
)

// TestQueryScripts runs the scripts in testdata/queries, where it is 20:00 UTC
// on 2019-03-10. Each line of a command's input is one action:
//
//	track     EVENT DAY USER...
//	untrack   EVENT DAY USER...
//	bits      KEY USER...    adds to the key of exactly that name
//	text      KEY VALUE      stores a string that is not a bitmap
//	sketch    KEY            stores a HyperLogLog
//	expire    KEY
//	delete    KEY
//	set       timezone ZONE, or ignore-keys PATTERN
//	eval      QUERY          prints its users, or its error
//	keys                     prints the names of all keys
//
// Each script runs twice: on events too small for indexes, and on events that
// have them because 2,000 more users are active on each day.
func TestQueryScripts(t *testing.T) {
	runQueryScripts(t, func(t *testing.T) *fixture { return newFixture(t, 64<<20) })
}

func runQueryScripts(t *testing.T, newFixture func(*testing.T) *fixture) {
	datadriven.Walk(t, "testdata/queries", func(t *testing.T, path string) {
		for _, crowd := range []int{0, 2000} {
			s := script{fixture: newFixture(t)}
			for i := range crowd {
				s.crowd = append(s.crowd, fmt.Sprint("crowd-", i))
			}
			datadriven.RunTest(t, path, s.run)
		}
	})
}

type script struct {
	*fixture
	crowd []string
}

func (s script) run(_ *testing.T, d *datadriven.TestData) string {
	if d.Cmd == "keys" {
		return s.keys()
	}
	var out strings.Builder
	for line := range strings.Lines(d.Input) {
		if line = strings.TrimSpace(line); d.Cmd == "eval" {
			out.WriteString(s.eval(line))
		} else if err := s.write(d.Cmd, strings.Fields(line)); err != nil {
			fmt.Fprintln(&out, err)
		}
	}
	return out.String()
}

func (s script) write(command string, args []string) (err error) {
	ctx, key := s.t.Context(), s.db.space.Key(args[0])
	update := func(write func(store.Writer)) error {
		return s.db.store.Update(func(tx store.Writer) error { write(tx); return nil })
	}
	switch command {
	case "track", "untrack":
		day, err := ParseDay(args[1])
		must(s.t, err)
		if command == "untrack" {
			_, err = s.db.Untrack(ctx, args[0], day, args[2:]...)
			return err
		}
		_, err = s.db.Track(ctx, args[0], day, append(args[2:], s.crowd...)...)
		return errors.Join(err, s.db.UpdateIndexes(ctx, args[0]))
	case "bits":
		_, err = s.db.AddToSegment(ctx, args[0], args[1:]...)
	case "text":
		err = update(func(tx store.Writer) { tx.PutBytes(key, store.Bytes, []byte(args[1])) })
	case "sketch":
		err = update(func(tx store.Writer) { tx.PutBytes(key, store.Bytes, hll.New()) })
	case "expire":
		err = update(func(tx store.Writer) { tx.SetDeadline(key, tx.Now().UnixMilli()) })
		s.now.Add(int64(time.Millisecond))
	case "delete":
		err = update(func(tx store.Writer) { tx.Delete(key) })
	case "set":
		config := s.db.Config()
		if args[0] == "timezone" {
			config.TimeZone, err = time.LoadLocation(args[1])
		} else {
			config.IgnoreKeys = args[1:]
		}
		err = errors.Join(err, s.db.SetConfig(config))
	default:
		s.t.Fatalf("unknown command %q", command)
	}
	return err
}

func (s script) eval(query string) string {
	count, err := s.db.Count(s.t.Context(), query)
	if err != nil {
		return fmt.Sprintf("%s\n  %v\n", query, err)
	}
	listed := s.users(query)
	if uint64(len(listed)) != count {
		s.t.Errorf("%s counts %d users and lists %d", query, count, len(listed))
	}
	listed = slices.DeleteFunc(listed, func(id string) bool { return strings.HasPrefix(id, "crowd-") })
	return strings.Join(append([]string{query, "="}, listed...), " ") + "\n"
}

func (s script) keys() (names string) {
	must(s.t, store.Walk(s.t.Context(), s.db.store, s.db.space, "", func(_ store.Reader, name string, _ store.Info) bool {
		names += name + "\n"
		return true
	}))
	return names
}
