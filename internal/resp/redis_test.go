//go:build redis

package resp

import (
	"io"
	"math"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/redisproc"
)

func startRedis(t *testing.T) (addr string) {
	server, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server.Addr()
}

// exchange sends input on a new connection, and returns all that comes back.
func exchange(t *testing.T, addr, input string) string {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	check(t, err)
	defer func() { check(t, conn.Close()) }()
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, input)
	check(t, err)
	check(t, conn.(*net.TCPConn).CloseWrite())
	output, err := io.ReadAll(conn)
	check(t, err)
	return string(output)
}

// echoScript replies with its arguments, which shows how Redis split them.
const (
	echoScript = "return ARGV"
	echoInline = `EVAL "` + echoScript + `" 0 `
	echoBulks  = "$4\r\nEVAL\r\n$11\r\n" + echoScript + "\r\n$1\r\n0\r\n"
)

// serve answers input in which every command runs echoScript.
func serve(limits Limits, input string) string {
	p, buf := Parser{Limits: limits}, []byte(input)
	var w Writer
	for {
		args, consumed, err := p.Parse(buf)
		if err != nil {
			w.Error("ERR " + err.Error())
		}
		if consumed == 0 {
			return string(w.Buf)
		}
		if buf = buf[consumed:]; len(args) > 0 {
			w.Array(len(args[3:]))
			for _, arg := range args[3:] {
				w.Bulk(arg)
			}
		}
	}
}

func compareRequests(t *testing.T, addr string, limits Limits, inputs ...string) {
	t.Helper()
	for _, input := range inputs {
		if got, want := serve(limits, input), exchange(t, addr, input); got != want {
			t.Errorf("%.100q\n got %.100q\nwant %.100q", input, got, want)
		}
	}
}

func TestMultibulkMatchesRedis(t *testing.T) {
	addr := startRedis(t)
	long := strings.Repeat("1", DefaultMaxLine)
	compareRequests(t, addr, Limits{},
		"*"+long, "*"+long[1:], "*1\r\n$"+long[1:], "1"+long, long,
		"*1\r\n:1\r\n", "*1\r\n:1", "*1\r\n\r\n", "*1\r\n\xff\r\n", "*1\n",
		"*4\rX"+echoBulks+"$1\rXaXX",
		"\r\n*0\r\n*-1\r\n\n*3\r\n"+echoBulks+"*x\r\n",
	)
	for _, length := range []string{
		"", "0", "-0", "-1", "-5", "+1", "01", "1 ", " 1", "1x", "x", "1\n", "536870912", "536870913",
		"2147483647", "2147483648", "9223372036854775807", "9223372036854775808", "-9223372036854775808",
	} {
		compareRequests(t, addr, Limits{}, "*"+length+"\r\n", "*4\r\n"+echoBulks+"$"+length+"\r\n")
	}

	if reply := exchange(t, addr, "CONFIG SET requirepass secret\r\n"); reply != "+OK\r\n" {
		t.Fatal(reply)
	}
	compareRequests(t, addr, Limits{Unauthenticated: true},
		"*10\r\n", "*11\r\n", "*2147483648\r\n", "*1\r\n$16384\r\n", "*1\r\n$16385\r\n", "*1\r\n$536870913\r\n")
}

func TestInlineMatchesRedis(t *testing.T) {
	addr := startRedis(t)
	pieces := []string{" ", " ", "\t", "\r", "\v", "\f", `"`, `"`, `" `, `'`, `' `, `\`, `\`, `\x`, "4", "F", "a", "b", "n", "r", "t", "\xa0", "é"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var words strings.Builder
		for range random.IntN(10) {
			words.WriteString(pieces[random.IntN(len(pieces))])
		}
		if random.IntN(2) == 0 {
			compareRequests(t, addr, Limits{}, echoInline+words.String()+"\n")
		} else {
			compareRequests(t, addr, Limits{}, echoInline+`"`+words.String()+"\"\r\n")
		}
	}
}

func TestRepliesMatchRedis(t *testing.T) {
	addr := startRedis(t)
	doubles := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1 << 53, 1<<62 - 512, 1 << 62, 1 << 63, 1e19, 1.23456789012345e20, 1e30, math.MaxFloat64, 5e-324}
	// From 1e19 up, Redis sometimes spends more digits on a number than it needs.
	for exponent := -12; exponent < 19; exponent++ {
		for _, digits := range []string{"1", "-2.5", "1.2345", "1.23456789", "1.23456789012"} {
			f, err := strconv.ParseFloat(digits+"e"+strconv.Itoa(exponent), 64)
			check(t, err)
			doubles = append(doubles, f)
		}
	}
	for _, protocol := range []int{2, 3} {
		compare := func(write func(*Writer), expression string, args ...string) {
			output := exchange(t, addr, request("HELLO", strconv.Itoa(protocol))+
				request(append([]string{"EVAL", "redis.setresp(3) return " + expression, "0"}, args...)...))
			_, hello, err := ReadValue([]byte(output))
			check(t, err)
			w := Writer{Protocol: protocol}
			if write(&w); string(w.Buf) != output[hello:] {
				t.Errorf("%s %v: wrote %q, want %q", expression, args, w.Buf, output[hello:])
			}
		}
		compare((*Writer).Null, "nil")
		compare(func(w *Writer) { w.Map(1); w.BulkString("a"); w.Bool(true) }, "{map={a=true}}")
		compare(func(w *Writer) { w.Set(1); w.BulkString("a") }, "{set={a=true}}")
		compare(func(w *Writer) { w.BigNumber("123") }, "{big_number='123'}")
		compare(func(w *Writer) { w.Verbatim("md", "hi") }, "{verbatim_string={format='md', string='hi'}}")
		compare(func(w *Writer) { w.Error("ERR a\r\nb") }, `{err='ERR a\r\nb'}`)
		for _, f := range doubles {
			compare(func(w *Writer) { w.Double(f) }, "{double=tonumber(ARGV[1])}", strconv.FormatFloat(f, 'g', -1, 64))
		}
	}
}
