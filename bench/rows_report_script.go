package main

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall"
)

// unionBatch is the most days in one BITOP OR: the fastest of batchSizes for a long window.
const unionBatch = 31

// A script is a report as Redis commands, which are sent in one round trip.
// Each recipe uses as few BITOPs as we know how to, since a BITOP costs much
// more than another operand or a BITCOUNT does.
type script struct {
	ctx     context.Context
	pipe    redis.Pipeliner
	scratch []string
	replies []*redis.IntCmd
	// derive turns the replies into the report's numbers, if they differ.
	derive func(replies []uint64) []uint64
}

type scriptRun struct {
	numbers  []uint64
	commands int
	elapsed  time.Duration
}

// runScript times only the round trip: not writing the script, nor cleaning up.
func (r *redisServer) runScript(ctx context.Context, recipe func(*script)) (scriptRun, error) {
	s := script{ctx: ctx, pipe: r.client.Pipeline(), scratch: []string{scratchKey}}
	recipe(&s)
	run := scriptRun{commands: s.pipe.Len()}
	start := time.Now()
	_, err := s.pipe.Exec(ctx)
	run.elapsed = time.Since(start)
	if run.numbers = cells(s.replies, func(reply *redis.IntCmd) uint64 { return uint64(reply.Val()) }); s.derive != nil {
		run.numbers = s.derive(run.numbers)
	}
	return run, errors.Join(err, r.client.Del(ctx, s.scratch...).Err())
}

func eventKey(name string, day int) string { return name + ":" + date(day).String() }

// eventKeys leaves out the days before the population's first.
func eventKeys(name string, w window) (keys []string) {
	for day := max(w.First, 0); day <= w.Last; day++ {
		keys = append(keys, eventKey(name, day))
	}
	return keys
}

func (s *script) newKey() string {
	s.scratch = append(s.scratch, scratchKey+strconv.Itoa(len(s.scratch)))
	return s.scratch[len(s.scratch)-1]
}

type bitOp func(redis.Pipeliner, context.Context, string, ...string) *redis.IntCmd

var (
	opAnd bitOp = redis.Pipeliner.BitOpAnd
	opOr  bitOp = redis.Pipeliner.BitOpOr
	opXor bitOp = redis.Pipeliner.BitOpXor
	// The first key without the others, and the others without the first.
	opDiff  bitOp = redis.Pipeliner.BitOpDiff
	opDiff1 bitOp = redis.Pipeliner.BitOpDiff1
	// The first key and any of the others.
	opAndOr bitOp = redis.Pipeliner.BitOpAndOr
	// Exactly one of the keys.
	opOne bitOp = redis.Pipeliner.BitOpOne
)

// combine returns the key that holds the result: dst, or the only source.
func (s *script) combine(op bitOp, dst string, sources ...string) string {
	if len(sources) == 1 {
		return sources[0]
	}
	op(s.pipe, s.ctx, dst, sources...)
	return dst
}

// union is combine for any number of sources. With none, dst must not exist.
func (s *script) union(dst string, sources []string) string {
	var soFar []string
	for batch := range slices.Chunk(sources, unionBatch) {
		soFar = []string{s.combine(opOr, dst, slices.Concat(soFar, batch)...)}
	}
	return append(soFar, dst)[0]
}

// pad makes dst a copy of more than so many bits. BITOP is slow past the end of its shortest operand.
func (s *script) pad(dst, source string, width uint64) string {
	if dst != source {
		s.pipe.Copy(s.ctx, source, dst, 0, true)
	}
	s.pipe.SetRange(s.ctx, dst, int64(width/8+1), "\x00")
	return dst
}

func (s *script) count(key string) { s.replies = append(s.replies, s.pipe.BitCount(s.ctx, key, nil)) }

// rollingRecipes are a union for each day, and unions that neighboring days share.
func rollingRecipes(w window, rolling int) []func(*script) {
	recipes := []func(*script){func(s *script) { s.rolling(w, rolling, 1) }}
	if rolling > 1 {
		recipes = append(recipes, func(s *script) { s.rolling(w, rolling, max(rolling/4, 3)) })
	}
	return recipes
}

// rolling takes days in groups. What all the spans of a group have in common is united once.
func (s *script) rolling(w window, rolling, group int) {
	commonKey := s.newKey()
	for first := w.First; first <= w.Last; first += group {
		last := min(first+group-1, w.Last)
		common := window{last - rolling + 1, first}
		shared := []string{s.union(commonKey, eventKeys(event, common))}
		for day := first; day <= last; day++ {
			before, after := window{day - rolling + 1, common.First - 1}, window{first + 1, day}
			s.count(s.union(scratchKey, slices.Concat(shared, eventKeys(event, before), eventKeys(event, after))))
		}
	}
}

// lifecycle counts for each day its users, those who return, and everyone so far.
func (s *script) lifecycle(w window) {
	seenKey := s.newKey()
	seen := s.union(seenKey, eventKeys(event, window{0, w.First - 1}))
	s.count(dayKey(w.First - 1))
	s.count(seen)
	for day := w.First; day <= w.Last; day++ {
		s.count(s.combine(opAnd, scratchKey, dayKey(day), dayKey(day-1)))
		s.count(dayKey(day))
		seen = s.combine(opOr, seenKey, seen, dayKey(day))
		s.count(seen)
	}
	s.derive = func(replies []uint64) (numbers []uint64) {
		for ; len(replies) > 2; replies = replies[3:] {
			previous, returning, active, fresh := replies[0], replies[2], replies[3], replies[4]-replies[1]
			numbers = append(numbers, fresh, returning, active-returning-fresh, previous-returning)
		}
		return numbers
	}
}

// retention makes each cohort once, and intersects it with each later period.
// It first pads the periods to a width, unless that is zero.
func (s *script) retention(periods []window, cohorts int, opts rollcall.RetentionOptions, width uint64) {
	active := make([]string, len(periods))
	for i, period := range periods {
		key := s.newKey()
		if active[i] = s.union(key, eventKeys(event, period)); width > 0 {
			active[i] = s.pad(key, active[i], width)
		}
	}
	firstOnly, cohortKey, seenKey := opts.Cohort != rollcall.CohortAny, s.newKey(), s.newKey()
	var seen []string
	if firstOnly {
		seen = []string{s.union(seenKey, eventKeys(event, window{0, periods[0].First - 1}))}
	}
	for i, cohort := range active[:cohorts] {
		if firstOnly {
			cohort = s.combine(opDiff, cohortKey, slices.Concat(active[i:i+1], seen)...)
			if seen = append(seen, active[i]); len(seen) > week {
				seen = []string{s.union(seenKey, seen)}
			}
		}
		if opts.Where != "" {
			cohort = s.combine(opAnd, cohortKey, cohort, opts.Where)
		}
		s.count(cohort)
		for _, later := range active[i+1 : min(i+1+opts.Periods, len(active))] {
			s.count(s.combine(opAnd, scratchKey, cohort, later))
		}
	}
}

// stickiness adds the days up in binary with carry-save adders. It then counts
// the users who have at least the digits of each number, and subtracts.
func (s *script) stickiness(w window) {
	var digits []string
	for addends := eventKeys(event, w); len(addends) > 0; {
		var carries []string
		for len(addends) > 1 {
			taken := addends[:min(3, len(addends))]
			if len(taken) == 2 {
				carries = append(carries, s.combine(opAnd, s.newKey(), taken...))
			} else {
				alone := s.combine(opOne, scratchKey, taken...)
				carries = append(carries, s.combine(opDiff1, s.newKey(), append([]string{alone}, taken...)...))
			}
			addends = append(addends[len(taken):], s.combine(opXor, s.newKey(), taken...))
		}
		digits, addends = append(digits, addends[0]), carries
	}
	for days := 1; days <= w.days(); days++ {
		var set []string
		for rest := uint(days); rest != 0; rest &= rest - 1 {
			set = append(set, digits[bits.TrailingZeros(rest)])
		}
		s.count(s.combine(opAnd, scratchKey, set...))
	}
	s.derive = func(users []uint64) []uint64 {
		for days := len(users); days > 0; days-- {
			for more := days + 1; more <= len(users); more++ {
				if more&days == days {
					users[days-1] -= users[more-1]
				}
			}
		}
		return users
	}
}

// funnel finds, for each day of entry, who took the middle step in time, and
// who took it on a day that the last step then followed in time.
func (s *script) funnel(w window, middle, last string, within int) {
	followedKeys := make([]string, within+1)
	for i := range followedKeys {
		followedKeys[i] = s.newKey()
	}
	var second, third []string
	for entry := w.First; entry <= w.Last; entry++ {
		entered, end := []string{dayKey(entry)}, entry+within
		for i, key := range followedKeys {
			s.combine(opAndOr, key, append([]string{eventKey(middle, entry+i)}, eventKeys(last, window{entry + i, end})...)...)
		}
		second = append(second, s.combine(opAndOr, s.newKey(), slices.Concat(entered, eventKeys(middle, window{entry, end}))...))
		third = append(third, s.combine(opAndOr, s.newKey(), slices.Concat(entered, followedKeys)...))
	}
	for _, reached := range [][]string{eventKeys(event, w), second, third} {
		s.count(s.union(scratchKey, reached))
	}
}

func (s *script) userDays(w window, user uint64) {
	for _, key := range eventKeys(event, w) {
		s.replies = append(s.replies, s.pipe.GetBit(s.ctx, key, int64(user)))
	}
}
