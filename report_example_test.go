package rollcall_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall"
)

// openShop has four days of a small shop, from Monday 2019-01-07.
func openShop() (db *rollcall.DB, remove func()) {
	db, remove = openTemporary()
	monday, err := rollcall.ParseDay("2019-01-07")
	check(err)
	for event, days := range map[string][]string{
		"login": {"ada bob cy", "ada dee", "ada bob dee", "ada"},
		"cart":  {"ada", "dee", "bob"},
		"buy":   {"bob", "ada"},
	} {
		for i, users := range days {
			_, err := db.Track(context.Background(), event, monday+rollcall.Day(i), strings.Fields(users)...)
			check(err)
		}
	}
	return db, remove
}

func ExampleDB_Series() {
	db, remove := openShop()
	defer remove()

	series, err := db.Series(context.Background(), "login", rollcall.SeriesOptions{Rolling: 2})
	check(err)
	for _, row := range series.Rows {
		fmt.Println(row.Period, row.Users, row.Complete, row.Query)
	}
	// Output:
	// 2019-01-07 3 false login[2019-01-06..2019-01-07]
	// 2019-01-08 4 true login[2019-01-07..2019-01-08]
	// 2019-01-09 3 true login[2019-01-08..2019-01-09]
	// 2019-01-10 3 true login[2019-01-09..2019-01-10]
}

func ExampleDB_Retention() {
	db, remove := openShop()
	defer remove()

	retention, err := db.Retention(context.Background(), "login[2019-01-07]", rollcall.RetentionOptions{Periods: 2})
	check(err)
	for _, row := range retention.Rows {
		fmt.Printf("day %d: %d of %d\n", row.Offset, row.Users, row.Size)
	}
	for user, err := range db.Users(context.Background(), retention.Rows[1].Query) {
		check(err)
		fmt.Println(user, "came back the next day")
	}
	// Output:
	// day 0: 3 of 3
	// day 1: 1 of 3
	// day 2: 2 of 3
	// ada came back the next day
}

func ExampleDB_Lifecycle() {
	db, remove := openShop()
	defer remove()

	lifecycle, err := db.Lifecycle(context.Background(), "login[2019-01-08..2019-01-09]", rollcall.LifecycleOptions{})
	check(err)
	for _, row := range lifecycle.Rows {
		fmt.Printf("%v %+v\n", row.Period, row.Stages)
	}
	// Output:
	// 2019-01-08 {New:1 Returning:1 Resurrected:0 Dormant:2}
	// 2019-01-09 {New:0 Returning:2 Resurrected:1 Dormant:0}
}

func ExampleDB_Stickiness() {
	db, remove := openShop()
	defer remove()

	stickiness, err := db.Stickiness(context.Background(), "login", rollcall.StickinessOptions{Where: "not buy[..]"})
	check(err)
	for _, row := range stickiness.Rows {
		fmt.Println(row.Days, row.Users)
	}
	// Output:
	// 1 1
	// 2 1
	// 3 0
	// 4 0
}

func ExampleDB_Funnel() {
	db, remove := openShop()
	defer remove()

	funnel, err := db.Funnel(context.Background(), "login", rollcall.FunnelOptions{Steps: []string{"cart", "buy"}, Within: new(2)})
	check(err)
	for _, row := range funnel.Rows {
		fmt.Println(row.Step, row.Event, row.Users, row.Rate)
	}
	// Output:
	// 1 login 4 1
	// 2 cart 3 0.75
	// 3 buy 1 0.25
}

func ExampleDB_User() {
	db, remove := openShop()
	defer remove()

	user, err := db.User(context.Background(), "dee", "")
	check(err)
	for _, row := range user.Rows {
		fmt.Println(row.Event, row.Days, row.LongestStreak)
	}
	// Output:
	// cart [2019-01-08] 1
	// login [2019-01-08 2019-01-09] 2
}
