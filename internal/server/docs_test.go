package server_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/server"
)

// sections returns the parts of a page of the documentation by their titles.
func sections(t *testing.T, page string) map[string]string {
	data, err := os.ReadFile("../../docs/" + page)
	must(t, err)
	parts := make(map[string]string)
	for _, part := range strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\n## ")[1:] {
		title, text, _ := strings.Cut(part, "\n")
		parts[title] = text
	}
	return parts
}

func TestDocumentedCommandsAreTheServers(t *testing.T) {
	tables, _, _ := strings.Cut(sections(t, "redis.md")["Commands"], "\nRows are")
	var documented []string
	for _, match := range regexp.MustCompile("[|`] `([A-Z][A-Z._]+(?: [A-Z]+)?)").FindAllStringSubmatch(strings.ReplaceAll(tables, "` `", "`` `"), -1) {
		name := strings.ToLower(strings.ReplaceAll(match[1], " ", "|"))
		parent, _, _ := strings.Cut(name, "|")
		documented = append(documented, name, parent)
	}
	served := texts(connect(t).do("COMMAND LIST"))
	for _, name := range slices.Concat(documented, served) {
		if inDocs, inServer := slices.Contains(documented, name), slices.Contains(served, name); inDocs != inServer {
			t.Errorf("%s: documented is %t, but served is %t", name, inDocs, inServer)
		}
	}
}

func TestRecipes(t *testing.T) {
	exchange := regexp.MustCompile("(?m)^> (.*)\n((?:[^>`\n].*\n)+)")
	s := start(t, server.Options{BusyAfter: patience})
	for title, text := range sections(t, "recipes.md") {
		t.Run(title, func(t *testing.T) {
			c, exchanges := dial(t, s.address), exchange.FindAllStringSubmatch(text, -1)
			if c.run("FLUSHALL"); len(exchanges) == 0 {
				t.Fatal("there is no transcript")
			}
			for _, e := range exchanges {
				if got := asRedisCLI(c.do(e[1]), ""); got != e[2] {
					t.Errorf("> %s\n%sbut the page has\n%s", e[1], got, e[2])
				}
			}
		})
	}
}

// asRedisCLI prints a reply as redis-cli does in a terminal.
func asRedisCLI(v resp.Value, indent string) string {
	switch {
	case v.Null:
		return "(nil)\n"
	case v.Kind == resp.KindInt:
		return fmt.Sprintf("(integer) %d\n", v.Int)
	case len(v.Elements) == 0:
		return show(v) + "\n"
	}
	var lines strings.Builder
	width := len(strconv.Itoa(len(v.Elements)))
	for i, element := range v.Elements {
		fmt.Fprintf(&lines, "%s%*d) %s", indent, width, i+1, asRedisCLI(element, indent+strings.Repeat(" ", width+2)))
	}
	return strings.TrimPrefix(lines.String(), indent)
}

func TestRecipesAtFullSize(t *testing.T) {
	c := connect(t)
	withinBytes := func(key string, limit int64) {
		t.Helper()
		if size := c.do("MEMORY USAGE", key).Int; size == 0 || size > limit {
			t.Errorf("%s takes %d bytes, want at most %d", key, size, limit)
		}
	}
	day := strings.Repeat("\x5a\xc3\x0f\x99", 12_500_000/4)
	c.do("SET 20200723", day)
	c.do("SET online", day[:len(day)/2])
	c.want("RC.COUNT daily[2020-07-23]", "50000000")
	withinBytes("20200723", 12<<20)
	withinBytes("online", 6<<20)
	if c.do("GET 20200723").Text != day {
		t.Error("the day came back changed")
	}

	const visitors = 200_000
	c.do("PFADD uv", numbered("visitor %d", visitors)...)
	c.do("SET copied", c.do("GET uv").Text)
	withinBytes("uv", 13<<10)
	if estimate := c.do("PFCOUNT copied").Int; max(estimate-visitors, visitors-estimate) > visitors/50 {
		t.Errorf("%d visitors were estimated as %d", visitors, estimate)
	}
}
