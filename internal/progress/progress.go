// Package progress carries news of long work to whoever asked for it, through a context.
package progress

import (
	"context"
	"sync"
)

// An Update says how far one task has come. The task ends when Done reaches Total.
type Update struct {
	Task        string
	Done, Total int64
}

type contextKey struct{}

// With returns a context whose work calls report. Calls for one task never overlap.
func With(ctx context.Context, report func(Update)) context.Context {
	return context.WithValue(ctx, contextKey{}, report)
}

// A Task reports one piece of work. It is safe for concurrent use, and nil when nobody listens.
type Task struct {
	report func(Update)
	mu     sync.Mutex
	state  Update
}

// Start begins a task of that many steps.
func Start(ctx context.Context, name string, steps int) *Task {
	report, ok := ctx.Value(contextKey{}).(func(Update))
	if !ok || steps == 0 {
		return nil
	}
	t := &Task{report: report, state: Update{Task: name, Total: int64(steps)}}
	report(t.state)
	return t
}

// Step reports one more step done.
func (t *Task) Step() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Done++
	t.report(t.state)
}
