package server

import (
	"context"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/store"
)

func rollcallCommands() []command {
	return []command{
		{"rc.track", -4, write, noKeys, track((*rollcall.DB).Track)},
		{"rc.untrack", -4, write, noKeys, track((*rollcall.DB).Untrack)},
		{"rc.count", 2, 0, noKeys, withDatabase(countUsers)},
		{"rc.has", 3, 0, noKeys, withDatabase(hasUser)},
		{"rc.users", -3, 0, noKeys, withDatabase(listUsers)},
		{"rc.store", 3, write, oneKey, withDatabase(storeUsers)},
	}
}

func track(change func(*rollcall.DB, context.Context, string, rollcall.Day, ...string) (int, error)) func(*call) error {
	return func(c *call) error {
		s := c.client.server
		db := s.db.Through(store.Within(c.writer), c.db)
		day, err := db.ParseDay(c.key(2))
		if err != nil {
			return err
		}
		// It is quick, and shutting down lets quick commands finish.
		changed, err := change(db, context.Background(), c.key(1), day, c.keys(c.args[3:])...)
		return c.replyInt(int64(changed), err)
	}
}

// withDatabase runs a command on the public API, where it holds nobody up.
func withDatabase(run func(context.Context, *call, *rollcall.DB) error) func(*call) error {
	return func(c *call) error {
		s := c.client.server
		return c.later(func(t store.Transactor) error { return run(s.ctx, c, s.db.Through(t, c.db)) })
	}
}

func countUsers(ctx context.Context, c *call, db *rollcall.DB) error {
	return c.replyCount(db.Count(ctx, c.key(1)))
}

func hasUser(ctx context.Context, c *call, db *rollcall.DB) error {
	return c.replyFlag(db.Has(ctx, c.key(1), c.key(2)))
}

// maxUsersPage bounds one reply of RC.USERS, whose COUNT is a hint.
const maxUsersPage = 1_000_000

func listUsers(ctx context.Context, c *call, db *rollcall.DB) error {
	o, err := parseScan(c.args[2:], false)
	if err != nil {
		return err
	}
	users, next, err := db.UsersPage(ctx, c.key(1), o.cursor, int(min(o.count, maxUsersPage)))
	if err != nil {
		return err
	}
	return c.replyPage(users, next)
}

func storeUsers(ctx context.Context, c *call, db *rollcall.DB) error {
	return c.replyCount(db.Save(ctx, c.key(1), c.key(2), true))
}
