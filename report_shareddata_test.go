//go:build shareddata

package rollcall

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// importSample reads a public data set, whose answers were computed with DuckDB.
// The files belong to their authors, so they are not in the repository.
func importSample(t *testing.T, name string, opts ImportOptions) *DB {
	file, err := os.Open(filepath.Join(os.Getenv("ROLLCALL_SAMPLE_DATA"), name))
	if err != nil {
		t.Fatalf("set ROLLCALL_SAMPLE_DATA to the sample files' directory, absolute or from the module's root: %v", err)
	}
	defer func() { must(t, file.Close()) }()
	db := newFixture(t, 1<<30).db
	_, err = db.Import(t.Context(), file, name, opts)
	must(t, err)
	return db
}

func TestSampleReportsOfRelaxLogins(t *testing.T) {
	ctx, db := t.Context(), importSample(t, "relax-logins.csv", ImportOptions{Event: "login"})

	lifecycle, err := db.Lifecycle(ctx, "login[2014-01..2014-03]", LifecycleOptions{Per: PerMonth})
	must(t, err)
	var stages []Stages[uint64]
	for _, row := range lifecycle.Rows {
		stages = append(stages, row.Stages)
	}
	requireSame(t, "lifecycle", fmt.Sprint(stages), "[{440 1073 10 329} {410 1150 9 373} {527 1196 15 373}]")

	for unbounded, want := range map[bool][]uint64{false: {440, 118, 95, 86}, true: {440, 124, 96, 86}} {
		retention, err := db.Retention(ctx, "login[2014-01]", RetentionOptions{Per: PerMonth, Periods: 3, Unbounded: unbounded})
		must(t, err)
		var users []uint64
		for _, row := range retention.Rows {
			users = append(users, row.Users)
		}
		requireSame(t, "retention", users, want)
	}

	stickiness, err := db.Stickiness(ctx, "login[2014-03-03..2014-03-09]", StickinessOptions{})
	must(t, err)
	var users []uint64
	for _, row := range stickiness.Rows {
		users = append(users, row.Users)
	}
	requireSame(t, "stickiness", users, []uint64{337, 165, 162, 138, 98, 100, 169})

	user, err := db.User(ctx, "10", "")
	must(t, err)
	row := user.Rows[0]
	requireSame(t, "user", fmt.Sprint(row.ActiveDays, row.First, row.Last, row.LongestStreak), "284 2013-01-16 2014-06-03 52")
}

func TestSampleFunnelOfTaobao(t *testing.T) {
	db := importSample(t, "taobao.csv", ImportOptions{User: "1", Time: "5", EventColumn: "4"})
	funnel, err := db.Funnel(t.Context(), "pv[2017-11-25..2017-11-27]", FunnelOptions{Steps: []string{"cart", "buy"}, Within: new(2)})
	must(t, err)
	requireSame(t, "funnel", funnelUsers(funnel), []uint64{95, 53, 20})
}
