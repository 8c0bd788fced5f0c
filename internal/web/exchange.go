package web

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
)

const (
	// writeChunk is the least that a client must take within the stall timeout.
	writeChunk = 64 << 10
	// slowRequest is when a success is worth a line in the log.
	slowRequest = time.Second
	// statusDropped is what nginx logs for a client that left before the reply.
	statusDropped = 499
)

// everyReply holds headers that no other site may frame, embed or run a reply by.
// The dashboard sets a policy of its own.
var everyReply = http.Header{
	"Content-Security-Policy":      {"default-src 'none'; frame-ancestors 'none'; sandbox"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
	"X-Content-Type-Options":       {"nosniff"},
	"Referrer-Policy":              {"same-origin"},
	"Cache-Control":                {"no-store"},
}

// An exchange is the reply to one request, and what is known of who made it.
type exchange struct {
	http.ResponseWriter
	started time.Time
	level   access.Level
	// owner means that the caller can read the data directory.
	owner bool
	// stall is how long one write may take, or zero for no limit.
	stall time.Duration

	operation string
	database  int
	status    int          // zero until the header is written
	problem   *api.Problem // which may come after a status of 200
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, owner bool) {
	x := &exchange{ResponseWriter: w, started: time.Now(), owner: owner, level: access.Write, operation: "none"}
	defer s.record(x, r)
	maps.Copy(w.Header(), everyReply)
	if !owner {
		x.stall = s.StallTimeout
		if refusal := s.guard(x, r); refusal != nil {
			x.refuse(refusal)
			return
		}
	}
	s.mux.ServeHTTP(x, r)
}

// exchangeOf takes the writer that a handler of the mux was given.
func exchangeOf(w http.ResponseWriter) *exchange { return w.(*exchange) }

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (written int, err error) {
	if x.status == 0 {
		x.status = http.StatusOK
	}
	for chunk := range slices.Chunk(p, writeChunk) {
		if x.stall > 0 {
			_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(time.Now().Add(x.stall)) // The write fails too.
		}
		n, err := x.ResponseWriter.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (x *exchange) refuse(p *api.Problem) {
	x.problem = p
	x.Header().Set("Content-Type", api.ProblemType)
	switch p.Status {
	case http.StatusUnauthorized:
		// Basic makes a browser ask for the password.
		x.Header()["Www-Authenticate"] = []string{`Basic realm="Rollcall", charset="UTF-8"`, `Bearer realm="Rollcall"`}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		x.Header().Set("Retry-After", "1")
	}
	x.WriteHeader(p.Status)
	writeJSON(x, p)
}

// record counts and logs a request. User ids are personal data, so the log has no parameters.
func (s *Server) record(x *exchange, r *http.Request) {
	took, status := time.Since(x.started), cmp.Or(x.status, http.StatusInternalServerError) // A panic writes none.
	if x.problem != nil {
		status = x.problem.Status
	}
	s.metrics.observe(x.operation, status, took)

	level := slog.LevelDebug
	switch {
	case status >= http.StatusInternalServerError && x.problem != errStopping:
		level = slog.LevelError
	case status == http.StatusTooManyRequests, status == http.StatusForbidden, took >= slowRequest,
		status == http.StatusUnauthorized && r.Header.Get("Authorization") != "":
		level = slog.LevelInfo
	}
	ctx := context.WithoutCancel(r.Context())
	if !s.Logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("method", r.Method), slog.String("operation", x.operation), slog.Int("status", status),
		slog.Float64("seconds", float64(took.Microseconds())/1e6), slog.String("client", r.RemoteAddr),
	}
	if x.problem != nil {
		attrs = append(attrs, slog.String("code", x.problem.Code))
		if level == slog.LevelError {
			attrs = append(attrs, slog.String("error", x.problem.Detail))
		}
	}
	s.Logger.LogAttrs(ctx, level, "request", attrs...)
}
