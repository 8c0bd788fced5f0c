package web

import (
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
)

var (
	errReadOnly  = api.NewProblem(http.StatusForbidden, "read_only", "this password can only read")
	errOwnerOnly = api.NewProblem(http.StatusForbidden, "local_only",
		"a server does not connect to other hosts for a remote caller: run the command on its machine, with --data")
)

// A route is an endpoint as huma registers it. It checks and describes what huma does not see.
type route struct {
	huma.API
	endpoint
	result reflect.Type

	documented *huma.Operation
	// repeatable has each parameter's name, and says whether it is a list.
	repeatable map[string]bool
}

func (r *route) operation() huma.Operation {
	method, path, _ := strings.Cut(r.route, " ")
	return huma.Operation{
		OperationID: r.id, Method: method, Path: api.Prefix + path, Summary: r.summary, Hidden: r.needs == owner,
		Parameters: []*huma.Param{databaseParam}, Middlewares: huma.Middlewares{r.check},
	}
}

// DocumentOperation implements [huma.OperationDocumenter].
func (r *route) DocumentOperation(op *huma.Operation) {
	r.documented, r.repeatable = op, map[string]bool{}
	for _, param := range op.Parameters {
		r.repeatable[param.Name] = param.Schema.Type == huma.TypeArray
	}
	if op.Hidden {
		return
	}
	content := map[string]*huma.MediaType{}
	for _, mediaType := range r.streams {
		content[mediaType] = fileSchema
	}
	if len(content) == 0 {
		content = jsonOf(r, r.result)
	}
	op.Responses["200"].Content = content
	r.OpenAPI().AddOperation(op)
}

func jsonOf(document huma.API, t reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{jsonType: {Schema: document.OpenAPI().Components.Schemas.Schema(t, true, "")}}
}

// check runs before huma reads the parameters.
func (r *route) check(ctx huma.Context, next func(huma.Context)) {
	request, w := humago.Unwrap(ctx)
	x := exchangeOf(w)
	x.operation = r.id
	refusal := r.permit(x)
	if refusal == nil {
		x.database, refusal = checkParams(request.URL.RawQuery, r.repeatable)
	}
	if refusal != nil {
		x.refuse(refusal)
		return
	}
	next(ctx)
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
