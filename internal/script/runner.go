package script

import (
	"errors"
	"fmt"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/rollcall/rollcall/internal/resp"
)

// The ways in which a script is cut short. Its writes should then be undone.
var (
	ErrStopped = errors.New("script was stopped")
	ErrMemory  = errors.New("script reached its memory limit")
)

// A Caller runs one command for a script and writes exactly one reply, which may
// be an error. It must not keep args. Calls never overlap, but those from a Lua
// coroutine come on another goroutine. A panic passes through Run.
type Caller func(args [][]byte, reply *resp.Writer)

// A Runner runs scripts, one at a time. Nothing that one does is seen by the next.
type Runner struct {
	budget  *budget
	sandbox *sandbox
	idle    []*lua.LState // threads with empty stacks

	// The rest belongs to the current run.
	link       link
	random     rand48
	root       coroutine // stands for the script itself
	running    *coroutine
	coroutines map[*lua.LState]*coroutine // those that have not ended
}

// NewRunner returns a runner that ends any script during which the process's
// live memory grows by more than memoryLimit bytes.
func NewRunner(memoryLimit int64) *Runner {
	r := &Runner{budget: newBudget(memoryLimit), coroutines: map[*lua.LState]*coroutine{}}
	r.sandbox = newSandbox(r)
	return r
}

// Run runs a script and writes its result, or the error that it raised, to reply.
// It returns ErrStopped if stop becomes true, or ErrMemory, and then writes nothing.
func (r *Runner) Run(stop *atomic.Bool, s *Script, keys, args [][]byte, call Caller, reply *resp.Writer) (err error) {
	written := len(reply.Buf)
	defer func() {
		cause := recover()
		r.reset()
		if aborted, ok := cause.(abort); ok {
			reply.Buf, err = reply.Buf[:written], aborted.reason
		} else if cause != nil {
			panic(cause)
		}
	}()
	r.budget.begin(stop)
	r.link.begin(call)
	r.random.seed(0)
	r.running = &r.root
	r.sandbox.setArguments(r.list(keys), r.list(args))

	thread := r.takeThread()
	thread.Push(r.sandbox.load(s))
	if failed := r.protect(thread); failed != nil {
		reply.Error(fmt.Sprintf("%s script: %s, on @%s:%d.", failed.reply(), s.SHA, chunkName, failed.line))
	} else {
		encoder{reply, r.budget, r.link.reply.Protocol}.write(thread.Get(1), 0)
		r.releaseThread(thread)
	}
	r.budget.checkStop()
	return nil
}

func (r *Runner) list(items [][]byte) *lua.LTable {
	t := r.sandbox.newTable(len(items), 0)
	for i, item := range items {
		r.budget.reserve(len(item))
		t.RawSetInt(i+1, lua.LString(item))
	}
	return t
}

func (r *Runner) reset() {
	r.link.end()
	r.endCoroutines()
	r.sandbox.setArguments(lua.LFalse, lua.LFalse)
	r.root = coroutine{}
}
