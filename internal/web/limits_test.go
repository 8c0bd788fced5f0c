package web

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

const heavyCount = "GET /count?q=every(login[..])"

func TestHeavyQueriesTakeTurns(t *testing.T) {
	s := start(t, Options{MaxQueries: 1, QueueTimeout: 20 * time.Millisecond})
	leave, err := s.queries.enter(t.Context(), 1)
	must(t, err)
	for _, line := range []string{heavyCount, "GET /retention?q=login", "GET /has?user=1&q=login[..]" + strings.Repeat(" or login[..]", 50)} {
		if r := s.refuses(line, "", http.StatusTooManyRequests, "busy"); r.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
	}
	s.want("GET /count?q=login[..]", "", `"count":4`)
	s.want("POST /track", `{"event":"a","users":[1]}`, "changed")
	s.want("GET /has?user=1&q=every(login[..])", "", "false")
	leave()
	s.want(heavyCount, "", `"count":1`)
}

func TestQueryTimeLimit(t *testing.T) {
	s := start(t, Options{QueryTimeout: time.Nanosecond})
	s.refuses(heavyCount, "", http.StatusUnprocessableEntity, "time_limit")
	s.refuses("GET /retention?q=login", "", http.StatusUnprocessableEntity, "--query-timeout")
	s.want("GET /users/download?q=login[..]", "", "ada")
}

func TestDroppedRequestStopsItsWork(t *testing.T) {
	s := start(t, Options{})
	ended := make(chan error)
	handle(s.Server, endpoint{route: "GET /endless", id: "endless", cost: heavy}, func(c *call, _ *noParams) (noParams, error) {
		<-c.ctx.Done()
		ended <- c.ctx.Err()
		return noParams{}, c.ctx.Err()
	})
	conn := s.open("GET /api/v1/endless HTTP/1.1\r\nHost: localhost\r\n\r\n")
	s.eventually("the query runs", func() bool { return s.queries.inside.Load() == 1 })
	must(t, conn.Close())
	if err := <-ended; err != context.Canceled { //nolint:errorlint // A context returns it bare.
		t.Errorf("the query ended with %v", err)
	}
	s.eventually("the drop is counted", func() bool {
		return strings.Contains(s.do("GET //metrics", "").body, `{code="499",operation="endless"} 1`)
	})
}

func TestBodyLimits(t *testing.T) {
	s := start(t, Options{MaxUploadBytes: 100})
	file := "user,date\n" + strings.Repeat("1,2019-01-01\n", 10)
	s.refuses("POST /import", file, http.StatusRequestEntityTooLarge, "100 B")
	for _, request := range []string{
		"POST /api/v1/track HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n",
		"POST /api/v1/import HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n8c\r\n" + file + "\r\n0\r\n\r\n",
	} {
		if answer, _ := io.ReadAll(s.open(request)); !strings.HasPrefix(string(answer), "HTTP/1.1 413") {
			t.Errorf("got %q", answer)
		}
	}
	s.want("GET /status", "", `"keys":2,`)
}

func TestStalledClientsAreCutOff(t *testing.T) {
	s := start(t, Options{StallTimeout: 2 * time.Second})
	s.addCrowd()
	header := s.open("GET /api/v1/status HTTP/1.1\r\nHost: local")
	body := s.open("POST /api/v1/track HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
	upload := s.open("POST /api/v1/import HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nuser,date\n1,2019-01-01\n")
	s.open("GET /api/v1/users/download?q=crowd HTTP/1.1\r\nHost: localhost\r\n\r\n")
	if _, err := io.ReadAll(header); err != nil {
		t.Errorf("half a header: %v", err)
	}
	for _, conn := range []io.Reader{body, upload} {
		if answer, err := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 408") {
			t.Errorf("half a body: got %q (%v)", answer, err)
		}
	}
	s.eventually("the download that nobody reads has ended", func() bool {
		return strings.Contains(s.do("GET //metrics", "").body, `{code="499",operation="download"} 1`)
	})
	s.refuses("GET /count?q=active[..]", "", http.StatusBadRequest, "unknown_name")
}

func TestStoppingEndsAnUpload(t *testing.T) {
	s := start(t, Options{})
	upload := s.open("POST /api/v1/import HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nuser,date\n1,2019-01-01\n")
	s.eventually("the import runs", func() bool { return s.transfers.inside.Load() == 1 })
	s.stop()
	if keys, err := s.db.Keys(); keys != 2 || s.transfers.inside.Load() != 0 {
		t.Errorf("got %d keys (%v) and %d imports after the stop", keys, err, s.transfers.inside.Load())
	}
	if answer, _ := io.ReadAll(upload); strings.HasPrefix(string(answer), "HTTP/1.1 200") {
		t.Errorf("got %q", answer)
	}
}

func TestClientsPastTheLimitAreTurnedAway(t *testing.T) {
	s := start(t, Options{MaxClients: 1})
	first := s.open("")
	if answer, err := io.ReadAll(s.open("")); len(answer) > 0 || err != nil {
		t.Errorf("got %q (%v), want a closed connection", answer, err)
	}
	_, err := io.WriteString(first, "GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n")
	must(t, err)
	if answer, _ := io.ReadAll(first); !strings.HasSuffix(string(answer), "ok\n") {
		t.Errorf("got %q", answer)
	}
}
