package web

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rollcall/rollcall/internal/api"
)

// maxWaiting is how many requests may queue at a gate. More are refused at once.
const maxWaiting = 256

// A gate lets a limited weight of requests in at a time, in the order that they came.
type gate struct {
	room     *semaphore.Weighted
	patience time.Duration
	full     *api.Problem

	inside, waiting atomic.Int64
}

func newGate(name string, capacity int64, patience time.Duration) *gate {
	full := api.NewProblem(http.StatusTooManyRequests, "busy", fmt.Sprintf("the server is busy with other %s: try again soon", name))
	return &gate{room: semaphore.NewWeighted(capacity), patience: patience, full: full}
}

func (g *gate) enter(ctx context.Context, weight int64) (leave func(), err error) {
	if !g.room.TryAcquire(weight) {
		if err := g.wait(ctx, weight); err != nil {
			return nil, err
		}
	}
	g.inside.Add(1)
	return func() {
		g.inside.Add(-1)
		g.room.Release(weight)
	}, nil
}

func (g *gate) wait(ctx context.Context, weight int64) error {
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > maxWaiting {
		return g.full
	}
	ctx, cancel := context.WithTimeoutCause(ctx, g.patience, g.full)
	defer cancel()
	if g.room.Acquire(ctx, weight) != nil {
		return context.Cause(ctx)
	}
	return nil
}
