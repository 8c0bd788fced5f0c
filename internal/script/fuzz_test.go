package script

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rollcall/rollcall/internal/resp"
)

// FuzzAnyScript requires one whole reply or a clean stop, and a runner that is as good as new afterwards.
func FuzzAnyScript(f *testing.F) {
	for _, source := range []string{
		releaseLock, `redis = nil`, `string.rep = 1`, `return {1, {map = {a = 2}}, {err = 'x\n'}}`, `while true do end`,
		`return ('a.b'):gsub('(%w)%f[%W]', '%1%0'), ('%5.2f %q'):format(1, 'x')`,
		`return struct.unpack('>!4I2c0s', struct.pack('>!4I2c0s', 1, 'a', 'b'))`,
		`return coroutine.wrap(function(...) return pcall(coroutine.yield, cmsgpack.unpack('\146\1\161a')) end)(1)`,
		"return " + strings.Repeat("{", 2000) + strings.Repeat("}", 2000),
	} {
		f.Add(source)
	}
	r := NewRunner(4 * testLimit)
	f.Fuzz(func(t *testing.T, source string) {
		s, err := NewCache().Load([]byte(source), false)
		if err != nil {
			return
		}
		var stop atomic.Bool
		defer time.AfterFunc(20*time.Millisecond, func() { stop.Store(true) }).Stop()
		var reply resp.Writer
		err = r.Run(&stop, s, testKeys, testArgs, func(args [][]byte, reply *resp.Writer) { reply.Bulk(args[0]) }, &reply)
		if err != nil && (len(reply.Buf) > 0 || !errors.Is(err, ErrStopped) && !errors.Is(err, ErrMemory)) {
			t.Fatalf("got %v and %.100q", err, reply.Buf)
		}
		// A reply may nest deeper than package resp reads.
		if _, consumed, readErr := resp.ReadValue(reply.Buf); err == nil && consumed != len(reply.Buf) && strings.Count(string(reply.Buf), "*") <= resp.MaxDepth {
			t.Fatalf("%.200q is not one reply: %v", reply.Buf, readErr)
		}
		if got := evaluate(t, r, releaseLock, 2, fakeServer); got != "1" {
			t.Fatalf("the next script gave %s", got)
		}
	})
}

// FuzzJSON takes a text through cjson and cmsgpack, and back to JSON.
func FuzzJSON(f *testing.F) {
	for _, text := range []string{`{"a":[1,-2.5,300,"\u00e9\ud83d\ude00\n/"],"":{"b":true}}`, ` -70000 `, `[1,`, `"\ud83d"`, strings.Repeat("[", 2000)} {
		f.Add(text)
	}
	r, s := NewRunner(1<<30), load(f, `return cjson.encode((cmsgpack.unpack(cmsgpack.pack(cjson.decode(ARGV[1])))))`)
	f.Fuzz(func(t *testing.T, text string) {
		var reply resp.Writer
		if err := r.Run(new(atomic.Bool), s, nil, [][]byte{[]byte(text)}, fakeServer, &reply); err != nil {
			t.Fatal(err)
		}
		var got, want any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || !survivesLua(want, 0) {
			return
		}
		v, _, _ := resp.ReadValue(reply.Buf)
		if strings.Contains(strings.ToLower(text), `\ud`) && v.Kind == resp.KindError {
			return // encoding/json replaces half a surrogate pair, which cjson refuses.
		}
		if err := json.Unmarshal([]byte(v.Text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %s", v)
		}
	})
}

// survivesLua is false for what Redis loses too: nulls, empty arrays, deep tables, and digits past the 14th.
func survivesLua(value any, depth int) bool {
	survives := depth < maxPackNesting
	switch v := value.(type) {
	case nil:
		return false
	case float64:
		short, _ := parseNumber(formatNumber(v))
		return short == v
	case []any:
		for _, item := range v {
			survives = survives && survivesLua(item, depth+1)
		}
		return survives && len(v) > 0
	case map[string]any:
		for _, field := range v {
			survives = survives && survivesLua(field, depth+1)
		}
	}
	return survives
}
