package cli

import (
	"context"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/workload"
)

const vipShare = 0.05

// Each country takes a share of the users whom those before it left.
var demoCountries = []struct {
	segment string
	share   float64
}{
	{"country:cn", 0.35}, {"country:us", 0.4}, {"country:in", 0.5}, {"country:br", 0.6}, {"country:de", 1},
}

// populate stores and indexes the demo's events and segments, and returns how many entries they have.
func (a *app) populate(ctx context.Context, db *rollcall.DB, people workload.Population) (entries uint64, err error) {
	loader := db.NewLoader()
	defer loader.Discard()
	if err := a.addActivity(ctx, loader, people, db.Today()); err != nil {
		return 0, err
	}
	if err := addSegments(loader, people); err != nil {
		return 0, err
	}
	loaded, err := loader.Commit(ctx)
	if err != nil {
		return 0, err
	}
	return loaded.Added, db.UpdateIndexes(ctx, loaded.Events...)
}

func (a *app) addActivity(ctx context.Context, loader *rollcall.Loader, people workload.Population, today rollcall.Day) error {
	buyers := people
	buyers.Sparse = true
	var users []uint64
	for i := 0; i < people.Days && ctx.Err() == nil; i++ {
		day := today - rollcall.Day(people.Days-1-i)
		users = people.Day(i, users)
		if err := loader.AddBits(rollcall.EventDay("login", day), users); err != nil {
			return err
		}
		users = buyers.Day(i, users)
		if err := loader.AddBits(rollcall.EventDay("buy", day), users); err != nil {
			return err
		}
		a.progress.report(rollcall.Progress{Task: "Generating", Done: int64(i + 1), Total: int64(people.Days)})
	}
	return ctx.Err()
}

func addSegments(loader *rollcall.Loader, people workload.Population) error {
	users := people.Segment("vip", vipShare, nil)
	if err := loader.AddBits(rollcall.Segment("vip"), users); err != nil {
		return err
	}
	placed := make([]uint64, len(users))
	for _, country := range demoCountries {
		users = people.Segment(country.segment, country.share, users)
		for i := range users {
			users[i] &^= placed[i]
			placed[i] |= users[i]
		}
		if err := loader.AddBits(rollcall.Segment(country.segment), users); err != nil {
			return err
		}
	}
	return nil
}
