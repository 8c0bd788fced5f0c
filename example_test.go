package rollcall_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/rollcall/rollcall"
)

// openTemporary gives each example a database of its own.
func openTemporary() (db *rollcall.DB, remove func()) {
	dir, err := os.MkdirTemp("", "rollcall")
	check(err)
	db, err = rollcall.Open(dir, rollcall.Options{})
	check(err)
	return db, func() { check(errors.Join(db.Close(), os.RemoveAll(dir))) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	db, remove := openTemporary()
	defer remove()

	monday, err := rollcall.ParseDay("2019-01-07")
	check(err)
	_, err = db.Track(ctx, "login", monday, "1", "2", "ada@example.com")
	check(err)
	_, err = db.Track(ctx, "login", monday+1, "2", "3")
	check(err)

	for _, query := range []string{"login[2019-W02]", "every(login[2019-01-07..2019-01-08])"} {
		users, err := db.Count(ctx, query)
		check(err)
		fmt.Println(query, users)
	}
	// Output:
	// login[2019-W02] 4
	// every(login[2019-01-07..2019-01-08]) 1
}

func ExampleDB_Import() {
	ctx := context.Background()
	db, remove := openTemporary()
	defer remove()

	file := strings.NewReader(`user_id,timestamp,country
7,2019-01-01 08:00:00,fr
8,2019-01-01 09:30:00,cn
7,2019-02-03 21:15:00,fr
`)
	summary, err := db.Import(ctx, file, "logins.csv", rollcall.ImportOptions{Event: "login", Segments: []string{"country"}})
	check(err)
	fmt.Println(summary.Rows, "rows,", summary.Users, "users,", summary.FirstDay, "to", summary.LastDay)

	users, err := db.Count(ctx, "login[2019-01] and not country:fr")
	check(err)
	fmt.Println(users)
	// Output:
	// 3 rows, 2 users, 2019-01-01 to 2019-02-03
	// 1
}

func ExampleDB_Users() {
	ctx := context.Background()
	db, remove := openTemporary()
	defer remove()

	_, err := db.Track(ctx, "login", db.Today(), "ada", "42", "007")
	check(err)
	for user, err := range db.Users(ctx, "login[last 7d]") {
		check(err)
		fmt.Println(user)
	}
	// Output:
	// 42
	// ada
	// 007
}

func ExampleLoader() {
	ctx := context.Background()
	db, remove := openTemporary()
	defer remove()

	loader := db.NewLoader()
	defer loader.Discard()
	check(loader.AddIDs(rollcall.EventDay("login", db.Today()), 1, 2, 3))
	check(loader.AddBits(rollcall.Segment("vip"), []uint64{0b0110}))
	loaded, err := loader.Commit(ctx)
	check(err)
	check(db.UpdateIndexes(ctx, loaded.Events...))

	users, err := db.Count(ctx, "login[..] and vip")
	check(err)
	fmt.Println(users)
	// Output: 2
}

func ExampleQueryError() {
	ctx := context.Background()
	db, remove := openTemporary()
	defer remove()

	_, err := db.Track(ctx, "login", db.Today(), "1")
	check(err)
	_, err = db.Count(ctx, "login[..] and not logn[today]")
	if fault, ok := errors.AsType[*rollcall.QueryError](err); ok {
		fmt.Println(fault)
		fmt.Println(fault.Caret())
	}
	// Output:
	// column 19: there is no event named "logn"; the nearest name is login
	// login[..] and not logn[today]
	//                   ^
}
