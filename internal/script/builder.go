package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A builder makes a string within the budget.
type builder struct {
	text   strings.Builder
	budget *budget
}

func (f frame) builder() builder { return builder{budget: f.runner.budget} }

func (b *builder) grow(n int) {
	b.budget.step()
	if b.text.Cap()-b.text.Len() < n {
		b.budget.reserve(2*b.text.Cap() + n) // What Grow allocates.
		b.text.Grow(n)
	}
}

func (b *builder) add(s string) {
	b.grow(len(s))
	b.text.WriteString(s)
}

func (b *builder) addBytes(data ...byte) {
	b.grow(len(data))
	b.text.Write(data)
}

// addQuoted adds s in double quotes, replacing each byte that has an escape.
func (b *builder) addQuoted(s string, escapes *[256]string) {
	b.add(`"`)
	copied := 0
	for i := range len(s) {
		if escape := escapes[s[i]]; escape != "" {
			b.add(s[copied:i])
			b.add(escape)
			copied = i + 1
		}
	}
	b.add(s[copied:])
	b.add(`"`)
}

func (b *builder) value() lua.LValue { return lua.LString(b.text.String()) }
