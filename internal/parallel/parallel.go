// Package parallel spreads numbered tasks over the processor's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Workers returns how many goroutines are worth starting for that many tasks.
func Workers(ctx context.Context, tasks int) int {
	cores := runtime.GOMAXPROCS(0)
	if ctx.Value(backgroundKey{}) != nil {
		cores /= 2
	}
	return max(1, min(tasks, cores))
}

// timeSlice is how long a worker keeps its core from short work, such as a
// write. The scheduler alone would let it keep it for 10 ms.
const timeSlice = 250 * time.Microsecond

// For calls do once for each task below tasks, and stops early at the first
// error or when ctx ends. Calls with the same worker number never overlap, so
// it can index scratch space. The calling goroutine is worker 0.
func For(ctx context.Context, workers, tasks int, do func(worker, task int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		others  sync.WaitGroup
	)
	work := func(worker int) {
		yielded := time.Now()
		for task := int(next.Add(1)) - 1; task < tasks && failure.Load() == nil; task = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = do(worker, task)
			}
			if err != nil {
				first := err
				failure.CompareAndSwap(nil, &first)
			}
			if time.Since(yielded) > timeSlice {
				runtime.Gosched()
				yielded = time.Now()
			}
		}
	}
	for worker := 1; worker < workers; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

type backgroundKey struct{}

// Background marks work that nobody is waiting for. [Workers] leaves it half of
// the cores: with all of them busy, every hand-off on the way to the disk or the
// network would wait for the scheduler's next tick.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}
