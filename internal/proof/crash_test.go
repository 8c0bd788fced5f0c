//go:build unix

package proof

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

var rounds = flag.Int("rounds", 3, "how often to kill the server")

// smallMemory is the least that a server takes.
const smallMemory = "16MiB"

// ledger is how many steps of each writer were acknowledged.
type ledger []int

// write runs all writers until each has met an error. It returns those that came before the server was killed.
func (l ledger) write(s *server) error {
	errs := make([]error, len(writers))
	var running sync.WaitGroup
	for i, w := range writers {
		running.Go(func() {
			err := w.step(s, l[i])
			for ; err == nil; err = w.step(s, l[i]) {
				l[i]++
			}
			if !s.killed.Load() {
				errs[i] = fmt.Errorf("%s: %w", w.name, err)
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

// settle requires every acknowledged step, and takes on those that were stored without an answer.
func (l ledger) settle(t *testing.T, s *server) (unanswered int) {
	t.Helper()
	for i, w := range writers {
		stored, err := w.stored(s)
		if err != nil || stored < l[i] || stored > l[i]+1 {
			t.Fatalf("%s: %d steps were acknowledged, and %d are stored (error %v)", w.name, l[i], stored, err)
		}
		unanswered, l[i] = unanswered+stored-l[i], stored
	}
	return unanswered
}

// crashTally says what the kills have interrupted.
type crashTally struct{ kills, recoveries, indexing, tables, unanswered int }

func TestKill(t *testing.T) {
	t.Parallel()
	// Checking takes longer as a directory grows.
	const roundsPerDirectory = 20
	var tally crashTally
	total := make(ledger, len(writers))
	r := rand.New(rand.NewPCG(1, 2))
	for first := 0; first < *rounds; first += roundsPerDirectory {
		t.Run(fmt.Sprint("from round ", first), func(t *testing.T) {
			l := make(ledger, len(writers))
			s := start(t, t.TempDir(), smallMemory)
			for range min(roundsPerDirectory, *rounds-first) {
				s = crashRound(t, s, l, r, &tally)
			}
			s.stop(t)
			s.requireNoComplaints(t)
			for i := range l {
				total[i] += l[i]
			}
		})
	}
	t.Logf("%d kills under load: %d while indexes were behind, %d while a table was staged; %d more during recovery; %d steps stored but not answered",
		tally.kills, tally.indexing, tally.tables, tally.recoveries, tally.unanswered)
	for i, w := range writers {
		t.Logf("%s: %d steps", w.name, total[i])
	}
}

// crashRound kills a server under load, and returns its successor.
func crashRound(t *testing.T, s *server, l ledger, r *rand.Rand, tally *crashTally) *server {
	ended := make(chan error, 1)
	go func() { ended <- l.write(s) }()
	time.Sleep(time.Duration(50+r.IntN(1200)) * time.Millisecond)
	info := s.redis.InfoMap(s.ctx)
	must(t, info.Err())
	if info.Item("Rollcall", "events_being_indexed") != "0" {
		tally.indexing++
	}
	if r.IntN(3) == 0 { // A table is staged only briefly.
		await(time.Second, s.hasStagedTable)
	}
	s.kill()
	tally.kills++
	must(t, <-ended)
	s.requireNoComplaints(t)
	if s.hasStagedTable() {
		tally.tables++
	}
	for r.IntN(2) == 0 {
		tally.recoveries += killDuringRecovery(t, s.dir, r)
	}
	s = start(t, s.dir, smallMemory)
	tally.unanswered += l.settle(t, s)
	must(t, s.run(nil, "check"))
	return s
}

// hasStagedTable reports whether a checkpoint or an import is writing a table, or was when it died.
func (s *server) hasStagedTable() bool {
	staged, _ := os.ReadDir(filepath.Join(s.dir, "staging"))
	return len(staged) > 0
}

// await reports whether the condition came true in time.
func await(patience time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(500 * time.Microsecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// killDuringRecovery returns 1 if it was in time.
func killDuringRecovery(t *testing.T, dir string, r *rand.Rand) int {
	lastChange := func() time.Time {
		info, err := os.Stat(filepath.Join(dir, "store"))
		must(t, err)
		return info.ModTime()
	}
	before, s := lastChange(), launch(t, dir, smallMemory)
	await(10*time.Second, func() bool { return !lastChange().Equal(before) })
	time.Sleep(time.Duration(r.IntN(15_000)) * time.Microsecond)
	s.kill()
	if s.requireNoComplaints(t); s.site != "" {
		return 0
	}
	return 1
}
