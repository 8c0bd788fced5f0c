package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCallDepth    = 4096    // in one thread
	maxRegisters    = 1 << 17 // in one thread
	maxProtectDepth = 200     // as in Lua
	maxIdleThreads  = 4
	maxResults      = 8000 // from one built-in, as in Lua
)

var threadOptions = lua.Options{
	SkipOpenLibs:        true,
	CallStackSize:       maxCallDepth,
	MinimizeStackMemory: true,
	RegistrySize:        128,
	RegistryGrowStep:    1024,
	RegistryMaxSize:     maxRegisters,
}

// A failure is a Lua error, and the panic that carries it.
type failure struct {
	value lua.LValue
	line  int
}

func raise(thread *lua.LState, value lua.LValue) {
	line := lineAt(thread, 0)
	if line == 0 {
		line = lineAt(thread, 1)
	}
	panic(&failure{value, line})
}

// lineAt returns the line being run some calls up the stack, or 0 if it is not Lua's.
func lineAt(thread *lua.LState, level int) int {
	call, ok := thread.GetStack(level)
	if !ok {
		return 0
	}
	if _, err := thread.GetInfo("l", call, lua.LNil); err != nil {
		return 0
	}
	return max(call.CurrentLine, 0)
}

// located starts a message with its line, if it has one.
func located(line int, message string) lua.LValue {
	if line == 0 {
		return lua.LString(message)
	}
	return lua.LString(fmt.Sprintf("%s:%d: %s", chunkName, line, message))
}

// reply is the error that a client gets when nothing catches the failure.
func (e *failure) reply() string {
	t, ok := e.value.(*lua.LTable)
	if !ok {
		return "ERR " + describe(e.value)
	}
	if text, ok := toString(t.RawGetString("err")); ok {
		return text
	}
	return "ERR unknown error"
}

func (r *Runner) takeThread() *lua.LState {
	if last := len(r.idle) - 1; last >= 0 {
		thread := r.idle[last]
		r.idle[last], r.idle = nil, r.idle[:last]
		return thread
	}
	thread, _ := r.sandbox.state.NewThread()
	thread.SetContext(r.budget)
	thread.Panic = func(thread *lua.LState) { raise(thread, thread.Get(-1)) }
	return thread
}

// releaseThread takes back a thread that has not failed.
func (r *Runner) releaseThread(thread *lua.LState) {
	if len(r.idle) < maxIdleThreads {
		thread.SetTop(0)
		r.idle = append(r.idle, thread)
	}
}

// protect calls the function at the bottom of a thread's stack with the values
// above it, and leaves the results. After a failure the thread is of no use.
//
// gopher-lua's own PCall detaches closures from the locals of functions that
// are still running, and builds a traceback with a line for every tail call.
func (r *Runner) protect(thread *lua.LState) (failed *failure) {
	defer func() {
		if r.link.calling {
			return // Not the script's panic to catch.
		}
		switch cause := recover().(type) {
		case nil:
		case *failure:
			r.budget.poll() // Its message may be a copy of a huge string.
			failed = cause
		case abort:
			panic(cause)
		default: // This is how gopher-lua reports a full call stack.
			line := lineAt(thread, 0)
			failed = &failure{located(line, fmt.Sprint(cause)), line}
		}
	}()
	thread.Call(thread.GetTop()-1, lua.MultRet)
	return nil
}

// protectedCall replaces a function and its arguments, the top n values of the
// frame, by true and the results. If the function fails it only removes them.
func (f frame) protectedCall(n int) *failure {
	r, owner := f.runner, f.runner.running
	if owner.protectDepth == maxProtectDepth {
		f.fail("C stack overflow")
	}
	thread := r.takeThread()
	f.XMoveTo(thread, n)
	owner.protectDepth++
	failed := r.protect(thread)
	owner.protectDepth--
	if failed == nil {
		f.Push(lua.LTrue)
		thread.XMoveTo(f.LState, thread.GetTop())
		r.releaseThread(thread)
	}
	return failed
}
