package glob

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, prefix string
		yes, no         []string
	}{
		{"", "", []string{""}, []string{"a"}},
		{"sign:*", "sign:", []string{"sign:", "sign:7:x"}, []string{"sign", "xsign:"}},
		{"h?llo", "h", []string{"hello", "h\xffllo"}, []string{"hllo", "héllo"}},
		{"*a*b", "", []string{"ab", "xaabb"}, []string{"aba"}},
		{"[a-c][^x]", "", []string{"by"}, []string{"bx", "dy", "b"}},
		{"[c-a]", "", []string{"b"}, []string{"-"}},
		{`a\*[\]]`, "a*", []string{"a*]"}, []string{"ab]"}},
		{"a[bc", "a", []string{"ab"}, []string{"a[bc"}},
		{"[]a", "", nil, []string{"a", "]a"}},
		{`a\`, `a\`, []string{`a\`}, []string{"a"}},
		{strings.Repeat("a*", 50) + "b", "a", nil, []string{strings.Repeat("a", 5000)}},
	} {
		if got := Prefix(c.pattern); got != c.prefix {
			t.Errorf("Prefix(%q) = %q, want %q", c.pattern, got, c.prefix)
		}
		for want, names := range map[bool][]string{true: c.yes, false: c.no} {
			for _, name := range names {
				if Match(c.pattern, name) != want {
					t.Errorf("Match(%q, %q) is not %v", c.pattern, name, want)
				}
			}
		}
	}
}

// expressionOf translates a pattern. Each byte becomes the rune of that number.
func expressionOf(pattern string) *regexp.Regexp {
	var parts []string
	for _, item := range items.FindAllString(asRunes(pattern), -1) {
		switch inside, isClass := strings.CutPrefix(item, "["); {
		case item == "*":
			parts = append(parts, ".*")
		case item == "?":
			parts = append(parts, ".")
		case isClass:
			parts = append(parts, classOf(inside))
		default:
			runes := []rune(item)
			parts = append(parts, regexp.QuoteMeta(string(runes[len(runes)-1])))
		}
	}
	return regexp.MustCompile("(?s)^" + strings.Join(parts, "") + "$")
}

const member = `\\.|[^\]]-.|[^\]]`

var (
	items   = regexp.MustCompile(`(?s)\[\^?(?:` + member + `)*\]?|\\.|.`)
	members = regexp.MustCompile(`(?s)` + member)
)

func classOf(text string) string {
	text, negated := strings.CutPrefix(text, "^")
	class := []byte(`\x{100}`) // No byte is this, and a class may not be empty.
	for _, m := range members.FindAllString(text, -1) {
		runes := []rune(m)
		first, last := runes[0], runes[len(runes)-1]
		if len(runes) == 2 {
			first = last
		}
		class = fmt.Appendf(class, `\x{%x}-\x{%x}`, min(first, last), max(first, last))
	}
	if negated {
		return "[^" + string(class) + "]"
	}
	return "[" + string(class) + "]"
}

func asRunes(text string) string {
	var runes []rune
	for _, b := range []byte(text) {
		runes = append(runes, rune(b))
	}
	return string(runes)
}

func FuzzMatch(f *testing.F) {
	f.Add(`a\*b*`, "a*bc")
	f.Add(`*[^c-a\]]?[x`, "zz\xff!x")
	f.Add(`[]*[a-]]\`, "a")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		matches := Match(pattern, name)
		if expression := expressionOf(pattern); matches != expression.MatchString(asRunes(name)) {
			t.Errorf("got %t, unlike %s", matches, expression)
		}
		if matches && !strings.HasPrefix(name, Prefix(pattern)) {
			t.Errorf("it matches, but does not begin with %q", Prefix(pattern))
		}
	})
}
