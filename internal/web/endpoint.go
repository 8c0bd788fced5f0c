package web

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rollcall/rollcall/internal/table"
)

// A cost says which limits apply to a call.
type cost uint8

const (
	// quick has a time limit.
	quick cost = iota
	// heavy also waits its turn among the queries.
	heavy
	// long waits its turn among the transfers, and then takes as long as it needs.
	long
)

// A privilege is what a caller needs.
type privilege uint8

const (
	reader privilege = iota
	writer
	// owner is for calls that make the server dial other hosts.
	owner
)

// An endpoint is one call of the API.
type endpoint struct {
	// route is a method, and a path after the API's prefix.
	route, id, summary string
	needs              privilege
	cost               cost
	// streams are the media types of a reply that is a file.
	streams []string
}

// noParams is for a call that takes only db.
type noParams struct{}

// handle adds an endpoint that takes its arguments from the URL.
func handle[Params, Result any](s *Server, e endpoint, run func(*call, *Params) (Result, error)) *huma.Operation {
	return register(s, e, func(c *call, p *Params) (none Result, _ error) {
		if err := c.admit(e.cost); err != nil {
			return none, err
		}
		return run(c, p)
	})
}

// handleBody adds an endpoint that takes its arguments from the body.
func handleBody[Body, Result any](s *Server, e endpoint, run func(*call, *Body) (Result, error)) {
	op := register(s, e, func(c *call, _ *noParams) (none Result, _ error) {
		var body Body
		if err := c.readBody(&body); err != nil {
			return none, err
		}
		if err := c.admit(e.cost); err != nil {
			return none, err
		}
		return run(c, &body)
	})
	s.describeBody(op, reflect.TypeFor[Body]())
}

// handleRows adds an endpoint whose result can also be had as CSV.
func handleRows[Params interface{ WantsCSV() bool }, Result any](s *Server, e endpoint, rows func(Result) *table.Table, run func(*call, *Params) (Result, error)) {
	op := handle(s, e, func(c *call, p *Params) (Result, error) {
		result, err := run(c, p)
		if err == nil && (*p).WantsCSV() {
			err = rows(result).WriteCSV(c.stream(csvType, e.id+".csv"), nil)
		}
		return result, err
	})
	op.Responses["200"].Content[csvType] = fileSchema
}

// register adds an endpoint that admits its own calls, and returns its entry in the document.
func register[Params, Result any](s *Server, e endpoint, run func(*call, *Params) (Result, error)) *huma.Operation {
	r := &route{API: s.api, endpoint: e, result: reflect.TypeFor[Result]()}
	huma.Register(r, r.operation(), func(_ context.Context, p *Params) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			c := s.newCall(humago.Unwrap(ctx))
			defer c.release()
			c.finish(run(c, p))
		}}, nil
	})
	return r.documented
}

func (s *Server) describeBody(op *huma.Operation, body reflect.Type) {
	if !op.Hidden {
		op.RequestBody = &huma.RequestBody{Required: true, Content: jsonOf(s.api, body)}
	}
}
