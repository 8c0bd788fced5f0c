//go:build redis

package script

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/resp"
)

// A twin runs each script here and on Redis. Commands from here go to the same Redis.
type twin struct {
	*testing.T
	runner *Runner
	conns  map[int]net.Conn // by protocol
}

func newTwin(t *testing.T) *twin {
	w := &twin{t, NewRunner(1 << 30), map[int]net.Conn{}}
	server, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir()})
	w.check(err)
	t.Cleanup(func() { w.check(server.Close()) })
	for _, protocol := range []int{2, 3} {
		conn, err := net.Dial("tcp", server.Addr())
		w.check(err)
		t.Cleanup(func() { w.check(conn.Close()) })
		w.conns[protocol] = conn
		w.send(protocol, words("HELLO "+strconv.Itoa(protocol)))
	}
	return w
}

func (w *twin) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *twin) send(protocol int, args [][]byte) (reply []byte) {
	var request resp.Writer
	request.Array(len(args))
	for _, arg := range args {
		request.Bulk(arg)
	}
	_, err := w.conns[protocol].Write(request.Buf)
	w.check(err)
	for chunk, consumed := make([]byte, 4096), 0; consumed == 0; {
		n, err := w.conns[protocol].Read(chunk)
		w.check(err)
		reply = append(reply, chunk[:n]...)
		_, consumed, err = resp.ReadValue(reply)
		w.check(err)
	}
	return reply
}

func (w *twin) forward(args [][]byte, reply *resp.Writer) {
	reply.Buf = append(reply.Buf, w.send(reply.Protocol, args)...)
}

func (w *twin) compare(source string) {
	w.Helper()
	eval := append([][]byte{[]byte("EVAL"), []byte(source), []byte(strconv.Itoa(len(testKeys)))}, testKeys...)
	for _, protocol := range []int{2, 3} {
		w.send(protocol, words("FLUSHALL"))
		want := spell(w.T, w.send(protocol, append(eval, testArgs...)))
		w.send(protocol, words("FLUSHALL"))
		if got := evaluate(w.T, w.runner, source, protocol, w.forward); got != want {
			w.Errorf("RESP%d: %s\n got %s\nwant %s", protocol, source, got, want)
			return
		}
	}
}

func TestCorpusAgainstRedis(t *testing.T) {
	var sources []string
	datadriven.RunTest(t, corpus, func(_ *testing.T, d *datadriven.TestData) string {
		sources = append(sources, d.Input)
		return d.Expected
	})
	w := newTwin(t)
	for _, source := range sources {
		w.compare(source)
	}
}

func TestCommandsAgainstRedis(t *testing.T) {
	w := newTwin(t)
	for _, source := range []string{
		releaseLock,
		`redis.call('set', KEYS[1], ARGV[1]) ` + releaseLock,
		`return {redis.call('set', 'k', 1), redis.call('get', 'none'), 1}`,
		`return {type(redis.call('get', 'none')), type(redis.call('lpop', 'none', 2))}`,
		`redis.call('rpush', 'q', 'a', 2, '') return redis.call('lrange', 'q', 0, -1)`,
		`redis.call('set', 'k', 'v') return redis.call('mget', 'k', 'none', 'k')`,
		`for i = 0, 99 do redis.call('setbit', 'b', i * 1000, 1) end return redis.call('bitcount', 'b')`,
		`return redis.call('incrby', 'n', -2^40)`,
		"redis.call('set', 'k', 'v')\nreturn redis.call('lpop', 'k')",
		`redis.call('set', 'k', 'v') return redis.pcall('incr', 'k')`,
		`redis.call('set', 'k', 'v') return {pcall(redis.call, 'incr', 'k')}`,
		`redis.call('set', 'k', 'v') return redis.pcall('incr', 'k').ignore_error_stats_update`,
		`redis.call('hset', 'h', 'f', 'v') return redis.call('hgetall', 'h')`,
		`redis.call('sadd', 's', 'm') return redis.call('smembers', 's')`,
		`redis.call('zadd', 'z', 1.5, 'm') return redis.call('zscore', 'z', 'm')`,
	} {
		w.compare(source)
		w.compare("redis.setresp(3) " + source)
	}
}

// Past 256 constants, or a batch of list items, the compiler takes other paths.
func TestLongConstructorAgainstRedis(t *testing.T) {
	var items strings.Builder
	for n := range 600 {
		fmt.Fprintf(&items, "'v%d', k%d = %d.5, ", n, n, n)
	}
	newTwin(t).compare(`local t = {` + items.String() + `} t.last = 'x' return {t, t.k599 * 2, t.last:upper()}`)
}

func pick(rng *rand.Rand, choices ...string) string { return choices[rng.IntN(len(choices))] }

func TestRandomPatternsAgainstRedis(t *testing.T) {
	w, rng := newTwin(t), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var subject, pattern string
		for range rng.IntN(8) {
			subject += pick(rng, "a", "a", "b", "A", "1", " ", "(", ")", "-", "]")
		}
		for range rng.IntN(6) {
			pattern += pick(rng, "a", "b", ".", "%a", "%W", "%d", "%p", "[a-b]", "[^a]", "[", "]", "%", "*", "+", "-", "?",
				"(", ")", "()", "(a*)", "(.-)", "^", "$", "%1", "%b()", "%f[%w]")
		}
		w.compare(fmt.Sprintf(`local s, p = %q, %q
			return {{pcall(string.find, s, p, %d)}, {pcall(string.gsub, s, p, '<%%1>')}, {pcall(s:gmatch(p))}}`,
			subject, pattern, rng.IntN(7)-3))
	}
}

// randomExpression is over the variables a, b, c and t, and never fails.
func randomExpression(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(rng, "a", "b", "c", "a", "b", "c", "1", "'s'", "nil", "false", "true", "t.x", "t[1]", "two(a, b)")
	}
	return fill(rng, depth, pick(rng, "(@ and @)", "(@ or @)", "(@ or @)", "(not @)", "(@ == @)", "(@ ~= @)", "two(@, @)",
		"(two(@, @))", "(tostring(@) .. #tostring(@))", "(#tostring(@) + 1)", "({@, x=@}).x", "(function() return @ end)()"))
}

func fill(rng *rand.Rand, depth int, template string) string {
	for strings.Contains(template, "@") {
		template = strings.Replace(template, "@", randomExpression(rng, rng.IntN(depth)), 1)
	}
	return template
}

func TestRandomProgramsAgainstRedis(t *testing.T) {
	w, rng := newTwin(t), rand.New(rand.NewPCG(2, 2))
	for range 500 {
		var body []string
		for range 3 {
			body = append(body, fill(rng, 4, pick(rng, "a = @", "b = @", "c = @", "t.x = @", "t[1] = @", "a, b = @, @", "t.x, c = @",
				"local a, c = @", "local b = @", "if @ then a = @ else b = @ end", "for i = 1, 2 do c = @ end",
				"c = {@, @, y=@} c = c.y", "t[@ and 1 or 'x'] = @", "c = not @", "c = @ == @", "while @ do a = @ break end",
				"repeat local d = @ b = d until d or true", "do local function set() a, b = @, @ end set() end", "local a, b = b, a")))
		}
		w.compare(`local function two(x, y) return y, x end
			local function run(a, b) local c, t = 3, {} ` + strings.Join(body, "; ") + `
			return {tostring(a), tostring(b), tostring(c), tostring(t.x), tostring(t[1])} end
			return run(false, 2)`)
	}
}
