package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// scratchKey receives the result of each BITOP.
const scratchKey = "scratch"

// oneBitop is the batch size that puts a whole window into one command.
const oneBitop = math.MaxInt

// batchSizes are the recipes to choose from. BITOP is fast only up to the end
// of its shortest operand, so batches of neighboring days can beat one command.
var batchSizes = []int{oneBitop, 31, 15, 7, 3}

// A recipe is one way to use a Redis server: BITOP over so many days at a time,
// then BITCOUNT, all in one round trip.
type recipe struct {
	client    *redis.Client
	batchSize int
}

// bestRecipe tries each recipe on a few of the trial's windows, and returns the
// fastest. This also warms the server.
func (r *redisServer) bestRecipe(ctx context.Context, t trial) (recipe, error) {
	const tries = 3
	t.Windows = t.Windows[:min(tries, len(t.Windows))]
	var best recipe
	bestTime := math.Inf(1)
	for _, batchSize := range batchSizes {
		fitsInOneBatch := !slices.ContainsFunc(t.Windows, func(w window) bool { return w.days() > batchSize })
		if fitsInOneBatch && batchSize != oneBitop {
			continue
		}
		candidate := recipe{r.client, batchSize}
		got, err := t.run(ctx, candidate)
		if err != nil {
			return recipe{}, err
		}
		if took := median(got.Times).value; took < bestTime {
			best, bestTime = candidate, took
		}
	}
	return best, nil
}

func (r recipe) String() string {
	if r.batchSize == oneBitop {
		return "one BITOP"
	}
	return fmt.Sprintf("BITOP of %d days at a time", r.batchSize)
}

func (recipe) name() string { return "Redis" }

func (r recipe) prepare(q question, w window) func(context.Context) (uint64, error) {
	var keys []string
	for day := w.First; day <= w.Last; day++ {
		keys = append(keys, dayKey(day))
	}
	combine := redis.Pipeliner.BitOpOr
	if q.EveryDay {
		combine = redis.Pipeliner.BitOpAnd
	}
	return func(ctx context.Context) (uint64, error) {
		pipe := r.client.Pipeline()
		var soFar []string
		for batch := range slices.Chunk(keys, r.batchSize) {
			combine(pipe, ctx, scratchKey, slices.Concat(soFar, batch)...)
			soFar = []string{scratchKey}
		}
		if q.InSegment {
			pipe.BitOpAnd(ctx, scratchKey, scratchKey, segment)
		}
		count := pipe.BitCount(ctx, scratchKey, nil)
		_, err := pipe.Exec(ctx)
		return uint64(count.Val()), err
	}
}

// track sends one BITFIELD, which is faster than a pipeline of SETBITs.
func (r recipe) track(ctx context.Context, day int, users []uint64) error {
	args := make([]string, 0, 4*len(users))
	for _, user := range users {
		args = append(args, "SET", "u1", strconv.FormatUint(user, 10), "1")
	}
	return r.client.BitField(ctx, dayKey(day), args).Err()
}
