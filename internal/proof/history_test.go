//go:build unix

package proof

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"
)

// world is the plain model of what the clients of one history share.
type world struct {
	holder string // of the lock
	queue  string // a byte for each item
	// sets has a bit for each of users 0 to 7: for three days, and then two segments.
	sets [5]uint8
}

// An operation is a request, and what it does to the model, which gives the right answer.
type operation struct {
	request []any
	apply   func(*world) any
}

const none = "nil"

func request(line string, apply func(*world) any, last ...any) operation {
	op := operation{apply: apply}
	for word := range strings.FieldsSeq(line) {
		op.request = append(op.request, word)
	}
	op.request = append(op.request, last...)
	return op
}

func lockOperation(r *rand.Rand, client int) operation {
	me := strconv.Itoa(client)
	switch r.IntN(3) {
	case 0:
		return request("SET lock "+me+" NX EX 9999", func(w *world) any {
			if w.holder != "" {
				return none
			}
			w.holder = me
			return "OK"
		})
	case 1:
		return request("DELEX lock IFEQ "+me, func(w *world) any {
			if w.holder != me {
				return 0
			}
			w.holder = ""
			return 1
		})
	}
	return request("GET lock", func(w *world) any {
		if w.holder == "" {
			return none
		}
		return w.holder
	})
}

func queueOperation(r *rand.Rand, _ int) operation {
	pop := func(format string) func(*world) any {
		return func(w *world) (item any) {
			if w.queue == "" {
				return none
			}
			item, w.queue = fmt.Sprintf(format, w.queue[:1]), w.queue[1:]
			return item
		}
	}
	switch item := string(rune('a' + r.IntN(26))); r.IntN(5) {
	case 0, 1:
		return request("RPUSH queue "+item, func(w *world) any { w.queue += item; return len(w.queue) })
	case 2:
		return request("LPOP queue", pop("%s"))
	case 3:
		return request("BLPOP queue 0.005", pop("[queue %s]"))
	}
	return request("LLEN queue", func(w *world) any { return len(w.queue) })
}

var setKeys = []string{"login:" + date(0), "login:" + date(1), "login:" + date(2), "a", "b"}

// Each set also holds the background, so that it has indexes and is worked on outside the store's lock.
func users(set uint8) int { return backgroundUsers + bits.OnesCount8(set) }

func bitOperation(r *rand.Rand, _ int) operation {
	at, user, on := r.IntN(len(setKeys)), r.IntN(8), uint8(r.IntN(2))
	set := func(w *world) (was uint8) {
		was = w.sets[at] >> user & 1
		w.sets[at] ^= (was ^ on) << user
		return was
	}
	switch r.IntN(5) {
	case 0:
		return request("GETBIT "+setKeys[at], func(w *world) any { return w.sets[at] >> user & 1 }, user)
	case 1:
		return request("BITCOUNT "+setKeys[at], func(w *world) any { return users(w.sets[at]) })
	case 2:
		at %= 3
		return request([]string{"POST /untrack ", "POST /track "}[on]+date(at), func(w *world) any { return set(w) ^ on }, user)
	}
	return request("SETBIT "+setKeys[at], func(w *world) any { return set(w) }, user, on)
}

func countOperation(r *rand.Rand, client int) operation {
	switch r.IntN(8) {
	case 0:
		return request("RC.COUNT login[..]", func(w *world) any { return users(w.sets[0] | w.sets[1] | w.sets[2]) })
	case 1:
		return request("RC.COUNT first(login["+date(2)+"])", func(w *world) any { return bits.OnesCount8(w.sets[2] &^ w.sets[1] &^ w.sets[0]) })
	case 2:
		return request("RC.COUNT", func(w *world) any { return users(w.sets[0] & w.sets[1] & w.sets[2] & w.sets[3]) }, "every(login[..]) and a")
	}
	return bitOperation(r, client)
}

func copyOperation(r *rand.Rand, client int) operation {
	target, x, y := r.IntN(len(setKeys)), 3+r.IntN(2), r.IntN(3)
	switch r.IntN(6) {
	case 0:
		return request("RC.STORE "+setKeys[target], func(w *world) any {
			w.sets[target] = w.sets[x] | w.sets[y]
			return users(w.sets[target])
		}, setKeys[x]+" or login["+date(y)+"]")
	case 1:
		return request("BITOP AND", func(w *world) any {
			w.sets[target] = w.sets[x] & w.sets[y]
			return len(background)
		}, setKeys[target], setKeys[x], setKeys[y])
	}
	return countOperation(r, client)
}

func (op operation) send(s *server) (string, error) {
	if op.request[0] == "POST" {
		changed, err := s.post(fmt.Sprint(op.request[1]), map[string]any{"event": "login", "day": op.request[2], "users": []string{fmt.Sprint(op.request[3])}})
		return strconv.Itoa(changed), err
	}
	answer, err := s.do(op.request...).Result()
	if errors.Is(err, redis.Nil) {
		return none, nil
	}
	return fmt.Sprint(answer), err
}

var model = porcupine.Model{
	Init: func() any { return world{} },
	Step: func(state, input, output any) (bool, any) {
		w := state.(world)
		answer := input.(operation).apply(&w)
		return fmt.Sprint(answer) == output, w
	},
}

// record runs concurrent clients, and returns what they asked and were told.
func record(t *testing.T, s *server, seed uint64, next func(*rand.Rand, int) operation) []porcupine.Operation {
	const clients, operations = 5, 60
	histories, begin := make([][]porcupine.Operation, clients), time.Now()
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			r := rand.New(rand.NewPCG(seed, uint64(client)))
			for range operations {
				op, called := next(r, client), time.Since(begin)
				answer, err := op.send(s)
				if err != nil {
					t.Errorf("%v: %v", op.request, err)
					return
				}
				histories[client] = append(histories[client],
					porcupine.Operation{ClientId: client, Input: op, Call: int64(called), Output: answer, Return: int64(time.Since(begin))})
			}
		})
	}
	running.Wait()
	return slices.Concat(histories...)
}

func TestHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), "256MiB")
	for name, next := range map[string]func(*rand.Rand, int) operation{
		"locks": lockOperation, "queues": queueOperation, "bits and counts": countOperation, "copies": copyOperation,
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(*rounds) {
				must(t, s.do("FLUSHALL").Err())
				for _, key := range setKeys {
					must(t, s.do("SET", key, background).Err())
				}
				if history := record(t, s, seed, next); t.Failed() || !porcupine.CheckOperations(model, history) {
					for _, op := range history {
						t.Logf("client %d from %d to %d: %v = %v", op.ClientId, op.Call, op.Return, op.Input.(operation).request, op.Output)
					}
					t.Fatalf("no order explains the history of seed %d", seed)
				}
			}
		})
	}
	must(t, s.run(nil, "check"))
	s.stop(t)
	s.requireNoComplaints(t)
}
