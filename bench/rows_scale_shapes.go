package main

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/workload"
)

// A shape fills a database, and returns how many users the event has.
type shape func(context.Context, *rollcall.DB, scaleJob) (users uint64, err error)

var shapes = map[string]shape{
	"users": func(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
		return loadDays(ctx, db, workload.Population{Users: uint64(j.part(j.Size)), Days: month, Seed: j.Seed}, [][]int{inOrder(month)})
	},
	"years": func(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
		days := j.part(10 * year)
		return loadDays(ctx, db, workload.Population{Users: uint64(j.Size), Days: days, Seed: j.Seed}, [][]int{inOrder(days)})
	},
	"ordered": func(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
		return j.loadSingly(ctx, db, inOrder(year))
	},
	"shuffled": func(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
		return j.loadSingly(ctx, db, j.rng(0).Perm(year))
	},
	"uuids":     loadUUIDs,
	"scattered": trackScattered,
	"events":    trackEvents,
}

func (j scaleJob) part(n int) int {
	if j.Tenth {
		return max(n/10, 1)
	}
	return n
}

func (j scaleJob) rng(stream int) *rand.Rand { return rand.New(rand.NewPCG(j.Seed, uint64(stream))) }

func inOrder(n int) []int {
	days := make([]int, n)
	for i := range days {
		days[i] = i
	}
	return days
}

func (j scaleJob) loadSingly(ctx context.Context, db *rollcall.DB, days []int) (uint64, error) {
	return loadDays(ctx, db, workload.Population{Users: uint64(j.Size), Days: year, Seed: j.Seed}, slices.Collect(slices.Chunk(days, 1)))
}

// loadDays commits each group of days on its own, and asks for the last one's users.
func loadDays(ctx context.Context, db *rollcall.DB, p workload.Population, groups [][]int) (users uint64, err error) {
	var words []uint64
	everyone := make([]uint64, (p.Users+63)/64)
	for _, days := range groups {
		loader := db.NewLoader()
		for _, day := range days {
			words = p.Day(day, words)
			for i, word := range words {
				users += uint64(bits.OnesCount64(word &^ everyone[i]))
				everyone[i] |= word
			}
			if err := loader.AddBits(rollcall.EventDay(event, date(day)), words); err != nil {
				return 0, err
			}
		}
		if _, err := loader.Commit(ctx); err != nil {
			return 0, err
		}
		if _, err := db.Count(ctx, question{}.text(window{days[0], days[0]})); err != nil {
			return 0, err
		}
	}
	return users, nil
}

// loadUUIDs gives each user one day of a month.
func loadUUIDs(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
	users, r, loader := j.part(j.Size), j.rng(0), db.NewLoader()
	for i := range users {
		a, b := r.Uint64(), r.Uint64()
		id := fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b&(1<<48-1))
		if err := loader.Add(rollcall.EventDay(event, date(i*month/users)), id); err != nil {
			return 0, err
		}
	}
	_, err := loader.Commit(ctx)
	return uint64(users), err
}

const scaleBatch = 1000

// trackScattered has a quarter of the users active on each day of a month, anywhere in the range of offsets.
func trackScattered(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
	r, seen := j.rng(0), make(map[uint64]struct{})
	ids := make([]uint64, j.part(j.Size))
	for i := range ids {
		ids[i] = r.Uint64N(1 << 36)
	}
	for day := range month {
		r.Shuffle(len(ids), func(a, b int) { ids[a], ids[b] = ids[b], ids[a] })
		for batch := range slices.Chunk(ids[:len(ids)/4+1], scaleBatch) {
			if _, err := db.TrackIDs(ctx, event, date(day), batch...); err != nil {
				return 0, err
			}
			for _, id := range batch {
				seen[id] = struct{}{}
			}
		}
	}
	return uint64(len(seen)), nil
}

// trackEvents has a writer for each event, who tracks a batch out of 10 million users on each day of a month.
func trackEvents(ctx context.Context, db *rollcall.DB, j scaleJob) (uint64, error) {
	var writers errgroup.Group
	seen := make(map[uint64]struct{}) // by the first
	for n := range j.part(j.Size) {
		writers.Go(func() error {
			name, r, ids := event, j.rng(n), make([]uint64, scaleBatch)
			if n > 0 {
				name = fmt.Sprintf("event%d-", n)
			}
			for day := range month {
				for i := range ids {
					if ids[i] = r.Uint64N(10_000_000); n == 0 {
						seen[ids[i]] = struct{}{}
					}
				}
				if _, err := db.TrackIDs(ctx, name, date(day), ids...); err != nil {
					return err
				}
			}
			return db.UpdateIndexes(ctx, name)
		})
	}
	err := writers.Wait()
	return uint64(len(seen)), err
}
