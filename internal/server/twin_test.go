//go:build redis

package server_test

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/server"
)

// A twin is Rollcall and Redis side by side, each with a RESP2 and a RESP3 client.
type twin struct {
	t        *testing.T
	rollcall *instance
	redis    string
	pairs    [2]pair
	history  []string
}

type pair struct{ ours, theirs *conn }

func startRedis(t *testing.T) (address string) {
	// Redis notices a timeout only as often as hz says.
	redis, err := redisproc.Start(t.Context(), redisproc.Options{TempDir: t.TempDir(), Args: []string{"--hz", "500"}})
	must(t, err)
	t.Cleanup(func() { must(t, redis.Close()) })
	return redis.Addr()
}

func newTwin(t *testing.T) *twin {
	w := &twin{t: t, rollcall: start(t, server.Options{}), redis: startRedis(t)}
	w.connect()
	return w
}

func (w *twin) connect() {
	for i := range w.pairs {
		w.pairs[i] = pair{w.rollcall.dial(), dial(w.t, w.redis)}
		w.compare(i, []string{"HELLO", strconv.Itoa(2 + i)})
	}
}

// reopen restarts or crashes Rollcall, which then must have all that Redis has.
func (w *twin) reopen(how string, reopen func()) {
	w.history = append(w.history, how)
	w.pairs[0].theirs.run("SCRIPT FLUSH")
	reopen()
	w.connect()
	w.compareAllKeys()
}

func (w *twin) compareAllKeys() {
	for _, db := range []string{"15", "1", "0"} {
		replies := w.compare(0, []string{"SELECT", db}, []string{"DBSIZE"}, []string{"KEYS", "*"})
		for _, key := range texts(replies[2]) {
			w.compare(0, []string{"GET", key}, []string{"BITCOUNT", key}, []string{"LRANGE", key, "0", "-1"}, []string{"PEXPIRETIME", key})
		}
	}
}

// compare sends a pipeline to both servers, and returns Redis's replies if Rollcall's are the same.
func (w *twin) compare(client int, commands ...[]string) (replies []resp.Value) {
	w.t.Helper()
	p, data := w.pairs[client], encode(commands...)
	p.ours.write(data)
	p.theirs.write(data)
	for _, args := range commands {
		w.history = append(w.history, fmt.Sprintf("RESP%d> %s", 2+client, spell(args)))
		got, want := p.ours.read(), p.theirs.read()
		if !alike(args[0], got, want) {
			w.t.Fatalf("after\n%s\n%s", strings.Join(w.history[max(0, len(w.history)-historyShown):], "\n"), contrast(got, want))
		}
		replies = append(replies, want)
	}
	return replies
}

const historyShown = 100

// compareLines runs the commands one by one in each protocol.
func (w *twin) compareLines(lines ...string) {
	w.t.Helper()
	for client := range w.pairs {
		for _, line := range lines {
			w.compare(client, words(line))
		}
	}
}

func spell(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = arg; len(arg) > 100 {
			quoted[i] = fmt.Sprintf("%q…%d", arg[:2], len(arg))
		} else if text := strconv.Quote(arg); text[1:len(text)-1] != arg || arg == "" || strings.Contains(arg, " ") {
			quoted[i] = text
		}
	}
	return abridge(strings.Join(quoted, " "))
}

// contrast shows two replies from shortly before they part.
func contrast(ours, theirs resp.Value) string {
	got, want, same := ours.String(), theirs.String(), 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-80)
	return fmt.Sprintf("from character %d,\n got %s\nwant %s", from, abridge(got[from:]), abridge(want[from:]))
}

const syntaxError = "ERR Error compiling script (new function): user_script:1: "

// alike allows only for what depends on the clock, the connection or the order of keys.
func alike(command string, got, want resp.Value) bool {
	switch {
	case got.Kind != want.Kind || len(got.Elements) != len(want.Elements):
		return false
	case got.Kind == resp.KindInt && got.Int > 0 && want.Int > 0:
		slack := map[string]int64{
			"TTL": int64(patience.Seconds()), "EXPIRETIME": int64(patience.Seconds()),
			"PTTL": patience.Milliseconds(), "PEXPIRETIME": patience.Milliseconds(),
		}[command]
		return command == "MEMORY" || max(got.Int-want.Int, want.Int-got.Int) <= slack
	case strings.HasPrefix(want.Text, syntaxError): // The compiler is another.
		return strings.HasPrefix(got.Text, syntaxError)
	case len(got.Elements) == 0:
		return got.Text == want.Text && got.Int == want.Int && got.Null == want.Null
	case command == "KEYS":
		return slices.Equal(slices.Sorted(slices.Values(texts(got))), slices.Sorted(slices.Values(texts(want))))
	case command == "SCAN":
		return got.Elements[0].Text == want.Elements[0].Text && alike("KEYS", got.Elements[1], want.Elements[1])
	case command == "HELLO":
		const version, id, modules = 3, 7, 13
		for _, i := range []int{version, id, modules} {
			got.Elements[i] = want.Elements[i]
		}
	}
	return slices.EqualFunc(got.Elements, want.Elements, func(a, b resp.Value) bool { return alike("", a, b) })
}

func digest(script string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(script))) }
