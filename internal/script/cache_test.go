package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func loadNumber(t *testing.T, c *Cache, n int, pinned bool) *Script {
	t.Helper()
	s, err := c.Load(fmt.Appendf(nil, "return %04d", n), pinned)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCacheEvictsLeastRecentlyUsed(t *testing.T) {
	c := NewCache()
	pinned, used, unused := loadNumber(t, c, 0, false), loadNumber(t, c, 1, false), loadNumber(t, c, 2, false)
	if loadNumber(t, c, 0, true) != pinned {
		t.Error("pinning compiled the script again")
	}
	for n := 3; n < 2*maxUnpinned; n++ {
		loadNumber(t, c, n, false)
		c.Get(used.SHA)
	}
	if c.Get(strings.ToUpper(pinned.SHA)) != pinned || c.Get(used.SHA) != used || c.Get(unused.SHA) != nil || c.Len() != maxUnpinned+1 {
		t.Errorf("the wrong %d scripts were kept", c.Len())
	}
	if c.Flush(); c.Len() != 0 || c.Get(pinned.SHA) != nil {
		t.Error("a script outlived Flush")
	}
}

func TestCacheBoundsBytes(t *testing.T) {
	c := NewCache()
	c.maxBytes = 2 * loadNumber(t, c, 0, false).size
	loadNumber(t, c, 1, true)
	loadNumber(t, c, 2, true)
	if _, err := c.Load([]byte("return 3"), true); !errors.Is(err, errCacheFull) || c.Len() != 2 {
		t.Errorf("got %v, with %d scripts", err, c.Len())
	}
	c.Flush()
	loadNumber(t, c, 3, true)
}

func TestNoWritesFlag(t *testing.T) {
	for source, want := range map[string]bool{
		"return 1":                                    false,
		"#!lua flags=allow-oom\nreturn 1":             false,
		"#!lua flags=allow-oom,no-writes\r\nreturn 1": true,
	} {
		if got := load(t, source).NoWrites; got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	var constants strings.Builder
	for n := range 20000 {
		constants.WriteString("f(" + strconv.Itoa(n) + ")")
	}
	for source, want := range map[string]string{
		"\nreturn +":                     "2: syntax error near '+'",
		"if x then\n":                    "2: syntax error near '<eof>'",
		"\x1bLuaQ":                       "1: Invalid token",
		"break":                          "1: no loop to break",
		"::top:: goto top":               "1: Lua 5.1 has no goto",
		strings.Repeat(" ", maxSource+1): "1: script is longer than",
		constants.String():               "1: chunk has too many constants",

		"return " + strings.Repeat("not ", 1e5) + "1":                   "1: chunk has too many syntax levels",
		"return " + strings.Repeat("{", 1e4) + strings.Repeat("}", 1e4): "1: chunk has too many syntax levels",
		strings.Repeat("f(function() end)", 3000):                       "1: chunk has too many functions",
		"return x" + strings.Repeat("..x", 1000):                        "0: register overflow",
	} {
		_, err := NewCache().Load([]byte(source), false)
		if want = "ERR Error compiling script (new function): user_script:" + want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}
