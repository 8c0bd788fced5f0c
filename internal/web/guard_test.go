package web

import (
	"bytes"
	"encoding/base64"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/access"
)

const (
	asWriter = "Authorization: Bearer full"
	asReader = "Authorization: bearer reads"
)

var passwords = access.Policy{Password: "full", ReadPassword: "reads"}

func TestPasswordsCoverEveryRoute(t *testing.T) {
	s := start(t, Options{Access: passwords})
	for _, route := range append(s.routes(asReader), "GET //", "GET //metrics", "GET //openapi.json", "GET /nothing") {
		if r := s.refuses(route, "", http.StatusUnauthorized, "needs a password"); !strings.HasPrefix(r.Header.Get("WWW-Authenticate"), "Basic") {
			t.Errorf("%s: a browser would not ask for the password", route)
		}
		s.refuses(route, "", http.StatusUnauthorized, "wrong", "Authorization: Bearer ful")
		if !strings.HasPrefix(route, "GET") || route == "GET /backup" {
			s.refuses(route, "", http.StatusForbidden, "read_only", asReader)
		} else if r := s.do(route, "", asReader); r.StatusCode == http.StatusUnauthorized || r.StatusCode == http.StatusForbidden {
			t.Errorf("%s: the reader got %s", route, r.body)
		}
	}
	s.want("GET //healthz", "", "ok")
	s.want("GET /status", "", `"read_only":true`, asReader)
	s.want("POST /track", `{"event":"a","users":[1]}`, `"changed":1`, "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("anyone:full")))
	s.want("GET /status", "", `"read_only":false`, asWriter, "Host: stats.example")
}

func TestRemoteCallerCannotMakeServerDial(t *testing.T) {
	s := start(t, Options{Access: passwords})
	for _, route := range []string{"POST /redis/import", "POST /redis/export"} {
		s.refuses(route, `{"url":"redis://`+s.address+`"}`, http.StatusForbidden, "local_only", asWriter)
	}
}

func TestHostAndOrigin(t *testing.T) {
	s := start(t, Options{Hosts: []string{"Stats.example"}})
	for _, headers := range [][]string{
		{"Host: localhost:1"},
		{"Host: [::1]:8380"},
		{"Host: app.localhost"},
		{"Host: stats.example:443"},
		{"Origin: http://" + s.address},
		{"Sec-Fetch-Site: none"},
		{"Sec-Fetch-Site: same-origin", "Origin: https://stats.example"},
	} {
		s.want("POST /track", `{"event":"allowed","users":[]}`, "changed", headers...)
	}
	for _, headers := range [][]string{
		{"Host: other.example"},
		{"Host: localhost.other.example"},
		{"Host: 127.0.0.1.other.example"},
		{"Host: other.example", "Origin: http://other.example", "Sec-Fetch-Site: same-origin"},
		{"Origin: http://other.example"},
		{"Origin: null"},
		{"Origin: http://127.0.0.1:1"},
		{"Sec-Fetch-Site: same-site"},
		{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"},
	} {
		s.refuses("GET /status", "", http.StatusForbidden, "", headers...)
		s.refuses("POST /track", `{"event":"refused","users":[1]}`, http.StatusForbidden, "", headers...)
	}
	s.refuses("GET /count?q=refused[..]", "", http.StatusBadRequest, "unknown_name")
	s.want("GET //", "", "<title>", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
	s.refuses("GET //", "", http.StatusForbidden, "cross_site", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: iframe")
	for _, line := range []string{"GET //", "GET /status", "GET /nothing", "GET /export"} {
		header := s.do(line, "").Header
		if !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: got headers %v", line, header)
		}
	}
}

func TestLogHoldsNoIDOrPassword(t *testing.T) {
	var log bytes.Buffer
	s := start(t, Options{Access: passwords, Logger: slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	s.want("GET /user?id=ada", "", "login", asWriter)
	s.refuses("GET /user?id=ada%0A", "", http.StatusBadRequest, "ada", asWriter)
	s.stop()
	if text := log.String(); !strings.Contains(text, `"operation":"user","status":200`) || strings.Contains(text, "ada") || strings.Contains(text, "full") {
		t.Errorf("got log %s", text)
	}
}
