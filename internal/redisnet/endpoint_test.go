package redisnet

import (
	"errors"
	"fmt"
	"testing"
)

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"redis://host":                  `host:6379 "" "" 0 false`,
		"REDIS://host:7000/":            `host:7000 "" "" 0 false`,
		"valkeys://[::1]/3":             `[::1]:6379 "" "" 3 true`,
		"rediss://ada:p%2Fa@ss@host/12": `host:6379 "ada" "p/a@ss" 12 true`,
		"redis://:secret@host":          `host:6379 "" "secret" 0 false`,
		"redis://secret@host":           `host:6379 "" "secret" 0 false`,
	} {
		e, err := Parse(url, "", nil)
		if e.Database == nil {
			e.Database = new(0)
		}
		if got := fmt.Sprintf("%s %q %q %d %v", e.Address, e.user, e.password, *e.Database, e.tls != nil); err != nil || got != want {
			t.Errorf("%s: got %s (error %v), want %s", url, got, err, want)
		}
	}
}

func TestMalformedURLsAreNotQuoted(t *testing.T) {
	for _, url := range []string{
		"redis://:sec/ret@host", "redis://ada:12/ret@host", "redis://ada:12#ret@host", "redis://ada:12?ret@host", "redis://:sec%ret@host",
		"redis:/:secret@host", "redis::secret@host", "redis://", "redis://host:99999", "redis://host/-1", "redis://host?password=secret",
	} {
		if _, err := Parse(url, "", nil); !IsURL(url) || !errors.Is(err, ErrURL) {
			t.Errorf("%s: got %v", url, err)
		}
	}
	if IsURL("redis:2019.csv") || IsURL("redis.csv") {
		t.Error("a file's name was taken for a URL")
	}
}

func TestOldServersAreRefused(t *testing.T) {
	for version, refused := range map[string]bool{"6.2.14": true, "7.0.0": false, "10.1.0": false, "": false} {
		if err := checkServer("host:6379", version, false); (err != nil) != refused {
			t.Errorf("version %q gave %v", version, err)
		}
	}
}
