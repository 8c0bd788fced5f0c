package web

import (
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
)

func (s *Server) addAdministration() {
	handle(s, endpoint{route: "GET /status", id: "status", summary: "Describe the server and the database"}, status)
	handle(s, endpoint{route: "GET /config", id: "config", summary: "Show the settings, which all databases share"},
		func(c *call, _ *noParams) (api.Settings, error) { return c.db.Settings(), nil })
	handleBody(s, endpoint{route: "PATCH /config", id: "configure", summary: "Change some settings", needs: writer},
		func(c *call, change *api.SettingsChange) (api.Settings, error) { return c.db.Configure(c.ctx, *change) })

	handle(s, endpoint{route: "GET /check", id: "check", summary: "Verify the stored data and its indexes", cost: long},
		func(c *call, _ *noParams) (api.Checked, error) {
			faults, err := c.db.Check(c.ctx)
			return api.Checked{Faults: api.List(faults)}, err
		})
	handle(s, endpoint{route: "POST /repair", id: "repair", summary: "Build every index again", needs: writer, cost: long},
		func(c *call, _ *noParams) (api.Done, error) { return api.Done{}, c.db.Repair(c.ctx) })
	handle(s, endpoint{route: "POST /compact", id: "compact", summary: "Give unused disk space back now", needs: writer, cost: long},
		func(c *call, _ *noParams) (api.Done, error) { return api.Done{}, c.db.Compact(c.ctx) })
	handleBody(s, endpoint{route: "POST /index", id: "index", summary: "Wait until some events' indexes have caught up", needs: writer, cost: long},
		func(c *call, r *api.IndexRequest) (api.Done, error) {
			return api.Done{}, c.db.UpdateIndexes(c.ctx, r.Events...)
		})
}

func status(c *call, _ *noParams) (api.Status, error) {
	keys, err := c.db.Keys()
	return api.Status{
		Version: c.server.Version, Settings: c.db.Settings(), Today: c.db.Today(),
		Database: c.database, Keys: keys, Empty: keys == 0, ReadOnly: c.level < access.Write,
	}, err
}
