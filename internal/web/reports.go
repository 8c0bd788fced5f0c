package web

import (
	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

func (s *Server) addReports() {
	report := func(id, summary string) endpoint {
		return endpoint{route: "GET /" + id, id: id, summary: summary, cost: heavy}
	}
	handleRows(s, report("series", "Count the users of each day, week or month"), table.Series,
		func(c *call, p *api.SeriesParams) (rollcall.Series, error) {
			return c.db.Series(c.ctx, p.Q, rollcall.SeriesOptions{Per: p.Per, Rolling: p.Rolling, Where: p.Where, By: p.By, Limit: p.Limit})
		})
	handleRows(s, report("retention", "Follow each period's cohort, and count who came back"), table.Retention,
		func(c *call, p *api.RetentionParams) (rollcall.Retention, error) {
			return c.db.Retention(c.ctx, p.Q, rollcall.RetentionOptions{
				Per: p.Per, Cohort: p.Cohort, Return: p.Return, Unbounded: p.Unbounded, Periods: p.Periods, Where: p.Where,
			})
		})
	handleRows(s, report("lifecycle", "Count who is new, stayed, came back or left in each period"), table.Lifecycle,
		func(c *call, p *api.Periodic) (rollcall.Lifecycle, error) {
			return c.db.Lifecycle(c.ctx, p.Q, rollcall.LifecycleOptions{Per: p.Per, Where: p.Where})
		})
	handleRows(s, report("stickiness", "Count users by how many days they were active"), table.Stickiness,
		func(c *call, p *api.Report) (rollcall.Stickiness, error) {
			return c.db.Stickiness(c.ctx, p.Q, rollcall.StickinessOptions{Where: p.Where})
		})
	handleRows(s, report("funnel", "Count how far users got through some steps"), table.Funnel,
		func(c *call, p *api.FunnelParams) (rollcall.Funnel, error) {
			return c.db.Funnel(c.ctx, p.Q, rollcall.FunnelOptions{Steps: p.Steps, Within: &p.Within, Where: p.Where})
		})
	handleRows(s, report("user", "Show one user's active days and streaks"), table.User,
		func(c *call, p *api.UserParams) (rollcall.User, error) { return c.db.User(c.ctx, p.ID, p.Q) })
	handleRows(s, report("uv", "Estimate unique visitors from HyperLogLogs"), table.UV,
		func(c *call, p *api.UVParams) (rollcall.UV, error) { return c.db.UV(c.ctx, p.Q...) })
}
