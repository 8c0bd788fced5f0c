package main

import (
	"testing"

	"github.com/rollcall/rollcall/internal/workload"
)

func TestCheckObservations(t *testing.T) {
	p := workload.Population{Users: 50_000, Days: 10, Seed: 1}
	seen := observation{
		traffic:      traffic{Day: p.Days, Users: p.Users, Seed: 2},
		window:       window{4, p.Days},
		acknowledged: []int{2, 0},
		begun:        3,
	}
	countWith := func(batches ...int) uint64 {
		users := make(map[uint64]bool)
		for day := seen.window.First; day < p.Days; day++ {
			words := p.Day(day, nil)
			for user := range p.UsersOn(day) {
				if words[user/64]>>(user%64)&1 == 1 {
					users[user] = true
				}
			}
		}
		for _, n := range batches {
			for _, user := range seen.traffic.batch(n, nil) {
				users[user] = true
			}
		}
		return uint64(len(users))
	}
	least, most := countWith(0, 2), countWith(0, 1, 2)
	for count, allowed := range map[uint64]bool{least - 1: false, least: true, most: true, most + 1: false} {
		seen.count = count
		if err := checkObservations(p, []observation{seen}); (err == nil) != allowed {
			t.Errorf("a count of %d, where %d to %d is right: %v", count, least, most, err)
		}
	}
}
