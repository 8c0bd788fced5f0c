package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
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

var (
	errReadOnly  = api.NewProblem(http.StatusForbidden, "read_only", "this password can only read")
	errOwnerOnly = api.NewProblem(http.StatusForbidden, "local_only",
		"a server does not connect to other hosts for a remote caller: run the command on its machine, with --data")
)

// An endpoint is one call of the API.
type endpoint struct {
	// route is a method, and a path after [api.Prefix].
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
	if e.needs != owner {
		op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: schemaOf[Body](s)}}}
	}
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

// register returns the operation's entry in the document.
func register[Params, Result any](s *Server, e endpoint, run func(*call, *Params) (Result, error)) *huma.Operation {
	method, path, _ := strings.Cut(e.route, " ")
	var (
		op         *huma.Operation
		repeatable = map[string]bool{}
	)
	prepare := func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		x := exchangeOf(w)
		x.operation = e.id
		if refusal := e.permit(x); refusal != nil {
			x.refuse(refusal)
		} else if x.database, refusal = checkParams(r.URL.RawQuery, repeatable); refusal != nil {
			x.refuse(refusal)
		} else {
			next(ctx)
		}
	}
	huma.Register(documenting{s.api, &op}, huma.Operation{
		OperationID: e.id, Method: method, Path: api.Prefix + path, Summary: e.summary, Hidden: e.needs == owner,
		Parameters: []*huma.Param{databaseParam}, Middlewares: huma.Middlewares{prepare},
	}, func(_ context.Context, p *Params) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			c := s.newCall(humago.Unwrap(ctx))
			defer c.release()
			c.finish(run(c, p))
		}}, nil
	})
	for _, param := range op.Parameters {
		repeatable[param.Name] = param.Schema.Type == huma.TypeArray
	}
	content := map[string]*huma.MediaType{}
	for _, mediaType := range e.streams {
		content[mediaType] = fileSchema
	}
	if len(content) == 0 && !op.Hidden {
		content[jsonType] = &huma.MediaType{Schema: schemaOf[Result](s)}
	}
	op.Responses["200"].Content = content
	return op
}

// documenting is an API that also hands each operation to its caller, to describe what huma does not see.
type documenting struct {
	huma.API
	op **huma.Operation
}

func (d documenting) DocumentOperation(op *huma.Operation) {
	if *d.op = op; !op.Hidden {
		d.OpenAPI().AddOperation(op)
	}
}

func schemaOf[T any](s *Server) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func (e endpoint) permit(x *exchange) *api.Problem {
	switch {
	case e.needs == owner && !x.owner:
		return errOwnerOnly
	case e.needs == writer && x.level < access.Write:
		return errReadOnly
	}
	return nil
}

// checkParams refuses what huma would pass over, since a filter that is ignored is a wrong answer.
func checkParams(query string, repeatable map[string]bool) (database int, _ *api.Problem) {
	params, err := url.ParseQuery(query)
	if err != nil {
		return 0, badRequest("the URL's parameters are not properly escaped: %v", err)
	}
	for name, values := range params {
		switch isList, known := repeatable[name]; {
		case !known:
			return 0, badRequest("there is no parameter %.40q here: the parameters are %s", name, strings.Join(slices.Sorted(maps.Keys(repeatable)), ", "))
		case !isList && len(values) > 1:
			return 0, badRequest("parameter %s is given more than once", name)
		case isList && slices.Contains(values, ""):
			return 0, badRequest("parameter %s is empty", name)
		}
	}
	if text := params.Get(databaseParam.Name); text != "" {
		if database, err = strconv.Atoi(text); err != nil || database < 0 || database >= rollcall.Databases {
			return 0, badRequest("there is no database %.40q: they are numbered 0 to %d", text, rollcall.Databases-1)
		}
	}
	return database, nil
}

func badRequest(format string, args ...any) *api.Problem {
	return api.NewProblem(http.StatusBadRequest, "", fmt.Sprintf(format, args...))
}
