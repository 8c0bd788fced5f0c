package web

import (
	"strconv"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/table"
)

func (s *Server) addQueries() {
	register(s, endpoint{route: "GET /count", id: "count", summary: "Count the users that a query describes"}, count)
	register(s, endpoint{route: "GET /has", id: "has", summary: "Say whether a user is among those of a query"}, has)
	handle(s, endpoint{route: "GET /users", id: "users", summary: "List a page of the users that a query describes", cost: heavy}, usersPage)

	namesTable := func(n api.Names) *table.Table { return table.Events(n.Page()) }
	handleRows(s, endpoint{route: "GET /events", id: "events", summary: "List the events, segments and UV names, largest first", cost: heavy},
		namesTable, func(c *call, p *api.EventsParams) (api.Names, error) { return names(c, p.Kind, p.NamesParams) })
	handleRows(s, endpoint{route: "GET /segments", id: "segments", summary: "List the segments, largest first", cost: heavy},
		namesTable, func(c *call, p *api.NamesParams) (api.Names, error) { return names(c, rollcall.KindSegment, *p) })
	handleRows(s, endpoint{route: "GET /memory", id: "memory", summary: "Measure keys, beside what Redis would need", cost: heavy},
		table.Memory, func(c *call, p *api.MemoryParams) (rollcall.Memory, error) {
			memory, err := c.db.Memory(c.ctx, p.Pattern, p.Limit)
			memory.Largest = api.List(memory.Largest)
			return memory, err
		})
}

func count(c *call, p *api.Query) (api.Count, error) {
	if err := c.admit(costOfCount(p.Q)); err != nil {
		return api.Count{}, err
	}
	users, err := c.db.Count(c.ctx, p.Q)
	return api.Count{Count: users}, err
}

// costOfCount keeps a plain window, which is one look at an index, from queueing behind real work.
func costOfCount(query string) cost {
	if e, err := syntax.Parse(query); err != nil || e.Op == syntax.Any || e.Op == syntax.First {
		return quick
	}
	return heavy
}

// maxQuickHas is the longest query in which looking for one user is sure to be little work.
const maxQuickHas = 256

func has(c *call, p *api.HasParams) (result api.Has, err error) {
	cost := quick
	if len(p.Q) > maxQuickHas {
		cost = heavy
	}
	if err = c.admit(cost); err == nil {
		result.Has, err = c.db.Has(c.ctx, p.Q, p.User)
	}
	return result, err
}

func usersPage(c *call, p *api.UsersParams) (page api.UsersPage, _ error) {
	users, next, err := c.db.UsersPage(c.ctx, p.Q, p.Cursor, p.Limit)
	if page.Users = api.List(users); next != 0 {
		page.Next = strconv.FormatUint(next, 10)
	}
	return page, err
}

func names(c *call, kind rollcall.Kind, p api.NamesParams) (api.Names, error) {
	page, total, err := c.db.KindPage(c.ctx, kind, p.Offset, p.Limit)
	return api.NamesOf(page, total), err
}
