package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall"
)

// Weekdays are the values of the setting week-start, in the order of [time.Weekday].
var Weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

// Settings are a [rollcall.Config] by name.
type Settings struct {
	TimeZone   string   `json:"timezone" example:"Asia/Shanghai"`
	WeekStart  string   `json:"week_start" example:"monday"`
	IgnoreKeys []string `json:"ignore_keys" doc:"Glob patterns of keys that only look dated"`
}

// SettingsOf names the values of a configuration.
func SettingsOf(c rollcall.Config) Settings {
	return Settings{c.TimeZone.String(), Weekdays[c.WeekStart], List(c.IgnoreKeys)}
}

// A SettingsChange has the settings to change, and leaves the others.
type SettingsChange struct {
	TimeZone   *string   `json:"timezone,omitempty"`
	WeekStart  *string   `json:"week_start,omitempty"`
	IgnoreKeys *[]string `json:"ignore_keys,omitempty"`
}

// Apply changes c, unless a value is bad.
func (change SettingsChange) Apply(c rollcall.Config) (rollcall.Config, error) {
	if name := change.TimeZone; name != nil {
		zone, err := time.LoadLocation(*name)
		if err != nil || *name == "" || zone == time.Local {
			return c, fmt.Errorf("unknown time zone %q: give an IANA name such as Asia/Shanghai or UTC", *name)
		}
		c.TimeZone = zone
	}
	if name := change.WeekStart; name != nil {
		day := slices.Index(Weekdays, strings.ToLower(*name))
		if day < 0 {
			return c, fmt.Errorf("%q is not a day of the week: give one such as monday or sunday", *name)
		}
		c.WeekStart = time.Weekday(day)
	}
	if change.IgnoreKeys != nil {
		c.IgnoreKeys = slices.DeleteFunc(slices.Clone(*change.IgnoreKeys), func(pattern string) bool { return pattern == "" })
	}
	return c, nil
}
