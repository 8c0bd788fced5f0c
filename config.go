package rollcall

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // A directory's zone must load on a machine that has no zone files.

	"github.com/thlib/go-timezone-local/tzlocal"

	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// Config is the settings of a data directory, which all its databases share.
type Config struct {
	// TimeZone gives today, and the day of a Unix time or of a time with an
	// offset. It starts as the system's. Changing it moves no stored day.
	TimeZone *time.Location
	// WeekStart is the first day of a report's week. It starts as Monday.
	WeekStart time.Weekday
	// IgnoreKeys are glob patterns of keys that end in a date by accident, and are not days of an event.
	IgnoreKeys []string
}

// storedConfig is the JSON form of a Config.
type storedConfig struct {
	TimeZone   string       `json:"timezone"`
	WeekStart  time.Weekday `json:"week_start"`
	IgnoreKeys []string     `json:"ignore_keys,omitempty"`
}

var configKey = store.Settings.Key("config")

// Config returns the directory's settings.
func (db *DB) Config() Config {
	c := *db.config.Load()
	c.IgnoreKeys = slices.Clone(c.IgnoreKeys)
	return c
}

// SetConfig replaces the directory's settings. The time zone must have an IANA name.
func (db *DB) SetConfig(c Config) error {
	return db.saveConfig(storedConfig{c.TimeZone.String(), c.WeekStart, slices.Clone(c.IgnoreKeys)})
}

func (sc storedConfig) parse() (*Config, error) {
	zone, err := time.LoadLocation(sc.TimeZone)
	if err != nil || zone == time.Local {
		return nil, fmt.Errorf("unknown time zone %q: give an IANA name such as Asia/Shanghai or UTC", sc.TimeZone)
	}
	if sc.WeekStart < time.Sunday || sc.WeekStart > time.Saturday {
		return nil, fmt.Errorf("%d is not a day of the week", sc.WeekStart)
	}
	return &Config{zone, sc.WeekStart, sc.IgnoreKeys}, nil
}

func (d *directory) saveConfig(sc storedConfig) error {
	if _, err := sc.parse(); err != nil {
		return err
	}
	data, err := json.Marshal(sc)
	if err != nil {
		return err
	}
	if err := d.backend.Update(func(tx store.Writer) error { tx.PutBytes(configKey, store.Bytes, data); return nil }); err != nil {
		return err
	}
	return d.backend.View(d.useStoredConfig)
}

func (d *directory) useStoredConfig(tx store.Reader) error {
	var sc storedConfig
	if err := json.Unmarshal(tx.Bytes(configKey), &sc); err != nil {
		return err
	}
	config, err := sc.parse()
	if err != nil {
		return err
	}
	if old := d.config.Swap(config); old == nil || !slices.Equal(old.IgnoreKeys, config.IgnoreKeys) {
		d.timeline.Ignore(config.IgnoreKeys)
	}
	return nil
}

func (d *directory) loadConfig() error {
	err := d.backend.View(func(tx store.Reader) error {
		if keyspace.IsPartialCopy(tx) {
			return errPartialCopy
		}
		if d.created = tx.Info(configKey).Kind == store.None; d.created {
			return nil
		}
		return d.useStoredConfig(tx)
	})
	if err == nil && d.created {
		err = d.saveConfig(storedConfig{TimeZone: systemZone(), WeekStart: time.Monday})
	}
	return err
}

// configWatcher takes up the settings that another process stores on a cluster.
type configWatcher struct{ *directory }

func (w configWatcher) Changed(change store.Change) {
	if change.Key == configKey || (change.Cleared && change.Key.Space == store.Settings) {
		// If the store cannot be read, it reports a change again once it can.
		go func() { _ = w.backend.View(w.useStoredConfig) }()
	}
}

func (configWatcher) Expiring(store.Writer, store.Key) error { return nil }

// systemZone names the system's zone. Where nothing names one, the clock shows UTC.
func systemZone() string {
	name, _ := tzlocal.RuntimeTZ()
	if _, err := (storedConfig{TimeZone: name}).parse(); err != nil || name == "" {
		return "UTC"
	}
	return name
}
