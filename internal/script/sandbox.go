package script

import (
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

const readOnlyMessage = "Attempt to modify a readonly table"

// A sandbox is everything that scripts share. They reach its tables only through
// views: empty tables that forward reads and refuse writes.
type sandbox struct {
	runner      *Runner
	state       *lua.LState // runs nothing, and is the parent of every thread
	globals     *lua.LTable
	globalsView *lua.LTable
	viewed      map[*lua.LTable]*lua.LTable // by view

	null                *lua.LUserData // cjson.null
	nextEntry, nextItem *lua.LFunction // what pairs and ipairs return
}

type constants map[string]lua.LValue

func newSandbox(r *Runner) *sandbox {
	s := &sandbox{runner: r, state: lua.NewState(threadOptions), viewed: map[*lua.LTable]*lua.LTable{}}
	s.state.G.MainThread = s.state
	s.null = s.state.NewUserData()
	s.nextEntry, s.nextItem = s.function("next", nextEntry), s.function("ipairs", nextItem)

	strings := s.table(stringLibrary, nil)
	s.globals = s.table(baseLibrary, constants{
		"_VERSION":  lua.LString(lua.LuaVersion),
		"redis":     s.view(s.table(redisLibrary, redisConstants)),
		"string":    s.view(strings),
		"table":     s.view(s.table(tableLibrary, nil)),
		"coroutine": s.view(s.table(coroutineLibrary, nil)),
		"math":      s.view(s.table(mathLibrary, constants{"pi": lua.LNumber(math.Pi), "huge": lua.LNumber(math.Inf(1))})),
		"bit":       s.view(s.table(bitLibrary, nil)),
		"cjson":     s.view(s.table(jsonLibrary, constants{"null": s.null})),
		"cmsgpack":  s.view(s.table(msgpackLibrary, nil)),
		"struct":    s.view(s.table(structLibrary, nil)),
	})
	for name, operator := range entries(s.table(operators, nil)) {
		s.globals.RawSet(name, operator)
	}
	s.globals.Metatable = s.table(library{"__index": missingGlobal}, nil)
	s.globalsView = s.view(s.globals)
	s.globals.RawSetString("_G", s.globalsView)

	s.state.SetMetatable(lua.LString(""), s.table(stringArithmetic, constants{
		"__index":     strings,
		"__metatable": s.view(s.table(nil, constants{"__index": s.globals.RawGetString("string")})),
	}))
	return s
}

func (s *sandbox) function(name string, call builtin) *lua.LFunction {
	r := s.runner
	return s.state.NewFunction(func(thread *lua.LState) int { return call(frame{thread, r, name}) })
}

func (s *sandbox) newTable(items, fields int) *lua.LTable {
	return s.state.CreateTable(min(items, lua.MaxArrayIndex), fields)
}

// record returns a table of one field.
func (s *sandbox) record(name string, value lua.LValue) *lua.LTable {
	t := s.newTable(0, 1)
	t.RawSetString(name, value)
	return t
}

// table fills a table in a fixed order, which is the order that pairs will give.
func (s *sandbox) table(functions library, values constants) *lua.LTable {
	t := s.newTable(0, len(functions)+len(values))
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		t.RawSetString(name, s.function(name, functions[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		t.RawSetString(name, values[name])
	}
	return t
}

func (s *sandbox) view(t *lua.LTable) *lua.LTable {
	view := s.newTable(0, 0)
	view.Metatable = s.table(library{"__newindex": refuseWrite}, constants{"__index": t, "__metatable": lua.LFalse})
	s.viewed[view] = t
	return view
}

// contents returns the table behind a view, and any other table as it is.
func (s *sandbox) contents(t *lua.LTable) *lua.LTable {
	if t.Metatable != lua.LNil {
		if viewed := s.viewed[t]; viewed != nil {
			return viewed
		}
	}
	return t
}

func (s *sandbox) setArguments(keys, args lua.LValue) {
	s.globals.RawSetString("KEYS", keys)
	s.globals.RawSetString("ARGV", args)
}

// load instantiates a script. One that only reads globals skips their view, which is faster.
func (s *sandbox) load(script *Script) *lua.LFunction {
	if script.setsGlobals {
		return &lua.LFunction{Proto: script.main, Env: s.globalsView}
	}
	return &lua.LFunction{Proto: script.main, Env: s.globals}
}

func refuseWrite(f frame) int { return f.returns(f.fail(readOnlyMessage)) }

func missingGlobal(f frame) int {
	return f.returns(f.fail("Script attempted to access nonexistent global variable '" + f.text(2) + "'"))
}
