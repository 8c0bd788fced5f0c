package script

import (
	"runtime"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/resp"
)

func TestRepliesPassThroughUnchanged(t *testing.T) {
	r := NewRunner(testLimit)
	for _, reply := range []string{
		":-5\r\n", "+OK\r\n", "$0\r\n\r\n", "_\r\n", "#f\r\n", ",1.5\r\n", "(123\r\n", "=6\r\ntxt:hi\r\n", "-E no\r\n",
		"*2\r\n:1\r\n*0\r\n", "%1\r\n$1\r\nk\r\n:1\r\n", "~1\r\n$1\r\nm\r\n",
	} {
		got := evaluate(t, r, `redis.setresp(3) return redis.pcall('any')`, 3, func(_ [][]byte, w *resp.Writer) {
			w.Buf = append(w.Buf, reply...)
		})
		if want := spell(t, []byte(reply)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestErrorsThatRedisWordsOtherwise(t *testing.T) {
	r := NewRunner(testLimit)
	for source, want := range map[string]string{
		`redis.call('lpop')`:                                       "WRONGTYPE not that script: ",
		`local t return t.x`:                                       "ERR user_script:1: attempt to index",
		`local function f() f() end f()`:                           "ERR user_script:1: lua callstack overflow",
		`('a'):rep(1e4):find(('a?'):rep(1e4))`:                     "ERR user_script:1: pattern too complex",
		`table.insert(redis, 1)`:                                   readOnlyMessage,
		`local function f(...) f(1, ...) end f()`:                  "registry overflow",
		`local function f() error(select(2, pcall(f)), 0) end f()`: "C stack overflow",
	} {
		if got := evaluate(t, r, source, 2, fakeServer); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestSandboxHasNoWayOut(t *testing.T) {
	r := NewRunner(testLimit)
	for name := range strings.FieldsSeq("os io debug package require module dofile loadfile load loadstring print getfenv setfenv newproxy collectgarbage") {
		if got := evaluate(t, r, "return "+name, 2, fakeServer); !strings.Contains(got, "nonexistent global variable '"+name+"'") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestNothingLeaksIntoTheNextScript(t *testing.T) {
	const (
		// It tries to change every table that it can reach.
		meddler = `
			local seen = {}
			local function visit(t)
				if type(t) ~= 'table' or seen[t] then return end
				seen[t] = true
				visit(getmetatable(t))
				visit((select(2, pairs(t))))
				for _, v in pairs(t) do visit(v) end
				pcall(function() t.leak = 1 end)
				pcall(rawset, t, 'leak', 1)
				pcall(table.insert, t, 1)
				pcall(setmetatable, t, {__index = {leak = 1}})
			end
			visit(_G) visit(getmetatable(''))
			redis.setresp(3) math.randomseed(5)
			for i = 1, 100 do coroutine.wrap(function() pcall(coroutine.yield) end)() end
			return 1`
		observer = `
			local found = {math.random(1e9), true, (''):len(), getmetatable('').leak or 0}
			for name, t in pairs(_G) do
				found[#found + 1] = name
				if type(t) == 'table' and t ~= _G then found[#found + 1] = {#t, t.leak} end
			end
			return found`
	)
	r := NewRunner(testLimit)
	want, goroutines := evaluate(t, r, observer, 3, fakeServer), runtime.NumGoroutine()
	if got := evaluate(t, r, meddler, 3, fakeServer); got != "1" {
		t.Fatal(got)
	}
	if got := evaluate(t, r, observer, 3, fakeServer); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if left := runtime.NumGoroutine() - goroutines; left > 0 {
		t.Errorf("%d goroutines were left", left)
	}
}

func TestCallersPanicIsNotCaught(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	evaluate(t, NewRunner(testLimit), `coroutine.resume(coroutine.create(function() pcall(redis.call, 'get') end))`, 2,
		func([][]byte, *resp.Writer) { panic("broken") })
}
