package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

// Configure implements [api.Database].
func (c *Client) Configure(ctx context.Context, change api.SettingsChange) (api.Settings, error) {
	return send[api.Settings](ctx, c, http.MethodPatch, "/config", change)
}

// Track implements [api.Database].
func (c *Client) Track(ctx context.Context, event string, day rollcall.Day, users ...string) (int, error) {
	return c.changeDay(ctx, "/track", event, day, users)
}

// Untrack implements [api.Database].
func (c *Client) Untrack(ctx context.Context, event string, day rollcall.Day, users ...string) (int, error) {
	return c.changeDay(ctx, "/untrack", event, day, users)
}

func (c *Client) changeDay(ctx context.Context, path, event string, day rollcall.Day, users []string) (int, error) {
	result, err := send[api.Changed](ctx, c, http.MethodPost, path, api.TrackRequest{Event: event, Day: day.String(), Users: api.List(users)})
	return result.Changed, err
}

// Save implements [api.Database].
func (c *Client) Save(ctx context.Context, segment, query string, replace bool) (uint64, error) {
	result, err := send[api.Count](ctx, c, http.MethodPost, "/segments", api.SaveRequest{Name: segment, Query: query, Replace: replace})
	return result.Count, err
}

// Forget implements [api.Database].
func (c *Client) Forget(ctx context.Context, user string, o rollcall.ForgetOptions) (rollcall.Forgotten, error) {
	return send[rollcall.Forgotten](ctx, c, http.MethodPost, "/forget", api.ForgetRequest{User: user, Names: o.Names, DryRun: o.DryRun})
}

// Trim implements [api.Database].
func (c *Client) Trim(ctx context.Context, event string, before rollcall.Day) (rollcall.Trimmed, error) {
	trimmed, err := send[api.Trimmed](ctx, c, http.MethodPost, "/trim", api.TrimRequest{Event: event, Before: before.String()})
	return trimmed.Plain(), err
}

// UpdateIndexes implements [api.Database].
func (c *Client) UpdateIndexes(ctx context.Context, events ...string) error {
	if len(events) == 0 {
		return nil
	}
	_, err := send[api.Done](ctx, c, http.MethodPost, "/index", api.IndexRequest{Events: events})
	return err
}

// Repair implements [api.Database].
func (c *Client) Repair(ctx context.Context) error { return c.maintain(ctx, "/repair") }

// Compact implements [api.Database].
func (c *Client) Compact(ctx context.Context) error { return c.maintain(ctx, "/compact") }

func (c *Client) maintain(ctx context.Context, path string) error {
	_, err := do[api.Done](ctx, c, request{method: http.MethodPost, path: path, params: url.Values{}})
	return err
}
