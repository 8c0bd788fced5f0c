package resp

import (
	"errors"
	"math"
	"strings"
	"testing"
)

var replyCases = []struct {
	write        func(w *Writer)
	resp2, resp3 string // resp3 is empty if it is the same
	decoded      string // from RESP3
}{
	{(*Writer).OK, "+OK\r\n", "", `+"OK"`},
	{func(w *Writer) { w.Simple("a\nb") }, "+a b\r\n", "", `+"a b"`},
	{func(w *Writer) { w.Error("ERR a\r\n\xff") }, "-ERR a  \xff\r\n", "", `-"ERR a  \xff"`},
	{func(w *Writer) { w.Int(math.MinInt64) }, ":-9223372036854775808\r\n", "", "-9223372036854775808"},
	{func(w *Writer) { w.Bulk(nil) }, "$0\r\n\r\n", "", `""`},
	{func(w *Writer) { w.BulkString("a\r\nb") }, "$4\r\na\r\nb\r\n", "", `"a\r\nb"`},
	{(*Writer).Null, "$-1\r\n", "_\r\n", "null"},
	{(*Writer).NullArray, "*-1\r\n", "_\r\n", "null"},
	{func(w *Writer) { w.Array(2); w.Int(9); w.Int(10) }, "*2\r\n:9\r\n:10\r\n", "", "[9, 10]"},
	{func(w *Writer) { w.Map(1); w.Int(99); w.Int(100) }, "*2\r\n:99\r\n:100\r\n", "%1\r\n:99\r\n:100\r\n", "{99: 100}"},
	{func(w *Writer) { w.Set(2); w.Bool(true); w.Bool(false) }, "*2\r\n:1\r\n:0\r\n", "~2\r\n#t\r\n#f\r\n", "~[true, false]"},
	{func(w *Writer) { w.Double(1.5e-9) }, "$6\r\n1.5e-9\r\n", ",1.5e-9\r\n", "double(1.5e-9)"},
	{func(w *Writer) { w.Double(math.NaN()) }, "$3\r\nnan\r\n", ",nan\r\n", "double(nan)"},
	{func(w *Writer) { w.BigNumber("12") }, "$2\r\n12\r\n", "(12\r\n", "big(12)"},
	{func(w *Writer) { w.Verbatim("md", "hi") }, "$2\r\nhi\r\n", "=6\r\nmd :hi\r\n", `="md :hi"`},
}

func decode(t *testing.T, input string) Value {
	t.Helper()
	v, consumed, err := ReadValue([]byte(input + "+next\r\n"))
	if consumed != len(input) || err != nil {
		t.Fatalf("%q: consumed %d, error %v", input, consumed, err)
	}
	return v
}

func TestWriter(t *testing.T) {
	for _, c := range replyCases {
		two, three := Writer{}, Writer{Protocol: 3}
		c.write(&two)
		c.write(&three)
		if c.resp3 == "" {
			c.resp3 = c.resp2
		}
		if string(two.Buf) != c.resp2 || string(three.Buf) != c.resp3 {
			t.Errorf("wrote %q and %q, want %q and %q", two.Buf, three.Buf, c.resp2, c.resp3)
		}
		if got := decode(t, c.resp3).String(); got != c.decoded {
			t.Errorf("%q reads as %s, want %s", c.resp3, got, c.decoded)
		}
	}
}

func TestReadValue(t *testing.T) {
	for input, want := range map[string]string{
		"$-1\r\n":                  "null($)",
		"*-1\r\n":                  "null(*)",
		"!3\r\nERR\r\n":            `!"ERR"`,
		">1\r\n*0\r\n":             ">[[]]",
		"|1\r\n+a\r\n+b\r\n:1\r\n": "1",
	} {
		if got := decode(t, input).String(); got != want {
			t.Errorf("%q reads as %s, want %s", input, got, want)
		}
	}
	for _, input := range []string{"\r\n", "?\r\n", ":x\r\n", "#x\r\n", "_x\r\n", ",x\r\n", "$-2\r\n", "%-1\r\n", "$?\r\n", "$1\r\nabc", "=2\r\nab\r\n"} {
		if _, _, err := ReadValue([]byte(input)); !errors.Is(err, errReply) {
			t.Errorf("%q: error %v", input, err)
		}
	}
	deepest := strings.Repeat("*1\r\n", MaxDepth) + ":1\r\n"
	decode(t, deepest)
	if _, _, err := ReadValue([]byte("*1\r\n" + deepest)); !errors.Is(err, errReplyDepth) {
		t.Errorf("one level too many: error %v", err)
	}
}

func FuzzReadValue(f *testing.F) {
	for _, c := range replyCases {
		f.Add(c.resp2)
		f.Add(c.resp3)
	}
	f.Add("%9223372036854775807\r\n$9223372036854775807\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		v, consumed, _ := ReadValue([]byte(input))
		if consumed == 0 {
			return
		}
		if again := decode(t, input[:consumed]); again.String() != v.String() {
			t.Fatalf("read %s, then %s", v, again)
		}
		for _, end := range []int{consumed / 2, consumed - 1} {
			if _, n, err := ReadValue([]byte(input[:end])); n != 0 || err != nil {
				t.Fatalf("the first %d bytes: consumed %d, error %v", end, n, err)
			}
		}
	})
}

func FuzzWriter(f *testing.F) {
	f.Add("a\r\n+OK", int64(-1), 1e21)
	f.Fuzz(func(t *testing.T, text string, n int64, x float64) {
		w := Writer{Protocol: 3}
		w.Array(7)
		w.BulkString(text)
		w.Verbatim(text, text)
		w.Int(n)
		w.Double(x)
		w.Simple(text)
		w.Error(text)
		w.BigNumber(text)
		v := decode(t, string(w.Buf))
		if e := v.Elements; e[0].Text != text || e[1].Text != text || e[2].Int != n || e[3].Float != x && !math.IsNaN(x) {
			t.Fatalf("read back %s", v)
		}
	})
}

func BenchmarkWriteInt(b *testing.B) {
	var w Writer
	for b.Loop() {
		w.Buf = w.Buf[:0]
		w.Int(1)
	}
}
