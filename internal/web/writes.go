package web

import (
	"cmp"
	"context"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

var errNoUsers = badRequest(`the body has no "users"`)

func (s *Server) addWrites() {
	handleBody(s, endpoint{route: "POST /track", id: "track", summary: "Record that users did an event on a day", needs: writer},
		changeDay((*rollcall.DB).Track))
	handleBody(s, endpoint{route: "POST /untrack", id: "untrack", summary: "Take users out of an event's day", needs: writer},
		changeDay((*rollcall.DB).Untrack))

	handleBody(s, endpoint{route: "POST /segments", id: "save", summary: "Store the users of a query as a segment", needs: writer, cost: heavy},
		func(c *call, r *api.SaveRequest) (api.Count, error) {
			users, err := c.db.Save(c.ctx, r.Name, r.Query, r.Replace)
			return api.Count{Count: users}, err
		})
	handleBody(s, endpoint{route: "POST /segments/add", id: "add", summary: "Put users in a segment", needs: writer},
		changeSegment((*rollcall.DB).AddToSegment))
	handleBody(s, endpoint{route: "POST /segments/remove", id: "remove", summary: "Take users out of a segment", needs: writer},
		changeSegment((*rollcall.DB).RemoveFromSegment))
	handle(s, endpoint{route: "DELETE /segments", id: "drop", summary: "Delete a segment", needs: writer},
		func(c *call, p *api.SegmentParams) (api.Dropped, error) {
			dropped, err := c.db.DropSegment(c.ctx, p.Name)
			return api.Dropped{Dropped: dropped}, err
		})

	handleBody(s, endpoint{route: "POST /forget", id: "forget", summary: "Erase a user", needs: writer, cost: long},
		func(c *call, r *api.ForgetRequest) (rollcall.Forgotten, error) {
			f, err := c.db.Forget(c.ctx, r.User, rollcall.ForgetOptions{Names: r.Names, DryRun: r.DryRun})
			f.Erased, f.Left = api.List(f.Erased), api.List(f.Left)
			return f, err
		})
	handleBody(s, endpoint{route: "POST /trim", id: "trim", summary: "Drop an event's old days", needs: writer, cost: long}, trim)
}

func changeDay(change func(*rollcall.DB, context.Context, string, rollcall.Day, ...string) (int, error)) func(*call, *api.TrackRequest) (api.Changed, error) {
	return func(c *call, r *api.TrackRequest) (result api.Changed, _ error) {
		day, err := c.db.ParseDay(cmp.Or(r.Day, "today"))
		if err != nil {
			return result, badRequest("day: %v", err)
		}
		if r.Users == nil {
			return result, errNoUsers
		}
		result.Changed, err = change(c.db.DB, c.ctx, r.Event, day, r.Users...)
		return result, err
	}
}

func changeSegment(change func(*rollcall.DB, context.Context, string, ...string) (int, error)) func(*call, *api.MembersRequest) (api.Changed, error) {
	return func(c *call, r *api.MembersRequest) (result api.Changed, err error) {
		if r.Users == nil {
			return result, errNoUsers
		}
		result.Changed, err = change(c.db.DB, c.ctx, r.Name, r.Users...)
		return result, err
	}
}

func trim(c *call, r *api.TrimRequest) (api.Trimmed, error) {
	before, err := c.db.ParseDay(r.Before)
	if err != nil {
		return api.Trimmed{}, badRequest("before: %v", err)
	}
	trimmed, err := c.db.Trim(c.ctx, r.Event, before)
	return api.TrimmedOf(trimmed), err
}
