package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rollcall/rollcall/internal/api"
)

const (
	healthPath = "/healthz"
	anyRequest = "/"
)

// page adds a handler that is outside the API.
func (s *Server) page(pattern, operation string, handler http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		exchangeOf(w).operation = operation
		handler.ServeHTTP(w, r)
	})
}

// health needs no password, so it leaves the cause to the log.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if err := s.checkStore(); err != nil {
		s.Logger.Error("health check", "error", err)
		exchangeOf(w).refuse(api.NewProblem(http.StatusServiceUnavailable, "", "the store has failed: see the server's log"))
		return
	}
	w.Header().Set("Content-Type", textType)
	_, _ = io.WriteString(w, "ok\n") // It fails only if the client has gone.
}

// checkStore fails if the store cannot run a transaction.
func (s *Server) checkStore() error {
	_, err := s.databases[0].Keys()
	return err
}

// notFound stands in for the mux's replies, which are not problem documents.
func (s *Server) notFound(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); pattern != anyRequest {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		exchangeOf(w).refuse(api.NewProblem(http.StatusNotFound, "", fmt.Sprintf("there is nothing at %.80q: /openapi.json lists the endpoints", r.URL.Path)))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	exchangeOf(w).refuse(api.NewProblem(http.StatusMethodNotAllowed, "", fmt.Sprintf("%s takes %s", r.URL.Path, strings.Join(allowed, " or "))))
}
