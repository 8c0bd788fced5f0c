package glob

import (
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

func FuzzPrefix(f *testing.F) {
	f.Add(`a\*b*`, "a*bc")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if Match(pattern, name) && !strings.HasPrefix(name, Prefix(pattern)) {
			t.Errorf("%q matches %q, but does not begin with %q", name, pattern, Prefix(pattern))
		}
	})
}
