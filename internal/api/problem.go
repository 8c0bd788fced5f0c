package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/rollcall/rollcall"
)

// ProblemType is the media type of a [Problem].
const ProblemType = "application/problem+json"

// A Problem is an error as RFC 9457 has it. It unwraps to the errors that it was made from.
type Problem struct { //nolint:errname // It is the RFC's name, and the schema's.
	Type   string `json:"type" example:"about:blank"`
	Title  string `json:"title" example:"Bad Request"`
	Status int    `json:"status" example:"400"`
	Detail string `json:"detail" doc:"What went wrong, for people"`
	Code   string `json:"code" doc:"What went wrong, for programs" example:"unknown_name"`

	Query  string `json:"query,omitempty" doc:"The query, filter or name that has the fault"`
	Column int    `json:"column,omitempty" doc:"Where in it, in characters from 1"`
	Cause  string `json:"cause,omitempty" doc:"The detail without the place"`
	Line   int64  `json:"line,omitempty" doc:"The line of an imported file, from 1"`
}

// knownErrors are those that callers tell apart.
var knownErrors = []struct {
	err    error
	code   string
	status int
}{
	{rollcall.ErrUnknownName, "unknown_name", http.StatusBadRequest},
	{rollcall.ErrExists, "exists", http.StatusConflict},
	{rollcall.ErrDiskFull, "disk_full", http.StatusInsufficientStorage},
	{rollcall.ErrCorrupt, "corrupt", http.StatusInternalServerError},
	{rollcall.ErrClosed, "stopping", http.StatusServiceUnavailable},
	{rollcall.ErrUnreachable, "store_unreachable", http.StatusServiceUnavailable},
	{errors.ErrUnsupported, "unsupported", http.StatusNotImplemented},
}

// NewProblem returns a problem. Without a code, it is named after its status.
func NewProblem(status int, code, detail string) *Problem {
	title := http.StatusText(status)
	code = cmp.Or(code, strings.ReplaceAll(strings.ToLower(title), " ", "_"))
	return &Problem{Type: "about:blank", Title: title, Status: status, Detail: detail, Code: code}
}

// ProblemOf describes an error of a kind that the API names, and returns nil for any other.
func ProblemOf(err error) (p *Problem) {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if located, ok := errors.AsType[*rollcall.QueryError](err); ok {
		p = NewProblem(http.StatusBadRequest, "bad_query", err.Error())
		p.Query, p.Column, p.Cause = located.Query, located.Column(), located.Cause
	} else if row, ok := errors.AsType[*rollcall.RowError](err); ok {
		p = NewProblem(http.StatusBadRequest, "bad_row", err.Error())
		p.Line, p.Cause = row.Line, row.Cause
	} else if _, ok := errors.AsType[*rollcall.ReportError](err); ok {
		p = NewProblem(http.StatusBadRequest, "", err.Error())
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			p = cmp.Or(p, NewProblem(known.status, "", err.Error()))
			p.Code = known.code
			break
		}
	}
	return p
}

// Error returns the detail.
func (p *Problem) Error() string { return p.Detail }

// Unwrap returns what [ProblemOf] found, as far as callers test for it.
func (p *Problem) Unwrap() (errs []error) {
	for _, known := range knownErrors {
		if known.code == p.Code {
			errs = append(errs, known.err)
		}
	}
	if p.Column > 0 {
		errs = append(errs, &rollcall.QueryError{Query: p.Query, Pos: offsetOf(p.Query, p.Column), Cause: p.Cause})
	}
	return errs
}

func offsetOf(text string, column int) int {
	for offset := range text {
		if column--; column == 0 {
			return offset
		}
	}
	return len(text)
}

// GetStatus and ContentType let huma send a problem.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType returns [ProblemType].
func (*Problem) ContentType(string) string { return ProblemType }
