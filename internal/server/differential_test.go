//go:build redis

package server_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// eachSeed runs a test for a few seeds, or for those in ROLLCALL_SEEDS, such as 1-500.
func eachSeed(t *testing.T, usual string, test func(*twin, generator)) {
	eachSeedOn(t, usual, newTwin, func(w *twin, g generator) { test(w, g); w.compareAllKeys() })
}

func eachSeedOn(t *testing.T, usual string, newTwin func(*testing.T) *twin, test func(*twin, generator)) {
	var first, last uint64
	if _, err := fmt.Sscanf(cmp.Or(os.Getenv("ROLLCALL_SEEDS"), usual), "%d-%d", &first, &last); err != nil {
		t.Fatalf("ROLLCALL_SEEDS must be a range such as 1-500: %v", err)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			w := newTwin(t)
			test(w, generator{rand.New(rand.NewPCG(seed, 0))})
			w.rollcall.check()
		})
	}
}

func TestRandomCommandsAgainstRedis(t *testing.T) {
	eachSeed(t, "1-4", func(w *twin, g generator) {
		for range 1000 {
			switch g.IntN(400) {
			case 0:
				w.reopen("restart", w.rollcall.restart)
			case 1, 2:
				w.reopen("crash", w.rollcall.crash)
			case 3, 4:
				w.pairs[0].ours.do("RC.COUNT login[2019]")
			}
			var pipeline [][]string
			for range 1 << g.IntN(4) {
				pipeline = append(pipeline, g.step()...)
			}
			w.compare(g.IntN(2), pipeline...)
		}
	})
}

// step returns a command, or a whole transaction.
func (g generator) step() [][]string {
	switch g.IntN(24) {
	case 0, 1:
		commands := [][]string{{"MULTI"}}
		for range g.IntN(6) {
			commands = append(commands, g.spoiled("<command>|<command>|<command>|<command>|<command>|<blocking>|<evaluation>|<watch>"))
		}
		return append(commands, g.command("EXEC|EXEC|EXEC|EXEC|EXEC|DISCARD"))
	case 2, 3:
		return [][]string{g.spoiled("<evaluation>")}
	case 4:
		return [][]string{g.command("<blocking>")} // A mistake could make it wait for ever.
	case 5:
		return [][]string{g.spoiled("<session>")}
	case 6:
		return [][]string{g.command("<inexact>")}
	}
	return [][]string{g.spoiled("<command>")}
}

func TestBitOpOverRollupsAgainstRedis(t *testing.T) {
	eachSeed(t, "1-2", func(w *twin, g generator) {
		for round := range 4 {
			for day := 1; day <= rollupDays; day++ {
				if round%2 == 0 {
					w.compare(0, []string{"SET", dayKey(day), "\x00" + g.text("bitmap")})
				} else {
					w.compare(0, g.command("SETBIT "+dayKey(day)+" <offset> 1"))
				}
			}
			w.pairs[0].ours.indexLogins()
			for range 60 {
				pipeline := [][]string{g.command("<rollups>"), g.command("<rollups>")}
				if g.IntN(4) == 0 {
					pipeline = slices.Concat([][]string{{"MULTI"}}, pipeline, [][]string{{"EXEC"}})
				}
				w.compare(g.IntN(2), append(pipeline, words("BITCOUNT s1"), words("BITCOUNT s2"))...)
			}
			if round == 1 {
				w.reopen("crash", w.rollcall.crash)
			}
		}
	})
}

func TestWatchAgainstRedis(t *testing.T) {
	eachSeed(t, "1-1", func(w *twin, g generator) {
		for range 2000 {
			// The second time, most commands change nothing.
			command := g.command("<command>")
			watch := append([]string{"WATCH"}, g.pick(command...), command[min(1, len(command)-1)])
			times := 2
			if name := strings.ToUpper(command[0]); name == "EXPIRE" || name == "PEXPIRE" {
				times = 1 // With GT or LT, a second would depend on whether the clock had ticked.
			}
			for range times {
				if strings.HasPrefix(w.compare(0, watch, command)[1].Text, "INVALIDOBJ") {
					w.compare(0, words("UNWATCH")) // Redis does not report what PFADD wrote before it met damage.
				}
				w.compare(0, words("MULTI"), words("EXEC"))
			}
		}
	})
}

func TestLargestOffsetAgainstRedis(t *testing.T) {
	w := newTwin(t)
	for _, line := range []string{
		"SETBIT k 4294967296 1", "SETBIT k 4294967295 1", "GETBIT k 4294967295", "STRLEN k", "BITCOUNT k -1 -1",
		"BITCOUNT k 4294967295 4294967296 BIT", "BITPOS k 1 -9", "BITPOS k 0 -1 -1 BIT", "GETRANGE k -2 -1", "GETRANGE k 536870911 536870912",
		"APPEND k x", `APPEND k ""`, "SETRANGE k 536870911 xy", "SETRANGE k 536870911 x", `SETRANGE k 536870912 ""`,
		"SETRANGE k 9223372036854775807 x", "BITFIELD k GET u8 4294967295 INCRBY u8 #536870911 200 GET i64 4294967232",
		"BITFIELD k GET u8 #536870912", "INCR k", "PFCOUNT k", "RENAME k other", "STRLEN other",
	} {
		w.compare(0, words(line))
	}
}

func TestSessionsAgainstRedis(t *testing.T) {
	w := newTwin(t)
	w.compareLines("MULTI", "MULTI", "WATCH a", "SET a 1", "EXEC")
	w.compareLines("MULTI", "SELECT 1", "SET a 2", "CLIENT SETNAME queued", "EXEC", "GET a", "CLIENT GETNAME", "SELECT 0")
	w.compareLines("MULTI", "EXEC now", "EXEC", "MULTI", "SCRIPT KILL", "SCRIPT FLUSH", "AUTH default any", "EXEC")
	w.compareLines("WATCH never", "SET never 1 PXAT 1000", "MULTI", "EXEC", "SET a 2 IFNE 3 XX GET", "SET a 2 XX IFNE 3")
	w.compareLines("AUTH nosuch any", "AUTH default any", "AUTH a b c", "HELLO 3 AUTH nosuch any", "HELLO 3 SETNAME 'two words'")
	w.compareLines("CLIENT CACHING YES", "CLIENT TRACKING MAYBE", "CLIENT TRACKING OFF", "CLIENT LIST ID x", "CLIENT LIST TYPE nosuch", "CLIENT LIST TYPE pubsub")
	w.compareLines("SCAN x", "SCAN -1 COUNT 100", `SCAN ""`, "SCAN 18446744073709551616", "SCAN 0 COUNT", "COMMAND INFO nosuch", "INFO nosuch")
	w.compareLines("SELECT 1", "HELLO 3 SETNAME me", "MULTI", "RESET", "EXEC", "GET a", "CLIENT GETNAME", "GET nosuch", "QUIT")
}

// TestEveryCommandIsCompared keeps the grammar in step with the server.
func TestEveryCommandIsCompared(t *testing.T) {
	// TestSessionsAgainstRedis has some of these. The others are not Redis's, or describe the server itself.
	covered := strings.Fields("reset quit time info command delifeq")
	g := generator{rand.New(rand.NewPCG(1, 0))}
	for _, rule := range []string{"bits", "strings", "lists", "blocking", "sketches", "keys", "other", "rare", "session", "evaluation", "inexact"} {
		for _, template := range grammar[rule] {
			for range 50 {
				covered = append(covered, strings.ToLower(g.command(strings.Fields(template)[0])[0]))
			}
		}
	}
	for _, name := range texts(connect(t).do("COMMAND LIST")) {
		if name, _, _ = strings.Cut(name, "|"); !slices.Contains(covered, name) && !strings.HasPrefix(name, "rc.") {
			t.Errorf("the grammar has no %s", name)
		}
	}
}
