package script

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

var coroutineLibrary = library{
	"create":  func(f frame) int { return f.returns(f.newCoroutine()) },
	"resume":  resumeCoroutine,
	"wrap":    wrapCoroutine,
	"yield":   yieldCoroutine,
	"status":  coroutineStatus,
	"running": runningCoroutine,
}

// A coroutine runs on a goroutine of its own, in turn with the others.
// gopher-lua's coroutines swallow panics, and so could outlive an abort.
type coroutine struct {
	thread       *lua.LState // also what scripts know it by
	status       string
	protectDepth int

	// A coroutine yields the thread whose frame holds the values. Those that
	// it is resumed with are put in their place.
	next   func() (*lua.LState, bool)
	yield  func(*lua.LState) bool
	stop   func()
	parked *lua.LState
	failed *failure
}

func (f frame) newCoroutine() *lua.LState {
	r, body := f.runner, f.function(1)
	thread := r.takeThread()
	thread.Push(body)
	c := &coroutine{thread: thread, parked: thread, status: "suspended"}
	c.next, c.stop = iter.Pull(func(yield func(*lua.LState) bool) {
		c.yield = yield
		c.failed = r.protect(thread)
	})
	r.coroutines[thread] = c
	return thread
}

// resume replaces the frame's values by those that a coroutine next yields or
// returns. If there is an error instead, it returns that.
func (f frame) resume(thread *lua.LState) (problem lua.LValue) {
	r := f.runner
	c, resumer := r.coroutines[thread], r.running
	if c == nil {
		return lua.LString("cannot resume dead coroutine")
	}
	if c.status != "suspended" {
		return lua.LString("cannot resume " + c.status + " coroutine")
	}
	f.XMoveTo(c.parked, f.GetTop())
	r.running, c.status, resumer.status = c, "running", "normal"
	source, alive := c.next()
	r.running, c.status, resumer.status = resumer, "suspended", "running"
	if !alive {
		delete(r.coroutines, thread)
		if c.failed != nil {
			return c.failed.value
		}
		source = thread
	}
	c.parked = source
	source.XMoveTo(f.LState, source.GetTop())
	return nil
}

func (f frame) thread(i int) *lua.LState {
	thread, ok := f.Get(i).(*lua.LState)
	if !ok {
		f.badArgument(i, "coroutine expected")
	}
	return thread
}

func resumeCoroutine(f frame) int {
	thread := f.thread(1)
	f.Remove(1)
	if problem := f.resume(thread); problem != nil {
		return f.returns(lua.LFalse, problem)
	}
	f.Insert(lua.LTrue, 1)
	return f.GetTop()
}

func wrapCoroutine(f frame) int {
	thread := f.newCoroutine()
	return f.returns(f.runner.sandbox.function("wrap", func(f frame) int {
		if problem := f.resume(thread); problem != nil {
			if message, ok := toString(problem); ok {
				f.fail(message)
			}
			raise(f.LState, problem)
		}
		return f.GetTop()
	}))
}

func yieldCoroutine(f frame) int {
	c := f.runner.running
	if c.thread == nil {
		raise(f.LState, lua.LString("attempt to yield across metamethod/C-call boundary"))
	}
	if !c.yield(f.LState) {
		panic(abort{ErrStopped}) // The run is over.
	}
	return f.GetTop()
}

func coroutineStatus(f frame) int {
	if c := f.runner.coroutines[f.thread(1)]; c != nil {
		return f.returnText(c.status)
	}
	return f.returnText("dead")
}

func runningCoroutine(f frame) int {
	if thread := f.runner.running.thread; thread != nil {
		return f.returns(thread)
	}
	return f.returns(lua.LNil)
}

// endCoroutines unwinds the coroutines that a script left suspended.
func (r *Runner) endCoroutines() {
	if len(r.coroutines) == 0 {
		return
	}
	for _, c := range r.coroutines {
		c.end()
	}
	r.coroutines = map[*lua.LState]*coroutine{}
}

func (c *coroutine) end() {
	defer func() { _ = recover() }() // The abort from yieldCoroutine.
	c.stop()
}
