package rollcall_test

import (
	"bytes"
	"context"
	"fmt"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/store"
)

// pfadd stands for a Redis client, which is what fills HyperLogLogs.
func pfadd(db *rollcall.DB, key, visitors string) {
	keys := db.Keyspace()
	check(keys.Store.Update(func(tx store.Writer) error {
		_, err := keys.In(tx, store.Database(0)).PFAdd(key, bytes.Fields([]byte(visitors)))
		return err
	}))
}

func ExampleDB_UV() {
	db, remove := openTemporary()
	defer remove()
	pfadd(db, "uv:home:2019-01-07", "ada bob")
	pfadd(db, "uv:home:2019-01-08", "ada cy")
	pfadd(db, "uv:cart:2019-01-08", "cy dee")

	uv, err := db.UV(context.Background(), "uv:home[2019-01]", "uv:cart[2019-01]")
	check(err)
	fmt.Println("about", uv.Estimate, "visitors in", uv.Keys, "keys")
	// Output:
	// about 4 visitors in 3 keys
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
