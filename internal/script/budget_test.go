package script

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/rollcall/rollcall/internal/resp"
)

// runAborted checks that a script ends with want, writes nothing, and leaves the runner fit for the next.
func runAborted(t *testing.T, r *Runner, stop *atomic.Bool, source string, call Caller, want error) {
	t.Helper()
	const earlier = "+earlier\r\n"
	reply := resp.Writer{Buf: []byte(earlier)}
	if err := r.Run(stop, load(t, source), nil, nil, call, &reply); !errors.Is(err, want) || string(reply.Buf) != earlier {
		t.Errorf("%s\n got %v and %.200q, want %v", source, err, reply.Buf, want)
	}
	if got := evaluate(t, r, releaseLock, 2, fakeServer); got != "1" {
		t.Errorf("after %s\nthe next script gave %s", source, got)
	}
}

func TestStopEndsEndlessScripts(t *testing.T) {
	const bomb = `('a'):rep(1e5), ('a-'):rep(30) .. 'b'`
	r := NewRunner(1 << 30)
	for _, source := range []string{
		`while true do end`,
		`local function f() return f() end f()`,
		`while true do pcall(function() while true do end end) end`,
		`local function spin() while true do end end while true do xpcall(spin, spin) end`,
		`while true do coroutine.resume(coroutine.create(function() while true do end end)) end`,
		`string.find(` + bomb + `)`,
		`string.gsub(` + bomb + `, '')`,
		`string.gmatch(` + bomb + `)()`,
		`table.insert({}, -1e15, 1)`,
		`local t = {} for i = 1, 1e3 do t[i] = i end while true do table.sort(t, rawequal) end`,
	} {
		// Stop is set from outside once the script is under way, as SCRIPT KILL does.
		var stop atomic.Bool
		runAborted(t, r, &stop, `redis.call('get') `+source, func(args [][]byte, reply *resp.Writer) {
			go stop.Store(true)
			fakeServer(args, reply)
		}, ErrStopped)
	}
}

func TestCallerCanStop(t *testing.T) {
	var stop atomic.Bool
	calls := 0
	runAborted(t, NewRunner(testLimit), &stop, `pcall(redis.pcall, 'get') redis.call('get')`, func([][]byte, *resp.Writer) {
		calls++
		stop.Store(true)
	}, ErrStopped)
	if calls != 1 {
		t.Errorf("%d commands ran, want 1", calls)
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestMemoryLimit(t *testing.T) {
	const prelude = `local big = ('x'):rep(2^20) local function tree(t) for i = 1, 60 do t = {t, t} end return t end `
	var stored [][]byte
	store := func(_ [][]byte, reply *resp.Writer) {
		stored = append(stored, make([]byte, 1<<20))
		reply.OK()
	}
	r := NewRunner(testLimit)
	for _, source := range []string{
		`while true do big = big .. big end`,
		`while true do pcall(string.rep, 'x', 1e10) end`,
		`return big:rep(2^53)`,
		`local t = {} for i = 1, 1e9 do t[i] = i end`,
		`local t = {} for i = 1, 1e9 do t = {t, [65000] = 1} end`,
		`local t = {} for i = 1, 1e9 do t[i] = big:upper() end`,
		`local t = {} for i = 1, 1e3 do t[i] = big end return table.concat(t)`,
		`local t = {} for i = 1, 1e3 do t[i] = big end return ('%s'):rep(1e3):format(unpack(t))`,
		`local t = {} for i = 1, 1e3 do t[i] = big end return redis.call(unpack(t))`,
		`local t = {} for i = 1, 1e3 do t[i] = big end return struct.pack(('s'):rep(1e3), unpack(t))`,
		`return big:gsub('x', big)`,
		`local function f() coroutine.wrap(f)() end f()`,
		`local t = setmetatable({}, {__index = function(t, n) if n % 1000 == 0 then pcall(function() return t[n + 1] end) end return t[n + 1] end}) return t[1]`,
		`return cjson.encode(tree({big}))`,
		`return cjson.decode('[' .. ('{},'):rep(2^20) .. '1]')`,
		`return cmsgpack.unpack('\221\255\255\255\255' .. ('\144'):rep(2^20))`,
		`return tree({big})`,
		`return tree({1234567890})`,
		`local t = {} t[1] = t return t`,
		`while true do redis.call('set') end`,
	} {
		stored = nil
		before := allocated()
		runAborted(t, r, new(atomic.Bool), prelude+source, store, ErrMemory)
		// Garbage counts here too, and append leaves several times what it keeps.
		if total := allocated() - before; total > 12*testLimit {
			t.Errorf("%s\nallocated %d MiB in all", source, total>>20)
		}
	}
}

func TestGarbageIsNotCharged(t *testing.T) {
	const source = `local kept, n = ('k'):rep(2^23), 0 for i = 1, 100 do n = n + #('x'):rep(2^20) end return n + #kept`
	if got := evaluate(t, NewRunner(testLimit), source, 2, fakeServer); got != "113246208" {
		t.Errorf("got %s", got)
	}
}

func TestEarlierGarbageHidesNothing(t *testing.T) {
	garbage := make([]byte, 8*testLimit)
	r := NewRunner(testLimit)
	runtime.KeepAlive(garbage)
	runAborted(t, r, new(atomic.Bool), `local t = {} for i = 1, 40 do t[i] = ('x'):rep(2^20) end`, fakeServer, ErrMemory)
}
