package rollcall_test

import (
	"context"
	"fmt"

	"github.com/rollcall/rollcall"
)

func ExampleDB_UV() {
	db, remove := openShop()
	defer remove()

	// Redis clients fill HyperLogLogs, as with PFADD uv:home:2019-01-07 203.0.113.9. An event is counted exactly.
	_, err := db.UV(context.Background(), "login[2019-01-07]")
	fmt.Println(err)
	// Output:
	// key "login:2019-01-07" is a set of users, not a HyperLogLog: count it exactly with count
}

func ExampleDB_Memory() {
	db, remove := openShop()
	defer remove()

	memory, err := db.Memory(context.Background(), "login:*", 1)
	check(err)
	fmt.Println(memory.Largest[0].Key, "is the largest of", memory.Keys)
	// Output:
	// login:2019-01-07 is the largest of 4
}

func ExampleDB_Forget() {
	db, remove := openShop()
	defer remove()

	forgotten, err := db.Forget(context.Background(), "dee", rollcall.ForgetOptions{})
	check(err)
	for _, trace := range forgotten.Erased {
		fmt.Println(trace.Name, trace.Keys)
	}
	fmt.Println("id erased:", forgotten.IDErased)
	// Output:
	// cart 1
	// login 2
	// id erased: true
}

func ExampleDB_Trim() {
	ctx := context.Background()
	db, remove := openShop()
	defer remove()

	wednesday, err := rollcall.ParseDay("2019-01-09")
	check(err)
	trimmed, err := db.Trim(ctx, "login", wednesday)
	check(err)
	newcomers, err := db.Count(ctx, "first(login[2019-01-09])")
	check(err)
	fmt.Println(trimmed.Days, "days dropped, and still", newcomers, "new users on Wednesday")
	// Output:
	// 2 days dropped, and still 0 new users on Wednesday
}
