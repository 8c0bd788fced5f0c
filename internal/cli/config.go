package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

// A setting is one key of the config command.
type setting struct {
	key     string
	isList  bool
	choices []string // for completion
	get     func(api.Settings) []string
	change  func(values []string) api.SettingsChange
}

var settings = []setting{
	{
		key:    "timezone",
		get:    func(s api.Settings) []string { return []string{s.TimeZone} },
		change: func(values []string) api.SettingsChange { return api.SettingsChange{TimeZone: &values[0]} },
	},
	{
		key: "week-start", choices: api.Weekdays,
		get:    func(s api.Settings) []string { return []string{s.WeekStart} },
		change: func(values []string) api.SettingsChange { return api.SettingsChange{WeekStart: &values[0]} },
	},
	{
		key: "ignore-keys", isList: true,
		get:    func(s api.Settings) []string { return s.IgnoreKeys },
		change: func(values []string) api.SettingsChange { return api.SettingsChange{IgnoreKeys: &values} },
	},
}

func (a *app) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config [KEY [VALUE...]]",
		Short: "Show or change the data directory's settings",
		Long: `Show or change the data directory's settings, which all its databases share.

  timezone      gives today, and the day of a Unix time or of a time with an offset;
                changing it moves no stored day
  week-start    the first day of a report's week; login[2019-W03] is always an ISO week
  ignore-keys   glob patterns of keys that only look dated; '' clears the list`,
		Example: `  rollcall config
  rollcall config timezone
  rollcall config timezone Asia/Shanghai
  rollcall config week-start sunday
  rollcall config ignore-keys 'sign:*' 'order:*'`,
		ValidArgsFunction: completeSetting,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.showConfig(cmd.Context(), func(c api.Settings) error { return a.out.table(settingsTable(c)) })
			}
			s, err := findSetting(args[0])
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.showConfig(cmd.Context(), func(c api.Settings) error { return a.out.list("value", listOf(s.get(c))) })
			}
			return a.changeSetting(cmd.Context(), s, args[1:])
		},
	}
}

func settingKeys() (keys []string) {
	for _, s := range settings {
		keys = append(keys, s.key)
	}
	return keys
}

func findSetting(key string) (setting, error) {
	keys := settingKeys()
	if i := slices.Index(keys, key); i >= 0 {
		return settings[i], nil
	}
	return setting{}, fmt.Errorf("there is no setting %q: the settings are %s", key, strings.Join(keys, ", "))
}

func (a *app) showConfig(ctx context.Context, show func(api.Settings) error) error {
	var config api.Settings
	if err := a.useExisting(ctx, func(db api.Database) error { config = db.Settings(); return nil }); err != nil {
		return err
	}
	return show(config)
}

// settingsTable has a row for each value, and one for a setting that has none.
func settingsTable(config api.Settings) *table.Table {
	t := table.New(table.TextColumn("key"), table.TextColumn("value"))
	for _, s := range settings {
		values := s.get(config)
		if len(values) == 0 {
			t.Add(table.Text(s.key), table.Cell{})
		}
		for _, value := range values {
			t.Add(table.Text(s.key), table.Text(value))
		}
	}
	return t
}

func (a *app) changeSetting(ctx context.Context, s setting, values []string) error {
	if !s.isList && len(values) > 1 {
		return fmt.Errorf("%s takes one value, but got %d", s.key, len(values))
	}
	change := s.change(values)
	// A bad value is found before a directory is made for it.
	if _, err := change.Apply(rollcall.Config{}); err != nil {
		return err
	}
	return a.useOrCreate(ctx, func(db api.Database) error {
		_, err := db.Configure(ctx, change)
		return err
	})
}
