package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"syscall"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

var (
	errStopping = api.NewProblem(http.StatusServiceUnavailable, "stopping", "the server is stopping")
	errDropped  = api.NewProblem(statusDropped, "dropped", "the client left, or stopped reading")
	errTooSlow  = errors.New("past the time limit")
)

// A call is one request to an endpoint.
type call struct {
	*exchange
	server  *Server
	request *http.Request
	// ctx ends when the client leaves, the time is up or the server stops.
	ctx context.Context
	db  api.Local

	frames   *frameWriter // if the client asked for frames
	download *download    // if the reply is a stream
	broken   bool         // a write to the client has failed
	releases []func()
}

func (s *Server) newCall(r *http.Request, w http.ResponseWriter) *call {
	x := exchangeOf(w)
	c := &call{exchange: x, server: s, request: r, ctx: r.Context(), db: api.Local{DB: s.databases[x.database]}}
	if r.Header.Get("Accept") == api.FramesType {
		c.frames = &frameWriter{to: x}
		c.ctx = rollcall.WithProgress(c.ctx, c.frames.progress)
	}
	return c
}

func (c *call) release() {
	for _, release := range slices.Backward(c.releases) {
		release()
	}
}

// admit waits for the call's turn, and then starts its time.
func (c *call) admit(cost cost) (err error) {
	switch {
	case c.owner:
		return nil
	case cost == long:
		return c.enter(c.server.transfers, 1)
	case cost == heavy:
		err = c.enter(c.server.queries, 1)
	}
	var cancel func()
	c.ctx, cancel = context.WithTimeoutCause(c.ctx, c.server.QueryTimeout, errTooSlow)
	c.releases = append(c.releases, cancel)
	return err
}

func (c *call) enter(g *gate, weight int64) error {
	leave, err := g.enter(c.ctx, weight)
	if err == nil {
		c.releases = append(c.releases, leave)
	}
	return err
}

// explain decides whose fault an error is.
func (c *call) explain(err error) *api.Problem {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		if cause := context.Cause(c.ctx); cause != nil {
			err = cause
		}
	}
	switch p := api.ProblemOf(err); {
	case c.broken, errors.Is(err, context.Canceled):
		return errDropped
	case p != nil:
		return p
	case errors.Is(err, errTooSlow):
		return api.NewProblem(http.StatusUnprocessableEntity, "time_limit", fmt.Sprintf(
			"the query was stopped after %v: ask for less, or start the server with a longer --query-timeout", c.server.QueryTimeout))
	case isSystemError(err), c.server.checkStore() != nil:
		return api.NewProblem(http.StatusInternalServerError, "", err.Error())
	}
	// A store that works has refused what it was given.
	return api.NewProblem(http.StatusBadRequest, "", err.Error())
}

func isSystemError(err error) bool {
	_, isFile := errors.AsType[*fs.PathError](err)
	_, isErrno := errors.AsType[syscall.Errno](err)
	_, isNetwork := errors.AsType[net.Error](err)
	return isFile || isErrno || isNetwork
}
