package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
)

// A setting is one key of the config command.
type setting struct {
	key     string
	isList  bool
	choices []string // for completion
	get     func(rollcall.Config) []string
	// parse checks the values before the database is opened.
	parse func(values []string) (apply func(*rollcall.Config), err error)
}

var weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

var settings = []setting{
	{
		key: "timezone", parse: parseTimeZone,
		get: func(c rollcall.Config) []string { return []string{c.TimeZone.String()} },
	},
	{
		key: "week-start", parse: parseWeekStart, choices: weekdays,
		get: func(c rollcall.Config) []string { return []string{weekdays[c.WeekStart]} },
	},
	{
		key: "ignore-keys", parse: parseIgnoreKeys, isList: true,
		get: func(c rollcall.Config) []string { return c.IgnoreKeys },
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
				return a.showConfig(cmd.Context(), func(c rollcall.Config) error { return a.out.table(settingsTable(c)) })
			}
			s, err := findSetting(args[0])
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.showConfig(cmd.Context(), func(c rollcall.Config) error { return a.out.list("value", listOf(s.get(c))) })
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

func (a *app) showConfig(ctx context.Context, show func(rollcall.Config) error) error {
	var config rollcall.Config
	if err := a.useExisting(ctx, func(db *rollcall.DB) error { config = db.Config(); return nil }); err != nil {
		return err
	}
	return show(config)
}

// settingsTable has a row for each value, and one for a setting that has none.
func settingsTable(config rollcall.Config) *table.Table {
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
	apply, err := s.parse(values)
	if err != nil {
		return err
	}
	return a.useOrCreate(ctx, func(db *rollcall.DB) error {
		config := db.Config()
		apply(&config)
		return db.SetConfig(config)
	})
}

func parseTimeZone(values []string) (func(*rollcall.Config), error) {
	zone, err := time.LoadLocation(values[0])
	if err != nil || values[0] == "" || zone == time.Local {
		return nil, fmt.Errorf("unknown time zone %q: give an IANA name such as Asia/Shanghai or UTC", values[0])
	}
	return func(c *rollcall.Config) { c.TimeZone = zone }, nil
}

func parseWeekStart(values []string) (func(*rollcall.Config), error) {
	day := slices.Index(weekdays, strings.ToLower(values[0]))
	if day < 0 {
		return nil, fmt.Errorf("%q is not a day of the week: give one such as monday or sunday", values[0])
	}
	return func(c *rollcall.Config) { c.WeekStart = time.Weekday(day) }, nil
}

func parseIgnoreKeys(values []string) (func(*rollcall.Config), error) {
	patterns := slices.DeleteFunc(values, func(pattern string) bool { return pattern == "" })
	return func(c *rollcall.Config) { c.IgnoreKeys = patterns }, nil
}
