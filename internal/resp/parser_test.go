package resp

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func request(args ...string) string {
	var w Writer
	w.Array(len(args))
	for _, arg := range args {
		w.BulkString(arg)
	}
	return string(w.Buf)
}

// transcript parses input that arrives step bytes at a time, each time in a new
// buffer, and lists the commands and any error.
func transcript(limits Limits, input string, step int) string {
	p := Parser{Limits: limits}
	var events []string
	var buf []byte
	for piece := range slices.Chunk([]byte(input), step) {
		old := buf
		buf = slices.Concat(old, piece)
		clear(old)
		for {
			args, consumed, err := p.Parse(buf)
			if err != nil {
				return strings.Join(append(events, strings.TrimPrefix(err.Error(), "Protocol error: ")), " ")
			}
			if consumed == 0 {
				break
			}
			if buf = buf[consumed:]; len(args) > 0 {
				events = append(events, fmt.Sprintf("%q", args))
			}
		}
	}
	return strings.Join(events, " ")
}

var requestCases = []struct {
	limits      Limits
	input, want string
}{
	{input: request("GET", "") + request("a\r\nb"), want: `["GET" ""] ["a\r\nb"]`},
	{input: request(strings.Repeat("x", 100), "0123456789"), want: `["` + strings.Repeat("x", 100) + `" "0123456789"]`},
	{input: "\r\n\n \t\r\n*0\r\n*-1\r\nPING\n", want: `["PING"]`},
	{input: `SET a"b c" '\'\n' "\x41\xZ\n\"" ""` + "\r\n", want: `["SET" "ab c" "'\\n" "AxZ\n\"" ""]`},
	{input: "*2147483647\r\n$536870912\r\n"},
	{input: "PING\n\"a\n", want: `["PING"] unbalanced quotes in request`},
	{input: "'a'b\n", want: "unbalanced quotes in request"},
	{input: "*01\r\n", want: "invalid multibulk length"},
	{input: "*2147483648\r\n", want: "invalid multibulk length"},
	{input: "*1\r\n$-1\r\n", want: "invalid bulk length"},
	{input: "*1\r\n$536870913\r\n", want: "invalid bulk length"},
	{input: "*1\r\n:1\r\n", want: "expected '$', got ':'"},
	{input: "*1\r\n\r\n", want: "expected '$', got '\r'"},
	{Limits{MaxArgs: 1}, request("a") + request("a", "b"), `["a"] invalid multibulk length`},
	{Limits{MaxArgs: 1}, "a\na b\n", `["a"] invalid multibulk length`},
	{Limits{MaxBulk: 1}, request("a") + request("ab"), `["a"] invalid bulk length`},
	{Limits{MaxBulk: 1}, "a\nab\n", `["a"] invalid bulk length`},
	{Limits{MaxRequest: 11}, request("a") + "*1\r\n$2\r\n", `["a"] too big request`},
	{Limits{MaxRequest: 2}, "a\nab\n", `["a"] too big request`},
	{Limits{MaxLine: 4}, "abcd\nabcde", `["abcd"] too big inline request`},
	{Limits{MaxLine: 4}, "*1234", "too big mbulk count string"},
	{Limits{MaxLine: 4}, "*1\r\n$1234", "too big bulk count string"},
	{Limits{Unauthenticated: true}, "*10\r\n$16384\r\n", ""},
	{Limits{Unauthenticated: true}, "*11\r\n", "unauthenticated multibulk length"},
	{Limits{Unauthenticated: true}, "*1\r\n$16385\r\n", "unauthenticated bulk length"},
}

func TestParse(t *testing.T) {
	for _, c := range requestCases {
		for step := 1; step <= len(c.input); step++ {
			if got := transcript(c.limits, c.input, step); got != c.want {
				t.Fatalf("%q in pieces of %d:\n got %s\nwant %s", c.input, step, got, c.want)
			}
		}
	}
}

func TestNeedAndReset(t *testing.T) {
	var p Parser
	for _, c := range []struct {
		input string
		need  int
	}{{"*2\r\n$3", 0}, {"*2\r\n$3\r\n", 13}, {"*2\r\n$3\r\nGET\r\n$", 0}, {"*2\r\n$3\r\nGET\r\n$100\r\nk", 121}} {
		if _, consumed, err := p.Parse([]byte(c.input)); consumed != 0 || err != nil || p.Need() != c.need {
			t.Errorf("%q: consumed %d, error %v, need %d, want %d", c.input, consumed, err, p.Need(), c.need)
		}
	}
	p.Reset()
	if args, _, err := p.Parse([]byte(request("PING"))); len(args) != 1 || err != nil || p.Need() != 0 {
		t.Errorf("after Reset: %q, %v, need %d", args, err, p.Need())
	}
}

// The parser is shown junk in place of what it has read, and would refuse it if it looked.
func TestParseDoesNotLookBackUntilTheEnd(t *testing.T) {
	const count = 100_000
	input := []byte(request(slices.Repeat([]string{"arg"}, count)...))
	damaged := slices.Clone(input)
	var p Parser
	for end := 1; end < len(input); end += 7 {
		if _, consumed, err := p.Parse(damaged[:end]); consumed != 0 || err != nil {
			t.Fatalf("at %d: consumed %d, error %v", end, consumed, err)
		}
		if end > 30 {
			copy(damaged[end-20:], "???????")
		}
	}
	if args, consumed, err := p.Parse(input); len(args) != count || consumed != len(input) || err != nil {
		t.Errorf("got %d arguments in %d bytes, error %v", len(args), consumed, err)
	}
}

func TestParseDoesNotAllocate(t *testing.T) {
	var p Parser
	for _, text := range []string{request("GET", "key"), "GET key\r\n", "*2000000000\r\n$500000000\r\n"} {
		input := []byte(text)
		if n := testing.AllocsPerRun(5, func() {
			p.Reset()
			_, _, err := p.Parse(input)
			check(t, err)
		}); n > 0 {
			t.Errorf("%q: %v allocations", input, n)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range requestCases {
		f.Add(c.input, uint8(0))
	}
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		limits := Limits{MaxArgs: 20, MaxBulk: 200, MaxRequest: 400, MaxLine: 60}
		whole := transcript(limits, input, len(input)+1)
		if pieces := transcript(limits, input, int(step)+1); pieces != whole {
			t.Fatalf("whole: %s\nin pieces: %s", whole, pieces)
		}
		buf := []byte(input)
		if _, _, _ = new(Parser).Parse(buf); string(buf) != input {
			t.Fatalf("the buffer became %q", buf)
		}
		args, _, err := new(Parser).Parse([]byte(request("ECHO", input)))
		if err != nil || len(args) != 2 || !bytes.Equal(args[1], buf) {
			t.Fatalf("as an argument it parses as %q, %v", args, err)
		}
	})
}

func FuzzParseInt(f *testing.F) {
	for _, text := range []string{
		"", "-", "0", "-0", "00", "01", "+1", " 1", "1 ", "1a", "/", ":", "-1", "1_0", "18446744073709551617",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := strconv.ParseInt(text, 10, 64)
		canonical := strconv.FormatInt(want, 10) == text
		if got, ok := ParseInt([]byte(text)); ok != canonical || ok && got != want {
			t.Fatalf("ParseInt(%q) = %d, %v", text, got, ok)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	input := []byte(request("SETBIT", "login:2019-01-01", "88000123", "1"))
	var p Parser
	for b.Loop() {
		_, _, _ = p.Parse(input)
	}
}
