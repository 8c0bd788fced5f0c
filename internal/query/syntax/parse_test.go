package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sketch writes a tree in prefix form, without its windows.
func sketch(e *Expr) string {
	op := [...]string{Any: "any", Every: "every", AtLeast: "atleast", First: "first", And: "and", Or: "or", Xor: "xor"}[e.Op]
	switch e.Op {
	case Segment:
		return e.Name
	case Any, Every, First:
		return fmt.Sprintf("%s(%s)", op, e.Name)
	case AtLeast:
		return fmt.Sprintf("%s(%d %s)", op, e.N, e.Name)
	}
	var operands []string
	for _, arg := range e.Args {
		operands = append(operands, sketch(arg))
	}
	for _, arg := range e.Without {
		operands = append(operands, "!"+sketch(arg))
	}
	return fmt.Sprintf("%s(%s)", op, strings.Join(operands, " "))
}

var validQueries = []struct{ query, tree string }{
	{"vip", "vip"},
	{" country:cn/a-b_c.d\n", "country:cn/a-b_c.d"},
	{"2019", "2019"},
	{`"any key name"`, "any key name"},
	{`'it\'s "\x41\u00e9\"' [2019]`, `any(it's "Aé")`},
	{`"and" and android`, "and(and android)"},
	{"登录[2019]\u3000and हिन्दी and 👩\u200d💻", "and(any(登录) हिन्दी 👩\u200d💻)"},
	{"every(login[2019])", "every(login)"},
	{"AtLeast ( 3 , login[last 7d] )", "atleast(3 login)"},
	{"FIRST(first[..])", "first(first)"},
	{"first or every[2019] or atleast", "or(first any(every) atleast)"},
	{"a or b AND c", "or(a and(b c))"},
	{"(a or b)and(c)", "and(or(a b) c)"},
	{"(a or b) or (c or d)", "or(a b c d)"},
	{"a or b xor c xor d or e", "or(xor(or(a b) c d) e)"},
	{"not a and b", "and(b !a)"},
	{"a and not (b or c)", "and(a !or(b c))"},
	{"a and not (b and not c)", "and(a !and(b !c))"},
	{"(a and not b) and (c and not d)", "and(a c !b !d)"},
	{"a and (not b)", "and(a !b)"},
}

func TestParse(t *testing.T) {
	for _, tc := range validQueries {
		expr, err := Parse(tc.query)
		if err != nil {
			t.Errorf("%s: %v", tc.query, err)
		} else if got := sketch(expr); got != tc.tree {
			t.Errorf("%s: got %s, want %s", tc.query, got, tc.tree)
		}
	}
}

func TestLeafPositionIsItsName(t *testing.T) {
	const query = `vip and atleast(2, "log in"[2019])`
	expr, err := Parse(query)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := expr.Args[1].Pos, strings.Index(query, `"`); got != want {
		t.Errorf("Pos = %d, want %d", got, want)
	}
}

var invalidQueries = []struct {
	query  string
	column int
	cause  string
}{
	{"", 1, "found the end of the query"},
	{"a and", 6, "found the end of the query"},
	{"a and or b", 7, `found "or"`},
	{"()", 2, `found ")"`},
	{"[2019]", 1, "expected a segment"},
	{"page view", 6, "quote a name that has spaces"},
	{"a, b", 2, `expected "and", "or" or "xor"`},
	{"a not b", 3, `write "and not"`},
	{"(a - b)", 4, `write "and not"`},
	{"not a", 1, "login[..] and not login[last 30d]"},
	{"not a or b", 1, "subtract from"},
	{"a or not b", 6, "subtract from"},
	{"not a and not b", 1, "subtract from"},
	{"a and not (not b)", 12, "subtract from"},
	{"a and (b or c", 7, "never closed"},
	{"a)", 2, `no "(" opens`},
	{"a]", 2, `no "[" opens`},
	{"(a or b)[2019]", 9, "must follow the name"},
	{"a & b", 3, `write "and"`},
	{"a | b", 3, `write "or"`},
	{"a ^ b", 3, `write "xor"`},
	{"!a", 1, `write "and not"`},
	{"user@home", 5, "double quotes"},
	{"a\xff", 2, `"\xff"`},
	{"登录【2019】", 3, "ASCII"},
	{`a or "b`, 6, "never closed"},
	{`"a\q"`, 3, "bad escape"},
	{`"a\x4"`, 3, "bad escape"},
	{`"a\`, 3, "bad escape"},
	{"login(2019)", 1, "square brackets"},
	{`"every"(a[..])`, 8, `expected "and"`},
	{"every(vip)", 7, "takes an event with a window"},
	{"every(a[..] or b[..])", 13, `expected ")"`},
	{"first(every(a[..]))", 7, "takes an event with a window"},
	{"atleast(a[..])", 9, "number of days"},
	{"atleast(0, a[..])", 9, "1 or more"},
	{"atleast(-1, a[..])", 9, "1 or more"},
	{"atleast(99999999999999999999, a[..])", 9, "number of days"},
	{"atleast(2 a[..])", 11, `expected ","`},
	{"a[2019", 2, "never closed"},
	{"a[2019 or b[2020]", 2, "never closed"},
	{"a[ ]", 2, "[..]"},
	{"登录[2019-02-29]", 4, "February 2019 has 28 days"},
	{"a[2019.. 2019-13]", 10, "months run"},
	{"a[2019-W53]", 3, "W52"},
	{"a[2200]", 3, "1900 to 2199"},
	{"a[2019..2020..2021]", 9, "not a date"},
	{"a[2019 to 2020]", 3, "FIRST..LAST"},
	{"a[2019-02..2019-01]", 3, "starts (2019-02-01) after it ends (2019-01-31)"},
	{"a[today..yesterday]", 3, "reversed"},
	{"a[last]", 7, "last 30d"},
	{"a[last 30]", 8, "last 30d"},
	{"a[last week]", 8, "last 30d"},
	{"a[last 3 months]", 8, "days or weeks"},
	{"a[last 0d]", 8, "from 1 to"},
	{"a[last 20000w]", 8, "from 1 to"},
	{"a[last 99999999999999999999d]", 8, "from 1 to"},
}

func checkError(t *testing.T, query string, err error, column int, cause string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Column() != column || !strings.Contains(e.Cause, cause) {
		t.Errorf("%s: got %v, want column %d and %q", excerpt(query), err, column, cause)
	}
}

func TestParseErrors(t *testing.T) {
	for _, tc := range invalidQueries {
		_, err := Parse(tc.query)
		checkError(t, tc.query, err, tc.column, tc.cause)
	}
}

func TestLimits(t *testing.T) {
	alternate := func(changes int) string {
		return "a or a" + strings.Repeat(" xor a or a", changes/2) + strings.Repeat(" xor a", changes%2)
	}
	for _, tc := range []struct {
		limit int
		query func(n int) string
		cause string
	}{
		{MaxQueryLength, func(n int) string { return strings.Repeat("a", n) }, "longer than"},
		{MaxOperands, func(n int) string { return "(a)" + strings.Repeat(" or (a)", n-1) }, "operands"},
		{MaxNesting, func(n int) string { return strings.Repeat("(", n) + "a" + strings.Repeat(")", n) }, "nests"},
		{MaxNesting, alternate, "nests"},
		{MaxNesting, func(n int) string { return "(" + alternate(49) + ") or (a) or " + alternate(n-50) }, "nests"},
	} {
		if _, err := Parse(tc.query(tc.limit)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if _, err := Parse(tc.query(tc.limit + 1)); err == nil || !strings.Contains(err.Error(), tc.cause) {
			t.Errorf("past the limit: got %v, want %q", err, tc.cause)
		}
	}
}

// A segment named by a byte's decimal value holds the users whose bits are set in it.
func members(e *Expr) (set uint8) {
	switch e.Op {
	case Segment:
		_, _ = fmt.Sscan(e.Name, &set)
	case And:
		set = 0xff
	}
	for _, arg := range e.Args {
		set = combine(e.Op, set, members(arg))
	}
	for _, arg := range e.Without {
		set &^= members(arg)
	}
	return set
}

func combine(op Op, a, b uint8) uint8 {
	return map[Op]uint8{And: a & b, Or: a | b, Xor: a ^ b}[op]
}

// drawQuery returns a query and its members, worked out from left to right.
func drawQuery(t *rapid.T, depth int) (query string, set uint8) {
	operand := func() (string, uint8) {
		if depth > 0 && rapid.Bool().Draw(t, "group") {
			query, set := drawQuery(t, depth-1)
			return "(" + query + ")", set
		}
		set := rapid.Uint8().Draw(t, "segment")
		return fmt.Sprint(set), set
	}
	pending, pendingOp := uint8(0), Or
	query, set = operand()
	for _, word := range rapid.SliceOfN(rapid.SampledFrom([]string{"and", "and not", "or", "xor"}), 0, 4).Draw(t, "operators") {
		text, next := operand()
		query += " " + word + " " + text
		switch word {
		case "and":
			set &= next
		case "and not":
			set &^= next
		default:
			pending, set = combine(pendingOp, pending, set), next
			pendingOp = map[string]Op{"or": Or, "xor": Xor}[word]
		}
	}
	return query, combine(pendingOp, pending, set)
}

func TestFlatteningKeepsTheMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		query, want := drawQuery(t, 3)
		expr, err := Parse(query)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		if got := members(expr); got != want {
			t.Fatalf("%s parsed as %s, which holds %08b, want %08b", query, sketch(expr), got, want)
		}
	})
}

func TestParseEventWindowErrors(t *testing.T) {
	for _, tc := range []struct {
		text   string
		column int
		cause  string
	}{
		{"", 1, "expected an event"},
		{"login[2019] and vip", 13, "only an event"},
		{"every(login[2019])", 6, "only an event"},
		{"login[2020..2019]", 7, "reversed"},
		{`"login`, 1, "never closed"},
	} {
		_, _, err := ParseEventWindow(tc.text)
		checkError(t, tc.text, err, tc.column, tc.cause)
	}
}

const plainWindow = "login[2013-02-17..2014-04-09]"

func TestPlainWindowAllocatesOnlyItsNode(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { _, _ = Parse(plainWindow) }); n > 1 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, bc := range []struct{ name, query string }{
		{"window", plainWindow},
		{"recent", "login[last 30d]"},
		{"combination", "(login[2019-01] or buy[2019-01]) and vip and not login[2019-02]"},
	} {
		b.Run(bc.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(bc.query); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// written spells a tree as a query, with the same window for every event.
func written(e *Expr) string {
	switch event := Quote(e.Name) + "[..]"; e.Op {
	case Segment:
		return Quote(e.Name)
	case Any:
		return event
	case Every:
		return "every(" + event + ")"
	case First:
		return "first(" + event + ")"
	case AtLeast:
		return fmt.Sprintf("atleast(%d, %s)", e.N, event)
	}
	var operands []string
	for _, arg := range e.Args {
		operands = append(operands, written(arg))
	}
	for _, arg := range e.Without {
		operands = append(operands, "not "+written(arg))
	}
	return "(" + strings.Join(operands, map[Op]string{And: " and ", Or: " or ", Xor: " xor "}[e.Op]) + ")"
}

func FuzzParse(f *testing.F) {
	for _, tc := range validQueries {
		f.Add(tc.query)
	}
	for _, tc := range invalidQueries {
		f.Add(tc.query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if named, err := Parse(Quote(query)); query != "" && len(query) < MaxQueryLength/8 && (err != nil || named.Op != Segment || named.Name != query) {
			t.Fatalf("quoted as a name, it gives %+v, %v", named, err)
		}
		expr, err := Parse(query)
		if (expr == nil) == (err == nil) {
			t.Fatalf("got %v and %v", expr, err)
		}
		if err == nil {
			// Parentheses around every operand may take a query past the limits.
			if again, err := Parse(written(expr)); len(query) < MaxNesting && (err != nil || sketch(again) != sketch(expr)) {
				t.Fatalf("written as %s, it gives %v", written(expr), err)
			}
			return
		}
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Query != query || e.Pos < 0 || e.Pos > len(query) {
			t.Fatalf("%#v has no place in the query", err)
		}
		if strings.Contains(e.Error(), "\n") || strings.Count(e.Caret(), "\n") != 1 {
			t.Fatalf("wrong number of lines in %q or %q", e.Error(), e.Caret())
		}
	})
}
