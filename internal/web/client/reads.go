package client

import (
	"context"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

// ParseDay takes today from the server.
func (c *Client) ParseDay(text string) (rollcall.Day, error) {
	return api.ParseDay(text, c.status.Today)
}

// Settings implements [api.Database].
func (c *Client) Settings() api.Settings { return c.status.Settings }

// Count implements [api.Database].
func (c *Client) Count(ctx context.Context, query string) (uint64, error) {
	result, err := get[api.Count](ctx, c, "/count", api.Query{Q: query})
	return result.Count, err
}

// UV implements [api.Database].
func (c *Client) UV(ctx context.Context, subjects ...string) (rollcall.UV, error) {
	return get[rollcall.UV](ctx, c, "/uv", api.UVParams{Q: subjects})
}

// User implements [api.Database].
func (c *Client) User(ctx context.Context, id, subject string) (rollcall.User, error) {
	return get[rollcall.User](ctx, c, "/user", api.UserParams{ID: id, Q: subject})
}

func periodic(subject, where string, per rollcall.Per) api.Periodic {
	return api.Periodic{Report: api.Report{Q: subject, Where: where}, Per: per}
}

// Series implements [api.Database].
func (c *Client) Series(ctx context.Context, subject string, o rollcall.SeriesOptions) (rollcall.Series, error) {
	return get[rollcall.Series](ctx, c, "/series", api.SeriesParams{Periodic: periodic(subject, o.Where, o.Per), Rolling: o.Rolling, By: o.By, Limit: o.Limit})
}

// Retention implements [api.Database].
func (c *Client) Retention(ctx context.Context, subject string, o rollcall.RetentionOptions) (rollcall.Retention, error) {
	return get[rollcall.Retention](ctx, c, "/retention", api.RetentionParams{
		Periodic: periodic(subject, o.Where, o.Per), Return: o.Return, Cohort: o.Cohort, Unbounded: o.Unbounded, Periods: o.Periods,
	})
}

// Lifecycle implements [api.Database].
func (c *Client) Lifecycle(ctx context.Context, subject string, o rollcall.LifecycleOptions) (rollcall.Lifecycle, error) {
	return get[rollcall.Lifecycle](ctx, c, "/lifecycle", periodic(subject, o.Where, o.Per))
}

// Stickiness implements [api.Database].
func (c *Client) Stickiness(ctx context.Context, subject string, o rollcall.StickinessOptions) (rollcall.Stickiness, error) {
	return get[rollcall.Stickiness](ctx, c, "/stickiness", api.Report{Q: subject, Where: o.Where})
}

// Funnel implements [api.Database].
func (c *Client) Funnel(ctx context.Context, subject string, o rollcall.FunnelOptions) (rollcall.Funnel, error) {
	params := api.FunnelParams{Report: api.Report{Q: subject, Where: o.Where}, Steps: o.Steps, Within: rollcall.DefaultWithin}
	if o.Within != nil {
		params.Within = *o.Within
	}
	return get[rollcall.Funnel](ctx, c, "/funnel", params)
}

// EventsPage implements [api.Database].
func (c *Client) EventsPage(ctx context.Context, offset, limit int) ([]rollcall.EventInfo, int, error) {
	names, err := get[api.Names](ctx, c, "/events", api.NamesParams{Offset: offset, Limit: limit})
	return names.Page(), names.Total, err
}

// Memory implements [api.Database].
func (c *Client) Memory(ctx context.Context, pattern string, limit int) (rollcall.Memory, error) {
	return get[rollcall.Memory](ctx, c, "/memory", api.MemoryParams{Pattern: pattern, Limit: limit})
}

// Check implements [api.Database].
func (c *Client) Check(ctx context.Context) ([]string, error) {
	checked, err := get[api.Checked](ctx, c, "/check", struct{}{})
	return checked.Faults, err
}
