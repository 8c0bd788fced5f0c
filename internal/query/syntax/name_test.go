package syntax

import (
	"testing"

	"pgregory.net/rapid"
)

func TestQuote(t *testing.T) {
	for name, want := range map[string]string{
		"country:cn": `country:cn`,
		"登录":         `登录`,
		"first":      `first`,
		"":           `""`,
		"NOT":        `"NOT"`,
		"page view":  `"page view"`,
		"a\"\n\xff":  `"a\"\n\xff"`,
	} {
		if got := Quote(name); got != want {
			t.Errorf("Quote(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestParseUndoesQuote(t *testing.T) {
	names := rapid.OneOf(
		rapid.String(),
		rapid.StringMatching(`(?i)(and|or|xor|not|first|every|[ ()\[\]"'\\.]){1,2}`),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
	)
	rapid.Check(t, func(t *rapid.T) {
		name := names.Draw(t, "name")
		for _, query := range []string{Quote(name), Quote(name) + "[2019]", "every(" + Quote(name) + "[..])"} {
			if expr, err := Parse(query); err != nil || expr.Name != name {
				t.Fatalf("%s: got %+v, %v", query, expr, err)
			}
		}
	})
}
