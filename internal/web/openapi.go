package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

const (
	jsonType   = "application/json"
	csvType    = "text/csv; charset=utf-8"
	textType   = "text/plain; charset=utf-8"
	binaryType = "application/octet-stream"
)

var (
	databaseParam = &huma.Param{
		Name: "db", In: "query", Description: "The database, as in SELECT",
		Schema: &huma.Schema{Type: huma.TypeInteger, Minimum: new(0.0), Maximum: new(rollcall.Databases - 1.0), Default: 0},
	}
	fileSchema = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
)

// Huma takes its type of error only through this variable.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var faults []string
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				faults = append(faults, fmt.Sprintf("parameter %s: %s", strings.TrimPrefix(detail.Location, "query."), detail.Message))
			}
		}
		if len(faults) > 0 {
			return badRequest("%s", strings.Join(faults, "; "))
		}
		return api.NewProblem(status, "", message)
	}
}

func newAPI(mux *http.ServeMux, version string) huma.API {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[api.UserIDs](), reflect.TypeFor[userIDsSchema]())
	return humago.New(mux, huma.Config{Formats: huma.DefaultFormats, OpenAPI: &huma.OpenAPI{
		Info: &huma.Info{
			Title: "Rollcall", Version: version,
			Description: "Records which users did what on which day, and counts them exactly over any window. A day is written as 2019-01-31.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"bearer": {Type: "http", Scheme: "bearer", Description: "The server's password"},
			"basic":  {Type: "http", Scheme: "basic", Description: "The server's password, with any user name"},
		}},
		Security: []map[string][]string{{"bearer": {}}, {"basic": {}}, {}},
	}})
}

type userIDsSchema []string

func (userIDsSchema) Schema(huma.Registry) *huma.Schema {
	id := &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger, Minimum: new(0.0)}}}
	return &huma.Schema{Type: huma.TypeArray, Items: id, Description: `42 and "42" are the same user`}
}

// document stands in for huma's handler, whose cache is not safe for concurrent requests.
func (s *Server) document() http.Handler {
	encoded := sync.OnceValues(func() ([]byte, error) { return json.Marshal(s.api.OpenAPI()) })
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		data, err := encoded()
		if err != nil {
			exchangeOf(w).refuse(api.NewProblem(http.StatusInternalServerError, "", err.Error()))
			return
		}
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(data) // It fails only if the client has gone.
	})
}
